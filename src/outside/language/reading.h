/* Reads a loop's text for what its machine code cannot show: which clause each variable needs, and
 * the dependences that an optimiser may have hidden. Not thread-safe. */
#pragma once

#include "language/notes.h"
#include "language/routine.h"

/* Adds to the list, which owns the notes' text. */
void loop_read(const struct routine *routine, const struct statement *loop, note_list *notes);

/* Adds what a loop must know of a function that is inlined in it. */
void callee_read(const struct routine *routine, const char *name, note_list *notes);

/* The same for those in its own file that every trip calls. One may leave no instruction. */
void local_callees_read(const struct routine *routine, const struct statement *loop,
                        note_list *notes);

/* Names what a line overwrites. `loop` is NULL if the routine is one that the loop calls. */
void stores_read(const struct routine *routine, const struct statement *loop, const char *function,
                 int line, note_list *notes);
