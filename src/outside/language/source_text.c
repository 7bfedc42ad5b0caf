/* From the bytes of a file to its tokens. */
#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "language/macros.h"

#define LARGEST_FILE (16 << 20)
#define PADDING 8 /* tokens, so that a parser can look that far past either end */
#define FIXED_COLUMNS 72
#define LABEL_COLUMNS 5

struct scanner {
    struct source_text *text;
    const char *at, *end;
    size_t line;
    int conditions;
};

static void add(struct scanner *scanner, enum token_kind kind, const char *end)
{
    struct source_text *text = scanner->text;
    size_t offset = (size_t)(scanner->at - (const char *)text->bytes.items);
    while (scanner->line + 1 < text->line_starts.count &&
           text->line_starts.items[scanner->line] <= offset)
        scanner->line++;
    bool starts_line = text->storage.count &&
                       text->storage.items[text->storage.count - 1].line < (int)scanner->line;
    char *word = text_format("%.*s", (int)(end - scanner->at), scanner->at);
    for (char *letter = word; is_fortran(text) && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *LIST_ADD(text->storage) =
        (struct token){word, kind, (int)scanner->line, 0, scanner->conditions, starts_line};
    scanner->at = end;
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\n");
}

static void add_preprocessor_line(struct scanner *scanner)
{
    const char *word = scanner->at + 1 + strspn(scanner->at + 1, " \t"), *end = line_end(word);
    while (*end && end[-1 - (end[-1] == '\r')] == '\\')
        end = line_end(end + 1);
    const char *comment = memmem(word, (size_t)(end - word), "/*", 2);
    scanner->conditions -= text_starts_with(word, "endif");
    add(scanner, TOKEN_DIRECTIVE,
        comment && !memmem(comment, (size_t)(end - comment), "*/", 2) ? comment : end);
    scanner->conditions += text_starts_with(word, "if");
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

/* The length of such as ".and.", or 0. */
static size_t dotted_length(const char *at)
{
    size_t length = 1;
    while (*at == '.' && isalpha((unsigned char)at[length]))
        length++;
    return length > 1 && at[length] == '.' ? length + 1 : 0;
}

static const char *number_end(const char *at, bool of_fortran)
{
    for (at++;; at++) {
        bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEdDpP", at[-1]) &&
                                (isdigit((unsigned char)at[-2]) || at[-2] == '.');
        if (!is_in_name(*at) && !is_exponent_sign && (*at != '\'' || of_fortran) &&
            (*at != '.' || (of_fortran && dotted_length(at))))
            return at;
    }
}

static const char *string_end(const char *at, bool has_escapes)
{
    const char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += 1 + (has_escapes && *end == '\\' && end[1]);
    return end + (*end == *at);
}

static size_t mark_length(const char *at, bool of_fortran)
{
    const char *marks = of_fortran
                            ? "** == /= <= >= => :: //"
                            : "<<= >>= ++ -- += -= *= /= %= &= |= ^= == != <= >= && || << -> ::";
    for (size_t length; (length = strcspn(marks, " ")); marks += length + !!marks[length])
        if (!strncmp(at, marks, length))
            return length;
    return of_fortran && dotted_length(at) ? dotted_length(at) : 1;
}

static void add_word(struct scanner *scanner, const char *limit)
{
    const char *at = scanner->at, *end = at;
    bool of_fortran = is_fortran(scanner->text);
    enum token_kind kind = TOKEN_MARK;
    if (isdigit((unsigned char)at[*at == '.'])) {
        kind = TOKEN_NUMBER;
        end = number_end(at, of_fortran);
    } else if (is_in_name(*at)) {
        for (kind = TOKEN_NAME; is_in_name(*end);)
            end++;
    } else if (*at == '"' || *at == '\'') {
        kind = TOKEN_STRING;
        end = string_end(at, !of_fortran);
    } else {
        end += mark_length(at, of_fortran);
    }
    add(scanner, kind, MIN(end, limit));
}

static void scan_c(struct scanner *scanner)
{
    while (*scanner->at) {
        const char *at = scanner->at;
        if (isspace((unsigned char)*at) || *at == '\\')
            scanner->at++;
        else if (text_starts_with(at, "//"))
            scanner->at = line_end(at);
        else if (text_starts_with(at, "/*"))
            scanner->at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
        else if (*at == '#')
            add_preprocessor_line(scanner);
        else
            add_word(scanner, scanner->end);
    }
}

static void end_statement(struct scanner *scanner)
{
    struct source_text *text = scanner->text;
    struct token last = text->storage.items[text->storage.count - 1];
    if (last.kind != TOKEN_END && last.kind != TOKEN_DIRECTIVE)
        *LIST_ADD(text->storage) = (struct token){text_copy(""), TOKEN_END, .line = last.line};
}

/* Returns whether the statement goes on in the next line. */
static bool scan_fortran_words(struct scanner *scanner, const char *end)
{
    bool continues = false;
    while (scanner->at < end && *scanner->at != '!') {
        char letter = *scanner->at;
        continues = letter == '&' || (continues && isspace((unsigned char)letter));
        if (letter == ';')
            end_statement(scanner);
        if (isspace((unsigned char)letter) || letter == '&' || letter == ';') {
            scanner->at++;
            continue;
        }
        add_word(scanner, end);
        const char *last = scanner->at - 1;
        continues = scanner->at == end && last[-(*last == '\r')] == '&';
    }
    return continues;
}

static void scan_fixed_line(struct scanner *scanner, const char *end)
{
    const char *start = scanner->at,
               *tab = memchr(start, '\t', MIN((size_t)(end - start), LABEL_COLUMNS + 1));
    const char *mark = tab ? tab + 1 : MIN(start + LABEL_COLUMNS, end);
    bool continues = tab ? *mark >= '1' && *mark <= '9' : !strchr(" 0\r\n", *mark);
    if (!continues) {
        end_statement(scanner);
        scan_fortran_words(scanner, mark);
    }
    scanner->at = MIN(mark + (continues || !tab), end);
    scan_fortran_words(
        scanner, scanner->text->columns && !tab ? MIN(end, start + scanner->text->columns) : end);
}

static bool is_fortran_directive(const char *after_mark)
{
    return !strncasecmp(after_mark, "$omp", 4) || !strncasecmp(after_mark, "$acc", 4) ||
           !strncasecmp(after_mark, "dir$", 4) || !strncasecmp(after_mark, "gcc$", 4);
}

static void scan_fortran(struct scanner *scanner)
{
    bool is_fixed = scanner->text->dialect == DIALECT_FIXED_FORM, continues = false;
    for (; *scanner->at; scanner->at = line_end(scanner->at), scanner->at += !!*scanner->at) {
        const char *first = scanner->at + strspn(scanner->at, " \t\r"), *end = line_end(first);
        bool is_mark = is_fixed && first == scanner->at + LABEL_COLUMNS;
        bool is_comment = (*first == '!' && !is_mark) ||
                          (is_fixed && first == scanner->at && strchr("cC*", *first));
        if (first == end || (is_comment && !is_fortran_directive(first + 1)))
            continue;
        if (is_comment || (*first == '#' && !is_mark)) {
            if (!continues)
                end_statement(scanner);
            scanner->at = first;
            if (is_comment)
                add(scanner, TOKEN_DIRECTIVE, end);
            else
                add_preprocessor_line(scanner);
        } else if (is_fixed) {
            scan_fixed_line(scanner, end);
        } else if (!(continues = scan_fortran_words(scanner, end))) {
            end_statement(scanner);
        }
    }
    end_statement(scanner);
}

/* Round and square brackets end with their statement, so that one that the preprocessor leaves
 * open spoils little. */
static void pair_brackets(struct source_text *text)
{
    LIST(struct token *) open = {0};
    LIST_EACH (token, text->storage) {
        const char *closing = token->kind == TOKEN_MARK ? strchr(")]}", *token->text) : NULL;
        if (token->kind == TOKEN_END)
            open.count = 0;
        if (token_is_any(token, "( [ {"))
            *LIST_ADD(open) = token;
        while (closing && *closing == '}' && open.count && *open.items[open.count - 1]->text != '{')
            open.count--;
        struct token *last = closing && open.count ? open.items[open.count - 1] : NULL;
        if (last && *last->text == (*closing == ')' ? '(' : *closing - 2)) {
            token->partner = -(last->partner = (int)(token - last));
            open.count--;
        }
    }
    free(open.items);
}

static token_list scan_macro(const char *definition)
{
    struct source_text text = {DIALECT_C, .bytes = {(uint8_t *)definition, strlen(definition)}};
    scan_c(&(struct scanner){&text, definition, .end = definition + strlen(definition)});
    return text.storage;
}

static void pad(struct scanner *scanner)
{
    for (int i = 0; i < PADDING; i++)
        *LIST_ADD(scanner->text->storage) =
            (struct token){text_copy(""), TOKEN_END, .line = (int)scanner->line};
}

struct source_text *source_text_of(const char *bytes, size_t size, enum dialect dialect,
                                   int columns)
{
    struct source_text *text = NEW(struct source_text, 1);
    *text = (struct source_text){dialect, columns, .bytes = {NEW(uint8_t, size + 1), size}};
    const char *own = memcpy(text->bytes.items, bytes, size);
    for (size_t i = 0; i <= size; i++)
        if (!i || i == size || own[i - 1] == '\n')
            *LIST_ADD(text->line_starts) = i;
    struct scanner scanner = {
        text, own + (text_starts_with(own, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0),
        .end = own + size};
    pad(&scanner);
    (is_fortran(text) ? scan_fortran : scan_c)(&scanner);
    pad(&scanner);
    if (!is_fortran(text))
        macros_expand(&text->storage, scan_macro);
    pair_brackets(text);
    text->all = (struct tokens){text->storage.items + PADDING,
                                text->storage.items + text->storage.count - PADDING};
    return text;
}

enum dialect dialect_of(const char *path, const char *flags)
{
    const char *name = path_base(path);
    flags = flags ? flags : "";
    if (text_matches(name, "*.[fF]?([oO][rR]|[tT][nN]|[pP][pP]|77)", 0))
        return strstr(flags, "-ffree-form") ? DIALECT_FREE_FORM : DIALECT_FIXED_FORM;
    if (text_matches(name, "*.[fF]@(90|95|03|08|18)", 0))
        return strstr(flags, "-ffixed-form") ? DIALECT_FIXED_FORM : DIALECT_FREE_FORM;
    if (text_matches(name, "*.c", 0) || (text_matches(name, "*.h", 0) && !strstr(flags, "C++")))
        return DIALECT_C;
    return text_matches(name, "*.@(C|h|H|cc|hh|cu|[chit]@(pp|xx|++))", 0) ? DIALECT_CPP
                                                                          : DIALECT_OTHER;
}

struct source_text *source_text_read(const char *path, const char *flags, int64_t newest)
{
    struct stat status;
    enum dialect dialect = dialect_of(path, flags);
    if (dialect == DIALECT_OTHER || path[0] != '/' || stat(path, &status) ||
        !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        clock_nanoseconds(status.st_mtim) > newest)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *bytes = NEW(char, (size_t)status.st_size);
    size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    struct source_text *text = source_text_of(
        bytes, size, dialect, flags && strstr(flags, "-ffixed-line-length") ? 0 : FIXED_COLUMNS);
    fclose(file);
    free(bytes);
    return text;
}

void source_text_free(struct source_text *text)
{
    if (!text)
        return;
    LIST_EACH (token, text->storage)
        free(token->text);
    free(text->storage.items);
    free(text->line_starts.items);
    free(text->bytes.items);
    free(text);
}
