/* What the kernel's accounts say of a thread between two samples: its time in the kernel and off
 * the CPU, its page faults, and the growth of the process's memory. For that thread, in its signal
 * handler or with sampling stopped. */
#pragma once

#include <ucontext.h>

#include "segment/layout.h"

/* As of the last sample. */
struct usage {
    int64_t cpu, at, system;
    uint64_t tick, own_ticks, runtime_ticks, blockings;
    long voluntary_switches, forced_switches, faults, major_faults;
    /* These belong to the next samples that fall in the kernel, not to whatever runs next. */
    int64_t kernel_due, faults_due, growth_due;
};

/* What one sample stands for; times in nanoseconds. */
struct sample_account {
    int64_t cpu, kernel, blocked, preempted, faults, grown;
    bool was_paging; /* it waited for a disk, in page faults */
};

/* `is_new`: the thread's accounts are still at zero. */
void usage_start(struct usage *usage, const struct segment_thread *record, uint64_t blockings,
                 bool is_new);

/* `cpu` is the record's CPU time now, and `blockings` the number of blocking calls so far. There is
 * no context at the thread's end. */
struct sample_account usage_settle(struct usage *usage, const struct segment_thread *record,
                                   int64_t cpu, uint64_t blockings, const ucontext_t *context);

/* At the start and at the end of the process. Async-signal-safe. */
void usage_start_process(struct segment_header *header);
void usage_end_process(struct segment_header *header);
