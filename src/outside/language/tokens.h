/* A file of C, C++ or Fortran as tokens. Only its own plain macros are expanded: another looks like
 * a name or a call, and both sides of an #if are there. Any bytes will do. Not thread-safe. */
#pragma once

#include <string.h>

#include "base/text.h"

enum dialect { DIALECT_C, DIALECT_CPP, DIALECT_FREE_FORM, DIALECT_FIXED_FORM, DIALECT_OTHER };

enum token_kind {
    TOKEN_END, /* of a Fortran statement; several also stand at both ends of the file */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,
    TOKEN_DIRECTIVE, /* a whole line for the preprocessor, OpenMP or the like */
};

struct token {
    char *text; /* Fortran's is in small letters */
    enum token_kind kind;
    int line;
    int partner;    /* the distance to the other bracket; 0 if there is none */
    int conditions; /* how many #if are open */
    bool starts_line;
};

typedef LIST(struct token) token_list;

struct tokens {
    const struct token *first, *end;
};

struct source_text {
    enum dialect dialect;
    int columns;              /* that count in fixed form; 0 for all */
    byte_list bytes;          /* with a null after them */
    LIST(size_t) line_starts; /* and then the end of the last */
    token_list storage;       /* with the padding */
    struct tokens all;
};

/* By the file's ending, unless the compiler's flags, which may be NULL, say otherwise. */
enum dialect dialect_of(const char *path, const char *flags);
/* NULL if it cannot be read, is in no such language, or was changed after that time. */
struct source_text *source_text_read(const char *path, const char *flags, int64_t newest);
struct source_text *source_text_of(const char *bytes, size_t size, enum dialect dialect,
                                   int columns);
void source_text_free(struct source_text *text);

static inline bool is_fortran(const struct source_text *text)
{
    return text->dialect >= DIALECT_FREE_FORM;
}

static inline bool token_is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && !strcmp(token->text, text);
}

/* Blanks separate the words. */
bool token_is_any(const struct token *token, const char *words);

/* The next token that is not inside this one's brackets. */
static inline const struct token *token_after(const struct token *token)
{
    return token + MAX(token->partner, 0) + 1;
}

static inline struct tokens tokens_inside(const struct token *bracket)
{
    return (struct tokens){bracket + 1, bracket + MAX(bracket->partner, 1)};
}

#define EACH_TOKEN(each, list) \
    for (const struct token *each = (list).first; each < (list).end; each++)
#define EACH_OUTER_TOKEN(each, list) \
    for (const struct token *each = (list).first; each < (list).end; each = token_after(each))

/* The first of those words outside all brackets; else the end. */
const struct token *tokens_find(struct tokens tokens, const char *words);
/* Cuts off what comes before the next comma. */
struct tokens tokens_next_item(struct tokens *rest);
struct tokens tokens_unbracketed(struct tokens tokens);
bool tokens_equal(struct tokens a, struct tokens b);
bool tokens_have_name(struct tokens tokens, const char *name);
/* Whether they are one whole number, with or without a sign. */
bool tokens_are_whole(struct tokens tokens, int64_t *value);
/* The caller frees. */
char *tokens_text(struct tokens tokens);
