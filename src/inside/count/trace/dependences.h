/* Follows values through registers and memory, record by record. Only for the thread that has the
 * window open. */
#pragma once

#include "count/trace/scripts.h"

/* Of the calling thread. */
struct thread_bounds {
    uintptr_t fs_base, stack_top;
};

bool dependences_start(void);

void dependences_begin(struct thread_bounds thread);
/* False if there is no room to follow any more. */
bool dependences_follow(uint32_t block, const uint64_t *words);
/* Code that has those traits runs unseen. */
void dependences_skip(uint32_t traits);
/* Skims until that loop is entered, or begins a trip if it is not yet known; with NULL, for good.
 */
void dependences_await(const struct traced_loop *loop);
void dependences_end(void);
