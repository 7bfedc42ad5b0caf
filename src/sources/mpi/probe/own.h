/* What the MPI probe keeps for each thread. For that thread only; its signal handler adds to the
 * gap. */
#pragma once

#include "runtime/thread.h"
#include "sources/mpi/probe/bytes.h"
#include "sources/mpi/records.h"

#define GAP_SAMPLES 64
#define MOST_OPERATIONS 512 /* of one call */

/* Where the thread's time has gone since its last logged call, in a bounded number of parts. */
struct gap {
    unsigned count, room; /* no room: the thread logs nothing */
    float least;          /* a lighter last part takes in the next */
    float tick;           /* in nanoseconds */
    uint64_t random;
    struct log_sample of[GAP_SAMPLES];
};

/* Memory that grows to what the largest call needs. */
struct scratch {
    void *pages;
    size_t size;
};

enum { POSTS = 1, COMPLETES };

/* What the call in progress has done, and the same as the log has it. */
struct notes {
    struct note {
        const struct segment_transfer *transfer;
        unsigned what;
    } notes[MOST_OPERATIONS];
    struct log_operation operations[MOST_OPERATIONS];
};

struct own {
    struct type_sizes sizes;
    struct segment_caller *caller; /* NULL until its first call with a role */

    /* Of the call in progress. */
    struct notes *scratch;
    unsigned note_count;
    bool is_vague;
    uint64_t *requests;        /* the handles as they were before it */
    uint64_t requests_by_then; /* see request_find */
    struct scratch handles, statuses;
    alignas(8) char status[LARGEST_STATUS];
    alignas(8) uint32_t narrowed_status[LARGEST_STATUS / 8];

    uint32_t serial;
    uint64_t mpi_by_last_end;
    struct {
        uint64_t mpi;
        unsigned samples;
    } at_first_poll;
    struct gap gap;
};

static ALWAYS_INLINE struct own *own_of(const struct thread *thread)
{
    return probe_data(thread, PROBE_mpi);
}
