/* One function of a source file: its statements, the names that it can see declared, and how each
 * statement uses them. It borrows the text. Not thread-safe. */
#pragma once

#include "language/tokens.h"

enum statement_kind {
    STATEMENT_SIMPLE,
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_SWITCH, /* its cases are labels */
    STATEMENT_LOOP,
    STATEMENT_LABEL,
    STATEMENT_DIRECTIVE,
    /* The rest jump. */
    STATEMENT_NEXT_TRIP,
    STATEMENT_BREAK,
    STATEMENT_GOTO,
    STATEMENT_RETURN,
};

/* The header of a loop whose trips are known when it starts. */
struct counting {
    bool is_counted;
    const struct token *index;        /* NULL for a range of C++ */
    struct tokens start, bound, step; /* the last is empty for 1 */
    bool descends;                    /* the step is taken away */
    bool has_bound;                   /* the last trip is the bound's own */
};

struct statement {
    enum statement_kind kind;
    const struct token *first, *last;
    struct tokens head;       /* all of a simple one; a condition; a loop's header */
    const struct token *name; /* a label, a construct's, or the one that it jumps to; or NULL */
    struct statement *parent, *body, *otherwise, *next;
    struct counting counting;
    bool shares_end;           /* with the do loop around it */
    size_t first_use, end_use; /* of the head */
};

enum trait_of_name {
    NAME_ARRAY = 1,
    NAME_POINTER = 2,
    NAME_REFERENCE = 4, /* also a Fortran argument */
    NAME_LASTS = 8,     /* static, saved, or declared outside the routine */
    NAME_CONSTANT = 16,
    NAME_INTEGER = 32,
    NAME_OBJECT = 64, /* of a type that is no number */
    NAME_FUNCTION = 128,
    NAME_CONTAINER = 256, /* owns its elements, and sets no size in its type */
    NAME_FLOATING = 512,
    NAME_BOOLEAN = 1024,
    NAME_ITERATOR = 2048,
    NAME_THREAD_LOCAL = 4096,
    NAME_HAS_ALIAS = 8192, /* so it cannot be given a private copy */
    NAME_POINTS_TO_CONSTANT = 16384,
};

struct declaration {
    const struct token *name, *scope_end;
    unsigned traits;
};

/* A name, with its subscripts and members. */
struct name_use {
    const struct token *name, *end;
    const struct statement *statement;
    const struct declaration *declaration; /* NULL if none was found */
    const struct token *assignment;        /* its operator */
    struct tokens value;                   /* that is assigned */
    bool reads, writes;
    bool is_part;                         /* an element, a member, or what it points to */
    bool is_call;                         /* or, in Fortran, an array that is declared elsewhere */
    bool is_passed;                       /* to something that could change it */
    bool is_aliased;                      /* it gets another name */
    bool is_conditional, is_in_subscript; /* within its statement */
};

struct routine {
    const struct source_text *text;
    struct statement *body; /* a block */
    struct tokens inner_routines;
    bool is_pure, is_constexpr;
    bool names_are_implicit;             /* one that is not declared is a local variable */
    LIST(struct statement *) statements; /* in the order of the text */
    LIST(struct declaration) declarations;
    LIST(struct name_use) uses; /* likewise; a statement's writes come after its reads */
};

/* The one that starts at `first_line` and holds `line`, which may be 0. NULL if it cannot be
 * understood. */
struct routine *routine_parse(const struct source_text *text, int first_line, int line);
void routine_free(struct routine *routine);

/* The declaration that is in force at that token, or NULL. */
const struct declaration *routine_look_up(const struct routine *routine, const struct token *name);
/* The one loop whose header is on that line, or NULL. */
const struct statement *routine_loop_at(const struct routine *routine, int line);
/* The innermost loop that holds those lines, with any directive before it; or NULL. */
const struct statement *routine_loop_around(const struct routine *routine, int first, int last);

/* Whether a statement on that line works on whole arrays, and so is a loop of its own. */
bool routine_has_array_syntax(const struct routine *routine, int line);

static inline bool statement_holds(const struct statement *statement, const struct token *token)
{
    return token >= statement->first && token <= statement->last;
}

static inline const struct statement *loop_around(const struct statement *statement)
{
    do
        statement = statement->parent;
    while (statement && statement->kind != STATEMENT_LOOP);
    return statement;
}

static inline unsigned traits_of(const struct name_use *use)
{
    return use->declaration ? use->declaration->traits : 0;
}

/* A function of the maths library, or one of Fortran's own, that changes nothing. */
bool is_pure_function(const struct token *name);
