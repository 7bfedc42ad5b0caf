/* The segment's records of the traffic between ranks: part of segment/layout.h, whose rules hold,
 * except that any thread writes them while it has the traffic's lock.
 *
 * MPI lets no message overtake another with the same label, so the nth send on a channel meets the
 * nth receive; and all members of a communicator start its collectives in one order. Counting is
 * therefore enough to pair the two sides, and nothing is added to any message. */
#pragma once

#include "segment/layout.h"

/* Peers are ranks of MPI_COMM_WORLD, or one of these. */
enum { UNKNOWN_PEER = 0xfffffe, ANY_PEER };

enum traffic_kind {
    OP_SEND,
    OP_RECEIVE,
    OP_ALL,     /* a collective that nobody can leave before all have come */
    OP_LOOSE,   /* one whose dependences are not known */
    OP_SPREADS, /* the root of a broadcast or a scatter */
    OP_GETS,    /* its other members */
    OP_GATHERS,
    OP_GIVES,
    OP_FINALIZE,
    OP_NOTHING, /* with MPI_PROC_NULL */
    OP_KIND_COUNT
};

static inline bool is_message(unsigned kind)
{
    return kind <= OP_RECEIVE;
}

/* One side of a message, or one member's part in a collective. */
struct log_operation {
    uint32_t label; /* the communicator's, plus a message's tag */
    uint32_t number;
    uint32_t peer : 24; /* of a collective: how many members it has */
    uint32_t kind : 6, posts : 1, completes : 1;
    float bytes;
};

/* Labels that are this far apart share a channel, so a program that uses a new tag in each step
 * needs no more room. If such messages overtake each other, they are left unpaired. */
#define CHANNELS_TO_PEER 251

struct segment_channel {
    uint32_t peer, label;     /* the latter is less than CHANNELS_TO_PEER */
    uint32_t posted[2];       /* by OP_SEND and OP_RECEIVE */
    uint64_t messages, bytes; /* sent */
};

/* Also a window. The record is used again for the next one with its handle. */
struct segment_communicator {
    uint32_t label;       /* the same in all members */
    uint32_t collectives; /* started so far */
    uint32_t members;     /* of both groups; 0 in a record that only counts creations */
    uint32_t is_freed;
    /* For the writer. A peer's entry is one more than its rank in the world, or 0. */
    uint64_t handle, identity;
    uint32_t rank, peers;
    uint32_t *known_peers, few_peers[8];
};

/* What a call or a request does. */
struct segment_transfer {
    struct log_operation operation;
    uint64_t handle;
    uint32_t root; /* of a collective that has one; or whom a persistent wildcard asks for */
    uint8_t is_used, is_active, persists, is_wild, was_wild, takes_any_tag, may_be_cancelled;
    /* For the writer. */
    uint32_t next, site, channel, communicator, communicator_label;
    uint64_t serial;
    uint32_t starts; /* of a persistent collective, which is numbered by itself */
    uint64_t bytes;
};

#define SHOWN_REQUESTS 64

/* What a thread's call in progress, or its latest poll, waits for. */
struct segment_caller {
    struct block block;
    uint64_t last_ended, calls_by_then; /* its last call that did something */
    uint64_t first_poll;                /* since then that found nothing, or 0 */
    uint64_t idle_by_first_poll;        /* its time in MPI and in blocking calls */
    uint32_t site;                      /* of the call that the rest is about */
    uint32_t own_count, request_count, needs_only_one;
    struct segment_transfer own[2];
    uint64_t requests[SHOWN_REQUESTS]; /* the first handles */
};

static inline uint64_t ticks_not_working(const struct segment_thread *thread)
{
    uint64_t ticks = thread->totals.ticks[STATE_MPI] + thread->totals.ticks[STATE_TEAM_MPI];
    for (int column = 0; column < BLOCKED_IN_MPI; column++)
        ticks += thread->blocked[column];
    return ticks;
}

/* The log is a row of blocks, by ascending offset. An entry is a call, then its operations, then
 * its samples. Unlike other records, entries are moved and dropped when the log is full. */
struct segment_log {
    struct block block;
    uint32_t used;       /* bytes of entries */
    uint32_t generation; /* the header's, unless it is being rewritten */
    alignas(8) char entries[];
};

/* Times are ticks. */
struct log_call {
    uint64_t began;
    float length;
    float spent; /* in MPI. A run of polls is one call, of which this may be less than the length */
    float work;  /* outside MPI, since the thread's logged call before */
    uint32_t site;
    uint32_t serial; /* among the thread's logged calls, from 0 */
    uint16_t operations;
    uint8_t samples;
    uint8_t is_vague : 1;     /* it also waited for something that is not in the log */
    uint8_t is_in_window : 1; /* else it is here for being long, or for following one that is */
};

/* A part of the work before a call. */
enum { SAMPLE_NO_CORE = 1, SAMPLE_ASLEEP }; /* in a tally's offset */
struct log_sample {
    uint32_t record; /* a tally or a blocking call */
    float time;      /* in nanoseconds */
};

static inline size_t log_entry_size(const struct log_call *call)
{
    return sizeof *call + call->operations * sizeof(struct log_operation) +
           call->samples * sizeof(struct log_sample);
}
