/* Keeps the open levels in step with the traced thread. Only for the thread that has the window
 * open. */
#pragma once

#include "count/trace/open_levels.h"

void levels_begin(void);
void levels_end(void);
/* The open visits are recorded as far as they were seen; after the skimming, they start anew. */
void levels_skim(void);
void levels_resume(void);

/* The thread is at an instruction of that loop, or of none. */
void levels_move(struct traced_loop *loop, bool is_head);
void levels_call(uintptr_t return_slot, uintptr_t site);
/* Ends the calls whose frames the stack no longer has. */
void levels_unwind(uintptr_t stack_pointer);

/* The loop's innermost open visit, or NULL. */
struct level *levels_find(const struct traced_loop *loop);
