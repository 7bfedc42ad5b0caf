/* Shares one signal, and the alternate signal stack, with the program.
 *
 * The signal is SIGURG because its default is to be ignored: a stray one cannot kill a program that
 * resets its handlers or execs. The program sees the handler, mask and stack that it set itself,
 * and gets every SIGURG that is not a sample. Once it has a handler for them, samples move to the
 * spare signal. Functions may change errno. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void signals_take_over(void);

/* Runs the function while the signal has our handler, even in a run without samples. Does nothing
 * if the program has a handler. */
void signals_borrow(void (*function)(void));

/* Lends the calling thread a signal stack and unblocks the signal. `blocked` is what the program
 * believes. */
void signals_begin_thread(void *stack, bool blocked);

/* Whether the program believes that the calling thread blocks the signal. */
bool signals_blocked_by_program(void);
