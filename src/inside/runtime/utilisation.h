/* How many cores of the node were busy during each sample.
 *
 * A sample of useful work marks the time that it stands for in a ring of millisecond slots that
 * all the run's processes on the node share. Some samples later, when the other threads have marked
 * theirs, the count in the slot classifies it. State transitions pay nothing for this.
 *
 * For the owning thread, in its signal handler or with sampling stopped. */
#pragma once

#include "segment/node.h"

#define PENDING_SAMPLES 24

struct utilisation_queue {
    struct pending_sample {
        struct segment_tally *tally;
        int64_t cpu, slot;
    } samples[PENDING_SAMPLES];
    unsigned next;
    struct cpu_count allowed;
};

/* Records the CPUs that the calling thread may use. */
void utilisation_read_affinity(struct segment_thread *record);

/* The same, and recounts those of the run. */
void utilisation_note_affinity(struct utilisation_queue *queue, struct segment_thread *record);

/* Marks a thread as busy between two readings of the monotonic clock. */
void utilisation_mark_busy(int32_t tid, int64_t from, int64_t to);

/* Queues a sample whose CPU time was used just before `now`, and classifies the oldest one. */
void utilisation_add(struct utilisation_queue *queue, struct segment_tally *tally, int64_t cpu,
                     int64_t now);

void utilisation_flush(struct utilisation_queue *queue);
