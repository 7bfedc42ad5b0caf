/* Shares one signal, and the alternate signal stack, with the program.
 *
 * The signal is SIGURG because its default is to be ignored: a stray one cannot kill a program that
 * resets its handlers or execs. The program sees the handler, mask and stack that it set itself,
 * and gets every SIGURG that is not a sample. Once it has a handler for them, samples move to the
 * spare signal. Functions may change errno. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define SAMPLING_SIGNAL SIGURG
/* libc keeps it for cancelling threads, so no program blocks or handles it. */
#define SPARE_SIGNAL __SIGRTMIN

static inline bool is_sampling_signal(int number)
{
    return number == SAMPLING_SIGNAL || number == SPARE_SIGNAL;
}

/* Which of the two each thread should use from its next sample on. Async-signal-safe. */
int signal_for_samples(void);

/* `sampling_handler` is ours for SAMPLING_SIGNAL. Does nothing if a sanitizer has wrapped it. */
void spare_signal_take(void (*sampling_handler)(int, siginfo_t *, void *));

void signals_take_over(void);

/* Lends the calling thread a signal stack and unblocks the signal. `blocked` is what the program
 * believes. */
void signals_begin_thread(void *stack, bool blocked);

/* Whether the program believes that the calling thread blocks the signal. */
bool signals_blocked_by_program(void);
