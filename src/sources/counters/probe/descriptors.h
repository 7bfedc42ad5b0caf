/* An open perf event that shares the program's table of descriptors without getting in its way.
 * Async-signal-safe; functions may change errno. */
#pragma once

#include "events/perf.h"

/* Starts zeroed, which is closed. */
struct descriptor {
    int number;
    bool is_open;
    uint64_t id;
    const volatile struct perf_event_mmap_page *page; /* or NULL */
};

/* For the calling thread, or a socket. With a sample rate, overflows send it the sampling signal.
 * Counts a loss if it fails. */
void descriptor_open(struct descriptor *descriptor, const struct plan_source *source,
                     struct perf_target target);
void descriptor_close(struct descriptor *descriptor);

/* In the child of a fork, which has no copy of the page. */
void descriptor_forget(struct descriptor *descriptor);

void descriptor_enable(const struct descriptor *descriptor, bool is_enabled);
void descriptor_use_signal(const struct descriptor *descriptor, int signal);

/* `is_own` says that the caller is the thread which opened it. */
bool descriptor_read(struct descriptor *descriptor, bool is_own, uint64_t words[PERF_WORDS]);
