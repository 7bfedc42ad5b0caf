/* Where translated code keeps a thread's counts and its own few values. That thread writes it,
 * unless a field says otherwise. */
#pragma once

#include "runtime/code_cache.h"

#define FIRST_COUNT_WORD 512 /* The bank's own fields have the first page. */
#define MOST_COUNT_WORDS (1U << 21)

/* See count/lookup.h. */
enum table { TABLE_JUMP, TABLE_CALL, TABLE_RETURN, TABLE_COUNT };

/* Whose work a bank counts. */
struct label {
    uint32_t thread; /* a record in the segment, or 0 */
    struct region_sets sets;
    uint32_t state; /* STATE_USEFUL, STATE_MPI, STATE_OMP_WAIT or STATE_GPU */
};

/* What inserted code keeps, and a signal handler must not lose. */
struct slots {
    uint64_t saved, saved_rax, loop_start;
    uint32_t exit; /* A load wider than its store would stall. */
};

/* A thread changes its label by pointing GS at another of these, which costs the same however many
 * count words there are. The count words follow, and then their values when they were last
 * published. The buffer comes last. */
struct bank {
    struct slots slots;
    uint64_t scratch;
    const void *gate;
    struct guest *guest;
    uint64_t room; /* bytes of the buffer of traced code that are still free */
    alignas(64) uint64_t tables[TABLE_COUNT]; /* other threads write these */
    alignas(64) struct label label;
    bool is_wanted; /* false outside the region that was asked for */
    bool is_dirty;
    bool is_traced;    /* its tables lead to traced code */
    bool is_recording; /* its buffer holds whole records */
    uint64_t last_use;
    alignas(64) struct counted_totals totals;
};

static inline uint64_t *bank_count_words(struct bank *bank)
{
    return (uint64_t *)bank;
}

static inline uint64_t *bank_published(struct bank *bank)
{
    return (uint64_t *)bank + MOST_COUNT_WORDS;
}

/* Traced code may go on in the middle of a block. What it records is dropped, until it settles.
 * Code that was about to take room may still take it, so the room alone cannot say this. */
static inline void bank_spoil_trace(struct bank *bank)
{
    bank->is_recording = false;
    bank->room = 0;
}
