/* For enlarge.c: a rank's channels and its log, as full as a large job's may be. In each step it
 * works, swaps with six neighbours, and joins a reduction; SLOW_RANK works a third longer. The
 * calls are put at sites that the real run has. */
#pragma once

#include <string.h>

#include "base/hash.h"
#include "segment/node.h"
#include "segment/reading.h"
#include "sources/mpi/records.h"

#define SLOW_RANK 777
#define NEIGHBOURS 6
#define WINDOWS 3
#define STEPS_OF_WINDOW 4
#define STEPS_BETWEEN_WINDOWS 100
#define WORK_NS 6e6
#define CALL_NS 500.0
#define HALO_BYTES 30000

enum { RECEIVES, SENDS, WAITS, REDUCES, MADE_UP_SITES };

struct anchors {
    uint32_t sites[MADE_UP_SITES], tally;
    uint64_t first_tick;
    double tick;
};

struct own_blocks {
    union {
        struct {
            struct block block;
            struct segment_channel of[NEIGHBOURS];
        };
        char bytes[BLOCK_SIZE];
    } channels;
    alignas(8) char log[SMALLEST_LOG];
};

/* The costliest site of each name, and the hottest tally. */
static inline struct anchors anchors_of(const struct segment_reader *reader, struct instant seen)
{
    static const char *const names[MADE_UP_SITES] = {"MPI_Irecv", "MPI_Send", "MPI_Wait",
                                                     "MPI_Allreduce"};
    struct anchors anchors = {.first_tick = reader->header->global_begin,
                              .tick = tick_length(reader->header, seen)};
    uint64_t most[MADE_UP_SITES] = {0};
    int64_t most_cpu = 0;
    LIST_EACH (record, reader->records[BLOCK_SITES]) {
        const struct segment_site *site = (const void *)(reader->image + record->offset);
        for (int i = 0; i < MADE_UP_SITES; i++) {
            if (!strcmp(site->name, names[i]) && site->ticks > most[i]) {
                most[i] = site->ticks;
                anchors.sites[i] = record->offset;
            }
        }
    }
    LIST_EACH (record, reader->records[BLOCK_TALLIES]) {
        const struct segment_tally *tally = (const void *)(reader->image + record->offset);
        if (state_is_useful(tally->state) && tally->cpu > most_cpu) {
            most_cpu = tally->cpu;
            anchors.tally = record->offset;
        }
    }
    return anchors;
}

struct scribe {
    struct segment_log *log;
    const struct anchors *anchors;
    int rank, ranks;
    uint32_t serial;
    struct log_call *call;
};

static inline int neighbour_of(const struct scribe *scribe, int side)
{
    static const int distances[NEIGHBOURS] = {1, -1, 32, -32, 1024, -1024};
    return ((scribe->rank + distances[side]) % scribe->ranks + scribe->ranks) % scribe->ranks;
}

static inline double work_of(int rank, uint32_t step)
{
    double chance = (double)(hash_combine(hash_combine(1, (uint64_t)rank), step) >> 40) / 0x1p24;
    return WORK_NS * (rank == SLOW_RANK ? 1.33 : 1 - chance / 10);
}

static inline void *append(struct scribe *scribe, const void *record, size_t size)
{
    scribe->log->used += (uint32_t)size;
    return memcpy(scribe->log->entries + scribe->log->used - size, record, size);
}

static inline void add_call(struct scribe *scribe, int site, double from, double to)
{
    float length = (float)((to - from) / scribe->anchors->tick);
    struct log_call call = {scribe->anchors->first_tick + (uint64_t)(from / scribe->anchors->tick),
                            length,
                            length,
                            .site = scribe->anchors->sites[site],
                            .serial = scribe->serial++,
                            .is_in_window = true};
    scribe->call = append(scribe, &call, sizeof call);
}

static inline void add_message(struct scribe *scribe, int call, uint32_t step, bool posts)
{
    bool sends = call >= NEIGHBOURS;
    int side = call % NEIGHBOURS;
    struct log_operation operation = {(uint32_t)(sends ? side : side ^ 1),
                                      step,
                                      (uint32_t)neighbour_of(scribe, side),
                                      sends ? OP_SEND : OP_RECEIVE,
                                      posts,
                                      !posts,
                                      HALO_BYTES};
    append(scribe, &operation, sizeof operation);
    scribe->call->operations++;
}

static inline void add_step(struct scribe *scribe, uint32_t step)
{
    double length = work_of(SLOW_RANK, 0) + 60 * CALL_NS, work = work_of(scribe->rank, step),
           latest = work;
    double now = step * length + work;
    for (int call = 0; call < 2 * NEIGHBOURS; call++) {
        add_call(scribe, call < NEIGHBOURS ? RECEIVES : SENDS, now, now + CALL_NS);
        add_message(scribe, call, step, true);
        now += CALL_NS;
        latest = MAX(latest, work_of(neighbour_of(scribe, call % NEIGHBOURS), step));
        if (call)
            continue;
        scribe->call->work = (float)(work / scribe->anchors->tick);
        scribe->call->samples = 1;
        append(scribe, &(struct log_sample){scribe->anchors->tally, (float)work},
               sizeof(struct log_sample));
    }
    double done = step * length + latest + 30 * CALL_NS;
    add_call(scribe, WAITS, now, done);
    for (int call = 0; call < 2 * NEIGHBOURS; call++)
        add_message(scribe, call, step, false);
    add_call(scribe, REDUCES, done, (step + 1) * length);
    scribe->call->operations = 1;
    append(scribe, &(struct log_operation){7, step, (uint32_t)scribe->ranks, OP_ALL, true, true, 8},
           sizeof(struct log_operation));
}

/* It also marks the header's log as cut. */
static inline void make_up_log(struct own_blocks *blocks, struct segment_header *header,
                               const struct anchors *anchors)
{
    struct scribe scribe = {memset(blocks->log, 0, sizeof blocks->log), anchors, header->rank,
                            .ranks = header->world_size};
    header->traffic.log_generation = scribe.log->generation = 1;
    header->traffic.heavy = (float)(100 * WORK_NS / anchors->tick);
    scribe.log->block = (struct block){BLOCK_LOG, SMALLEST_LOG / BLOCK_SIZE, .count = 1};
    blocks->channels.block = (struct block){BLOCK_CHANNELS, 1, .count = NEIGHBOURS};
    uint32_t steps = WINDOWS * STEPS_BETWEEN_WINDOWS;
    for (int side = 0; side < NEIGHBOURS; side++)
        blocks->channels.of[side] = (struct segment_channel){(uint32_t)neighbour_of(&scribe, side),
                                                             (uint32_t)side,
                                                             {steps, steps},
                                                             steps,
                                                             (uint64_t)steps * HALO_BYTES};
    for (uint32_t step = 0; step < steps; step++) {
        if (step % STEPS_BETWEEN_WINDOWS >= STEPS_BETWEEN_WINDOWS - STEPS_OF_WINDOW)
            add_step(&scribe, step);
        else
            scribe.serial += 2 * NEIGHBOURS + 2;
    }
}
