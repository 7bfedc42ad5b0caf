/* Samples a thread's stack on a timer of its own CPU time. Such a timer rides on the scheduler's
 * tick, so it adds no interrupt, needs no privilege and does not wake a sleeping thread. Each
 * sample weighs the CPU time since the one before. Call from the thread itself unless noted. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "runtime/call_tree.h"
#include "runtime/counter.h"
#include "runtime/utilisation.h"

struct sampler {
    int timer, signal;
    bool has_timer;
    unsigned samples;
    int64_t cpu_offset; /* the record's CPU time, less this thread's clock */
    int64_t sampled_cpu, sampled_at;
    long voluntary_switches, forced_switches;
    struct call_tree tree;
    struct block *overflows; /* being filled */
    struct utilisation_queue utilisation;
    struct call_path path; /* here, because the program may have chosen a small signal stack */
};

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
