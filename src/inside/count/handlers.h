/* Signals. The kernel knows only our handler. That shows the program's handler the program's own
 * registers, runs it in the cache, and takes the thread back to where it was. */
#pragma once

#include <stdint.h>

/* Stands in front of the handlers that are installed already. Hold the lock. */
void handlers_take_over(void);

/* rt_sigaction, with its arguments and result. Hold the lock. */
long handlers_exchange(int number, uintptr_t action, uintptr_t previous, uintptr_t mask_size);
