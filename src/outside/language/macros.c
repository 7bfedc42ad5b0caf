#include "language/macros.h"

#include <stdlib.h>

#include "base/map.h"

#define DEEPEST_MACRO 8
#define MOST_ARGUMENTS 32
#define MOST_TOKENS (1U << 22)
#define AMBIGUOUS (-2)

struct macro {
    token_list tokens; /* its name, any parameters, and its body */
    size_t body;
    bool has_parameters, is_active;
};

struct expander {
    LIST(struct macro) macros;
    struct map ids;
    size_t made;
};

static void free_tokens(token_list *tokens)
{
    LIST_EACH (token, *tokens)
        free(token->text);
    free(tokens->items);
}

static void define(struct expander *expander, const struct token *directive, macro_scanner *scan)
{
    const char *word = directive->text + 1 + strspn(directive->text + 1, " \t");
    if (!text_starts_with(word, "define") && !text_starts_with(word, "undef"))
        return;
    word += strcspn(word, " \t");
    word += strspn(word, " \t");
    struct macro macro = {scan(word), .body = 1};
    *LIST_ADD(expander->macros) = macro;
    if (!macro.tokens.count)
        return;
    macro.has_parameters = word[strlen(macro.tokens.items->text)] == '(';
    while (macro.has_parameters && macro.body < macro.tokens.count &&
           !token_is(&macro.tokens.items[macro.body++], ")"))
        continue;
    expander->macros.items[expander->macros.count - 1] = macro;
    int64_t *id = map_at(&expander->ids, TEXT_KEY(macro.tokens.items->text, 0));
    bool is_plain = !strchr(word, '#') && !strstr(word, "...") && !strstr(word, "_Pragma");
    *id = *id == NONE && is_plain && !directive->conditions ? (int64_t)expander->macros.count - 1
                                                            : AMBIGUOUS;
}

static void add_copy(struct expander *expander, token_list *list, struct token token,
                     const struct token *place)
{
    token.text = text_copy(token.text);
    token.line = place->line;
    token.conditions = place->conditions;
    *LIST_ADD(*list) = token;
    expander->made++;
}

/* Returns what follows them, or NULL if they do not end. */
static const struct token *find_arguments(struct tokens rest, struct tokens *arguments)
{
    size_t count = 0;
    int depth = 0;
    if (rest.first == rest.end || !token_is(rest.first, "("))
        return NULL;
    arguments->first = rest.first + 1;
    EACH_TOKEN (token, rest) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth > 1 || (depth && !token_is(token, ",")))
            continue;
        arguments[count++].end = token;
        if (!depth || count == MOST_ARGUMENTS)
            return depth ? NULL : token + 1;
        arguments[count].first = token + 1;
    }
    return NULL;
}

static token_list substitute(struct expander *expander, const struct macro *macro,
                             const struct tokens *arguments, const struct token *name)
{
    token_list body = {0};
    for (size_t i = macro->body; i < macro->tokens.count; i++) {
        const struct token *word = &macro->tokens.items[i];
        struct tokens replacement = {word, word + 1};
        for (size_t at = 2; at + 1 < macro->body && at / 2 <= MOST_ARGUMENTS; at += 2)
            if (token_is(word, macro->tokens.items[at].text))
                replacement = arguments[at / 2 - 1];
        EACH_TOKEN (token, replacement)
            add_copy(expander, &body, *token, name);
    }
    LIST_EACH (token, body)
        token->starts_line = token == body.items && name->starts_line;
    return body;
}

static void expand(struct expander *expander, struct tokens rest, token_list *list, int depth)
{
    while (rest.first < rest.end) {
        const struct token *name = rest.first++, *after = rest.first;
        int64_t id =
            name->kind == TOKEN_NAME ? map_get(&expander->ids, TEXT_KEY(name->text, 0)) : NONE;
        struct macro *macro = id >= 0 && depth < DEEPEST_MACRO ? &expander->macros.items[id] : NULL;
        struct tokens arguments[MOST_ARGUMENTS] = {0};
        if (!macro || macro->is_active || expander->made > MOST_TOKENS ||
            (macro->has_parameters && !(after = find_arguments(rest, arguments)))) {
            add_copy(expander, list, *name, name);
            continue;
        }
        token_list body = substitute(expander, macro, arguments, name);
        macro->is_active = !macro->has_parameters;
        expand(expander, (struct tokens){body.items, body.items + body.count}, list, depth + 1);
        macro->is_active = false;
        free_tokens(&body);
        rest.first = after;
    }
}

void macros_expand(token_list *tokens, macro_scanner *scan)
{
    struct expander expander = {0};
    token_list expanded = {0};
    LIST_EACH (token, *tokens)
        if (token->kind == TOKEN_DIRECTIVE)
            define(&expander, token, scan);
    expand(&expander, (struct tokens){tokens->items, tokens->items + tokens->count}, &expanded, 0);
    free_tokens(tokens);
    *tokens = expanded;
    LIST_EACH (macro, expander.macros)
        free_tokens(&macro->tokens);
    free(expander.macros.items);
    map_free(&expander.ids);
}
