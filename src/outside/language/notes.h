/* What the text of a loop shows. These values are stored: only ever add to the end. */
#pragma once

#include "language/tokens.h"

enum note_kind {
    /* The clause that a variable needs. The amount is an enum copying. */
    NOTE_PRIVATE,
    NOTE_FIRST_PRIVATE,
    NOTE_LAST_PRIVATE,
    NOTE_FIRST_AND_LAST, /* it is sure if the next statement that has it reads it */
    NOTE_LAST_IF_SET,
    NOTE_LINEAR,    /* the detail is its step */
    NOTE_REDUCTION, /* the detail is its operator; sure if its type is a template's */
    NOTE_INDEX,     /* the amount is 1 if it is read after the loop */
    /* The data that it uses. The detail is a pointer's section, if that is known. */
    NOTE_READS_ARRAY,
    NOTE_WRITES_ARRAY,
    NOTE_UNSIZED, /* a pointer among those, whose section is not */
    /* What ties its trips. The amount is the distance in trips, or 0. */
    NOTE_CARRIED,
    NOTE_MAY_BE_CARRIED,
    NOTE_FLOW,
    NOTE_ANTI,
    NOTE_OUTPUT,
    NOTE_SHARED,       /* every trip overwrites it, and no clause can give each its own */
    NOTE_SHARED_TOTAL, /* every trip reads and then writes one element of it */
    NOTE_STATE,        /* a function that it calls, the detail, keeps this from call to call */
    /* What stands in the way of a directive. */
    NOTE_UNDECLARED,
    NOTE_UNCOUNTED,
    NOTE_LEAVES,
    NOTE_NO_ROOM,
    NOTE_DIRECTIVE, /* the amount is 1 if that of a loop around it collapses it; sure if `simd` */
    NOTE_INNER_DIRECTIVE,
    NOTE_MACRO, /* a statement that may hide assignments */
    NOTE_LARGE, /* an array that each thread would have on its stack */
    NOTE_ITERATOR,
    NOTE_THREAD_LOCAL,
    NOTE_CONSTEXPR,
    NOTE_PURE,          /* its procedure may start no threads */
    NOTE_PASSED,        /* by reference; the amount is an enum passing */
    NOTE_CALLEE_WRITES, /* an inlined function may change what it is passed; sure unless it always
                           fills that */
    /* The rest only tell. */
    NOTE_LINE_READ,    /* the stores of that line of that function are listed */
    NOTE_STORE,        /* to a variable that outlives the trip; the detail is the function */
    NOTE_INDIRECT,     /* an array that it writes has subscripts that come from data */
    NOTE_OFFSETS,      /* or different ones in different places */
    NOTE_STORES_INDEX, /* it computes with its index, outside subscripts */
    NOTE_HOLDS_ONLY,   /* nothing but a loop, on that line, with bounds that do not move */
    NOTE_UNEVEN,       /* a loop inside has bounds that do */
    NOTE_VARIABLE_STRIDE,
    NOTE_CALL,
    NOTE_MATHS,
    NOTE_BRANCH,
    NOTE_FIXED_BRANCH, /* the same in every trip */
    NOTE_INDEX_BRANCH, /* a condition on the index, which a compiler may settle beforehand */
    NOTE_SWITCH,
    NOTE_POWER, /* the amount is its whole exponent, or 0 if a variable is */
    NOTE_PRODUCT,
    NOTE_CHOSEN_SUBSCRIPT, /* a variable in one, which a condition sets on that line */
    NOTE_FRAGMENT, /* it is only a part of the loop on that line; this is then its only note */
    NOTE_ARRAY_STATEMENT, /* it is no do loop at all; this is then its only note */
    NOTE_KIND_COUNT
};

enum copying {
    COPIES_NUMBER,
    COPIES_INTEGER,
    COPIES_ARRAY,      /* or record, which a trip fills and then reads */
    COPIES_MIXED_ARRAY /* only the trace can tell that it reads nothing of an earlier trip's */
};

/* Of what is passed, or what a function stores to. */
enum shape_bit { SHAPE_WHOLE = 1 /* a number or an object */, SHAPE_ELEMENTS = 2 };

enum passing { PASSES_GLOBAL, PASSES_POINTER, PASSES_LOCAL };

struct loop_note {
    char *name, *detail; /* "" and NULL if it has none */
    int64_t kind, amount;
    int64_t shapes;           /* of a store, or of what is passed, also where that gets a clause */
    int64_t line, other_line; /* of a dependence: in the later trip, and in the earlier */
    int64_t is_forward, is_sure; /* likewise: vectors keep its order; no condition guards it */
};

typedef LIST(struct loop_note) note_list;

/* Keeps only the first of a kind and a name; of stores and of conditions on the index, on each
 * line. Either token may be NULL. The result is valid until the next call. */
struct loop_note *add_note(note_list *notes, enum note_kind kind, const struct token *name,
                           const struct token *place);
