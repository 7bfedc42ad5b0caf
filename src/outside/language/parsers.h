/* What the parsers of this folder share. */
#pragma once

#include "language/routine.h"

#define DEEPEST_STATEMENT 200

struct parser {
    struct routine *routine;
    const struct token *at, *end;
    int depth;
    bool has_failed;
};

static inline struct statement *statement_new(struct parser *parser, enum statement_kind kind,
                                              struct statement *parent)
{
    struct statement *statement = *LIST_ADD(parser->routine->statements) = NEW(struct statement, 1);
    *statement = (struct statement){
        kind, parser->at, parser->at, {parser->at, parser->at}, .parent = parent};
    return statement;
}

/* Each sets the routine's body, or fails. */
void parse_c(struct parser *parser, int first_line, int line);
void parse_fortran(struct parser *parser, int first_line);

/* Each adds what the tokens declare, and returns whether they are a declaration. */
bool declare_c(struct routine *routine, struct tokens tokens, const struct token *scope_end,
               unsigned traits);
bool declare_fortran(struct routine *routine, struct tokens tokens, const struct token *scope_end);

/* What follows such as "end do" or "enddo"; NULL if the tokens are not those. */
const struct token *after_words(const struct token *token, const char *first, const char *second);
/* The `=` or `=>` of a Fortran assignment; NULL if it is another statement. */
const struct token *fortran_assignment(struct tokens tokens);

void find_uses(struct routine *routine, struct statement *statement);
