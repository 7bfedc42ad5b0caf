/* Signals. The kernel knows only our handler. That shows the program's handler the program's own
 * registers, runs it in the cache, and takes the thread back to where it was. */
#pragma once

#include <stdint.h>

struct guest;

/* Stands in front of the handlers that are installed already. `own_guest` gives a thread that is
 * invited its guest, or NULL. Hold the lock. */
void handlers_take_over(struct guest *(*own_guest)(void));

/* rt_sigaction, with its arguments and result. Hold the lock. */
long handlers_exchange(int number, uintptr_t action, uintptr_t previous, uintptr_t mask_size);
