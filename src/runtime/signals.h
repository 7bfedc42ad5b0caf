/* Shares one signal, and the alternate signal stack, with the program.
 *
 * The signal is SIGURG because its default is to be ignored: a stray one cannot kill a program that
 * resets its handlers or execs. The program sees the handler, mask and stack that it set itself,
 * and gets every SIGURG that is not a sample. Functions may change errno. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define SAMPLING_SIGNAL SIGURG

/* Far more than a sample needs: the program's SA_ONSTACK handlers may land on it too. */
#define SIGNAL_STACK_SIZE ((size_t)256 << 10)

void signals_take_over(void);

/* Lends the calling thread a signal stack and unblocks the signal. `blocked` is what the program
 * believes. A thread whose own stack is nearly full could not take a sample otherwise. */
void signals_begin_thread(void *stack, bool blocked);
void signals_end_thread(void);

/* Whether the program believes that the calling thread blocks the signal. */
bool signals_blocked_by_program(void);
