/* The alternate stack on which a thread takes its samples, since its own may be nearly full. The
 * program sees only the one that it set itself. For the calling thread; async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Far more than a sample needs: the program's SA_ONSTACK handlers may land on it too. */
#define SIGNAL_STACK_SIZE ((size_t)256 << 10)

/* The caller owns the memory, and keeps it until it takes it back. These two may change errno. */
void signal_stack_lend(void *stack);
void signal_stack_take_back(void);

bool signal_stack_is_lent(void);
