/* One perf event. Async-signal-safe; functions may change errno. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "events/plan.h"

struct perf_target {
    pid_t tid;            /* 0 is the caller, and -1 all that runs on `cpu` */
    int cpu;              /* -1 follows the thread */
    uint64_t sample_rate; /* overflows in a second, or 0 */
};

/* A descriptor that closes on exec, or -1. It counts at once. */
int perf_open(const struct plan_source *source, struct perf_target target);

/* It also counts the threads and processes that the target starts from now on. */
int perf_open_with_children(const struct plan_source *source, struct perf_target target);

/* Gives it a number that the program will not want, or -1. The old one is closed. For one thread at
 * a time. */
int perf_move_aside(int number);

/* Tells an event from whatever gets its number later. 0 if the descriptor is no event. */
uint64_t perf_id(int descriptor);

/* False if the descriptor is no event, or a pinned event has lost its counter. */
bool perf_read(int descriptor, uint64_t words[PERF_WORDS]);

struct perf_instructions {
    uint64_t (*read_counter)(uint32_t index);
    uint64_t (*read_cycles)(void);
};

/* Without a system call, in the thread that is measured. False if the kernel does not allow that
 * just now. */
static inline bool perf_read_page(const volatile struct perf_event_mmap_page *page,
                                  struct perf_instructions cpu, uint64_t words[PERF_WORDS])
{
    uint32_t version;
    do {
        version = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        uint32_t index = page->index, spare_bits = 64 - page->pmc_width;
        if (!page->cap_user_rdpmc || !page->cap_user_time || !index)
            return false;
        uint64_t since =
            page->time_offset +
            (uint64_t)((unsigned __int128)cpu.read_cycles() * page->time_mult >> page->time_shift);
        int64_t counter = (int64_t)(cpu.read_counter(index - 1) << spare_bits) >> spare_bits;
        words[WORD_COUNT] = (uint64_t)(page->offset + counter);
        words[WORD_ENABLED] = page->time_enabled + since;
        words[WORD_RUNNING] = page->time_running + since;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != version);
    return true;
}
