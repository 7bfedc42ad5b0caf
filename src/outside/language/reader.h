/* What the files that read a loop share. */
#pragma once

#include "language/notes.h"
#include "language/routine.h"

struct reader {
    const struct routine *routine;
    const struct statement *loop;
    const struct name_use *first_use, *end_use; /* of its body */
    LIST(const struct token *) varying; /* the variables whose values differ from trip to trip */
    note_list *notes;
};

#define EACH_BODY_USE(use, reader) \
    for (const struct name_use *use = (reader)->first_use; use < (reader)->end_use; use++)

/* Not for another variable that has its name. */
bool is_index(const struct reader *reader, const struct token *name);
bool is_written_in(const struct reader *reader, const char *name);
bool tokens_vary(const struct reader *reader, struct tokens tokens);
/* Whether it runs in every trip or in none: under no condition, and in no loop that moves. */
bool is_steady(const struct reader *reader, const struct name_use *use);
/* Whether no condition guards the one that does not also guard the other, which may be NULL. */
bool runs_whenever(const struct name_use *use, const struct name_use *other);
/* The statement that a jump leaves or repeats, or its label; NULL if there is none. */
const struct statement *jump_target(const struct routine *routine, const struct statement *jump);

static inline bool is_same_variable(const struct name_use *a, const struct name_use *b)
{
    return a->declaration == b->declaration && token_is(a->name, b->name->text);
}

/* Each trip has its own. */
static inline bool is_declared_inside(const struct reader *reader, const struct name_use *use)
{
    return use->declaration && statement_holds(reader->loop, use->declaration->name) &&
           !(traits_of(use) & NAME_LASTS);
}

static inline struct tokens selectors_of(const struct name_use *use)
{
    return (struct tokens){use->name + 1, use->end};
}

/* How a variable's value flows. */
struct value_flow_in_text {
    const struct name_use *early_read; /* the first that may come before any write, or NULL */
    bool is_always_set;
};
/* Within one trip. */
struct value_flow_in_text flow_in_trip(const struct reader *reader,
                                       const struct name_use *variable);
/* Whether the routine may read what the loop has left in it. */
bool is_read_afterwards(const struct reader *reader, const struct name_use *variable);

/* Whether a routine sets the whole of it on every path, before any read. */
bool is_always_filled(const struct routine *routine, const struct name_use *variable);

/* The operator, if all uses of the variable in the loop are steps of one reduction; else NULL. */
const char *reduction_of(const struct reader *reader, const struct name_use *variable);
/* The step of a variable that moves evenly; else NULL. The caller frees. */
char *linear_step_of(const struct reader *reader, const struct name_use *variable);

void read_variables(const struct reader *reader);
void read_subscripts(const struct reader *reader);
void read_habits(const struct reader *reader);
