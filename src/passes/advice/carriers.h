/* What a traced dependence stands for in the loop's text: a variable of the program's, or only the
 * compiler's doing. Pure. */
#pragma once

#include "passes/advice/facts.h"

#define ANY_SHAPE (SHAPE_WHOLE | SHAPE_ELEMENTS)

/* Whether no clause can take it away. */
bool dependence_ties(const struct analysis *analysis, const struct facts *loop,
                     const struct result_dependence *dependence);

bool is_by_callee(const struct analysis *analysis, const struct facts *loop,
                  const struct result_dependence *dependence);
/* Whether the text shows every variable that a register of this loop could stand for. */
bool text_shows_all(const struct facts *loop);

/* Of a variable that the loop passes to a function; or NULL. */
const struct loop_note *passed_note(const struct facts *loop, enum passing least, int64_t shapes);
/* Of one that an inlined function may change unseen, in registers. */
const struct loop_note *changed_by_inlined(const struct facts *loop, enum passing least);

struct overwritten {
    bool is_read;                 /* the line's text was */
    const struct loop_note *note; /* of a variable there that no clause covers */
};

struct overwritten overwritten_at(const struct analysis *analysis, const struct facts *loop,
                                  const struct result_dependence *dependence);
