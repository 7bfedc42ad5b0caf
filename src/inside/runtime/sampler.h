/* Samples a thread's stack on a timer of its own CPU time. Such a timer rides on the scheduler's
 * tick, so it adds no interrupt, needs no privilege and does not wake a sleeping thread. Each
 * sample weighs the CPU time since the one before. A thread that has many samples gets fewer, if
 * the run allows it. Call from the thread itself unless noted. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "runtime/thread.h"

/* See runtime/signals.h. */
#define SAMPLING_SIGNAL SIGURG
/* libc keeps it for cancelling threads, so no program blocks or handles it. */
#define SPARE_SIGNAL __SIGRTMIN

static inline bool is_sampling_signal(int number)
{
    return number == SAMPLING_SIGNAL || number == SPARE_SIGNAL;
}

/* Which of the two each thread should use from its next sample on. Async-signal-safe. */
static inline int signal_for_samples(void)
{
    return LOAD(process.has_spare_signal) ? SPARE_SIGNAL : SAMPLING_SIGNAL;
}

/* `count_earlier_cpu` is false for a main thread, whose clock also holds the program's loading. */
void sampler_start(struct thread *thread, bool count_earlier_cpu);
void sampler_stop(struct thread *thread);
/* These two are async-signal-safe. */
void sampler_pause(struct thread *thread, bool pauses);
void sampler_use_signal(struct thread *thread, int signal);

bool sampler_sent(const siginfo_t *info);

/* From the signal handler. May change errno. */
void sampler_take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context,
                         struct counted_sample counted);

/* Stores a reading of the thread's CPU clock. From any thread; async-signal-safe. */
void sampler_record_cpu(struct thread *thread, int64_t clock);
