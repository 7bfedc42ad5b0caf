#include "store/command_line.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MASK "***"
/* A result keeps less than this of a command, and a long word would make the search slow. */
#define LONGEST_LINE 8000

/* How the name of a secret ends. So --max-tokens and --passes are none. */
#define SECRET_NAME                                                    \
    "(passw(or)?d|passphrase|secret|token|credentials?|authorization|" \
    "(api|access|private|secret|licen[sc]e)[-_]?key|[-_.](pass|pwd?|auth))"
#define VALUE "(\"[^\"]*\"|'[^']*'|[^[:space:]&;\"']+)"

enum pattern {
    ASKS_FOR_NEXT_WORD,
    FILLS_WORD, /* so the secret may hold blanks */
    AFTER_COLON,
    FIRST_INSIDE, /* the rest are looked for anywhere in a word */
};

/* In each, the last group is the secret. */
static const char *const patterns[] = {
    [ASKS_FOR_NEXT_WORD] = "^-[-_.[:alnum:]]*" SECRET_NAME "$",
    [FILLS_WORD] = "^[-_.[:alnum:]]*" SECRET_NAME "=(.+)",
    [AFTER_COLON] = ":(.+)",
    [FIRST_INSIDE] = SECRET_NAME "[\"']?(=|: *)((bearer|basic) +)?" VALUE,
    "[[:space:]]-[-_.[:alnum:]]*" SECRET_NAME "[[:space:]]+" VALUE,
    "([[:space:]]-u |--user[ =])[^:[:space:]]+:([^[:space:]]+)",
    "://([^/[:space:]]+)@",
    "\\b(gh[pousr]_|github_pat_|glpat-|hf_|sk-|xox[abp]-)([-_[:alnum:]]{20,})",
};

/* Compiled on first use, and kept. */
static const regex_t *expression_of(size_t pattern)
{
    static regex_t expressions[LENGTH(patterns)];
    regex_t *expression = &expressions[pattern];
    if (!expression->re_nsub && regcomp(expression, patterns[pattern], REG_EXTENDED | REG_ICASE))
        memory_exhausted();
    return expression;
}

/* Takes the text, and returns it with the secret of each match masked. */
static char *mask_matches(char *text, size_t pattern)
{
    const regex_t *expression = expression_of(pattern);
    regmatch_t groups[16];
    char *masked = NULL;
    const char *rest = text;
    while (!regexec(expression, rest, LENGTH(groups), groups, rest == text ? 0 : REG_NOTBOL)) {
        text_append(&masked, "%.*s" MASK, groups[expression->re_nsub].rm_so, rest);
        rest += groups[expression->re_nsub].rm_eo;
    }
    text_append(&masked, "%s", rest);
    free(text);
    return masked;
}

static char *mask_word(const char *previous, const char *word)
{
    if (!regexec(expression_of(ASKS_FOR_NEXT_WORD), previous, 0, NULL, 0) &&
        !text_starts_with(word, "--"))
        return text_copy(MASK);
    char *text = text_format("%.*s", LONGEST_LINE, word);
    if (text_matches(previous, "@(-u|--user)", 0))
        text = mask_matches(text, AFTER_COLON);
    else if (!text_matches(previous, "-*([a-z])c", 0)) /* a script goes on after the secret */
        text = mask_matches(text, FILLS_WORD);
    for (size_t pattern = FIRST_INSIDE; pattern < LENGTH(patterns); pattern++)
        text = mask_matches(text, pattern);
    return text;
}

char *command_line_mask(const char *text)
{
    return mask_word("", text);
}

static void append_quoted(char **line, const char *word, bool is_plain)
{
    text_append(line, "%s", is_plain ? word : "'");
    for (const char *rest = word; !is_plain && *rest;) {
        int length = (int)strcspn(rest, "'");
        text_append(line, "%.*s%s", length, rest, rest[length] ? "'\\''" : "");
        rest += length + !!rest[length];
    }
    text_append(line, "%s", is_plain ? "" : "'");
}

char *command_line_describe(char *const *command)
{
    char *line = text_copy("");
    for (char *const *word = command; *word && strlen(line) < LONGEST_LINE; word++) {
        char *masked = mask_word(word == command ? "" : word[-1], *word);
        text_append(&line, "%s", word == command ? "" : " ");
        append_quoted(&line, masked, **word && !strpbrk(*word, " \t\n'\"\\$`*?[]{}()<>|&;#~!"));
        free(masked);
    }
    return line;
}
