/* The contract between the runtime and the code cache, libeaves-count.so, which it loads for a
 * counted run. It is private to one build of eaves. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "metrics/measures.h"
#include "runtime/cfi.h"
#include "segment/writer.h"

/* An executable segment of a loaded file. */
struct loaded_code {
    struct address_range range;
    uintptr_t bias;
    const uint8_t *frame_table;
    uint32_t module; /* its record in the segment, or 0 */
    enum module_role role;
    bool is_writable;
    bool is_maths; /* the C library's functions, which have vector forms */
};

/* What the code cache knows of a sample. */
struct counted_sample {
    bool is_counted; /* the thread was in the cache */
    int64_t added; /* by the code cache since the last sample; INT64_MAX if it fell in that work */
};

/* The functions take no lock and are async-signal-safe. */
struct code_cache_host {
    struct segment *segment;
    const uint32_t *region_set, *life;
    const char *only_region; /* or NULL */
    bool samples_masks;
    bool counts_blocks;
    enum tracing tracing;  /* may change; threads notice as they settle */
    uint32_t cpu_count;    /* of the node */
    uint32_t measures;     /* one bit for each that needs running totals */
    const bool *is_paused; /* threads leave the cache as they notice */
    /* A signal that is queued with this address takes a thread into the cache, which then clears
     * its id here. */
    int32_t *invited;
    bool (*is_measured)(void);
    bool (*find_code)(uintptr_t address, struct loaded_code *code);
    struct address_range (*find_function)(const uint8_t *frame_table, uintptr_t address);
    struct block *(*allocate)(struct segment *segment, enum share share, enum block_kind kind,
                              size_t size);
    void *(*new_pages)(uintptr_t address, size_t size, int protection);
    void (*free_pages)(void *pages, size_t size);
    void (*count_loss)(enum loss loss);
    bool (*is_sample)(const siginfo_t *info);
    void (*sample)(const siginfo_t *info, const ucontext_t *context, struct counted_sample counted);
};

enum counting_request {
    COUNTING_UPDATE, /* the thread's state, or a set of regions, has changed */
    COUNTING_PIN, /* stay in the cache outside `only_region`, because a system call must be seen */
    COUNTING_UNPIN,
    COUNTING_VERIFY, /* libraries may have been patched while the thread ran natively */
    COUNTING_ALERT,  /* all threads must look at `is_paused` */
    COUNTING_PUBLISH /* write all threads' counts to the segment */
};

enum following {
    FOLLOW_ALWAYS,
    FOLLOW_IN_REGION, /* the runtime sees each moment at which the thread can start on a region */
    FOLLOW_NOT
};

#define TOTAL_COPIES 4

/* A thread's work outside MPI and OpenMP. Each total is the sum of its copies. It is exact when
 * that thread reads it; another may find it short by the innermost loop that is running. */
struct counted_totals {
    uint64_t of[MEASURE_COUNT][TOTAL_COPIES];
};

/* One thread, and those before it that had the same totals. */
struct counted_thread {
    int32_t tid;
    uint32_t last_cpu; /* once it has ended */
    bool is_counted;   /* it runs in the cache */
    uint64_t of[MEASURE_COUNT];
};

/* Each call may move the calling thread into the cache or out of it. They keep errno, and must not
 * be made from the child of a vfork. */
struct code_cache {
    /* `record` is NULL once the thread has ended for the runtime. */
    void (*follow)(const struct segment_thread *record, enum following following);
    void (*request)(enum counting_request request);
    /* Where the calling thread keeps the address of its totals; NULL if it is not counted. */
    struct counted_totals *const *(*totals)(void);
    /* Fills in the thread after `previous`, or with NULL the first, and returns what stands for its
     * totals from now on; NULL after the last. This one moves no thread. */
    const void *(*next_thread)(const void *previous, struct counted_thread *thread);
};

#define CODE_CACHE_LIBRARY "libeaves-count.so"
#define CODE_CACHE_ENTRY "eaves_private_code_cache"
/* Returns with the caller in the cache, or NULL if this process cannot be counted. */
typedef const struct code_cache *code_cache_entry(const struct code_cache_host *host);
