/* Folding one segment into a result: shared by the core and by each source's fold. Not thread-safe.
 */
#pragma once

#include "merge/catalogue.h"
#include "model/source.h"
#include "segment/reading.h"
#include "store/node_file.h"

/* The CPU time that earlier programs used in the same process, before an exec. */
struct cpu_clocks {
    int64_t main_thread, process;
};

/* A thread's wall time in useful states and in MPI-IO, in nanoseconds. */
struct thread_causes {
    double sampled[CAUSE_COUNT];
    double timed[BLOCKED_COLUMNS][CAUSE_COUNT]; /* by the column that the runtime put it in */
};

struct fold {
    /* The caller sets these. */
    struct result *result;
    struct catalogue *catalogue;
    void **sources;        /* from fold_sources_new */
    bool wants_only_times; /* as a live view does */
    const struct segment_reader *reader;
    const struct entry_header *entry;
    int64_t node;
    struct cpu_clocks inherited; /* replaced by what this program leaves */
    /* These tell the fate of a process that recorded no ending. */
    bool has_successor; /* another program followed it in its process */
    bool ended_well;    /* no measured parent could see its end, but the whole job succeeded */

    int64_t process, first_thread; /* rows; threads are in the reader's order */
    size_t first_work, first_sample, first_time;
    size_t first_timed;          /* the rows of samples from here on are those of blocking calls */
    struct thread_causes *times; /* of each thread, from fold_causes on */
    double tick;                 /* in nanoseconds */
    uint64_t end_tick;
    int64_t *frame_contexts, *region_ids, *module_ids; /* in the reader's order */
    struct map set_ids, work_rows;
    struct generated_code *generated; /* read on first use */
    struct plan *plan;                /* empty in a run without events */
    char *plan_text;
    int64_t group_ids[MOST_GROUPS], event_ids[MOST_EVENTS]; /* in the plan's order */
};

/* The last that the thread had. */
static inline int64_t fold_sample_period(const struct fold *fold,
                                         const struct segment_thread *thread)
{
    return fold->result->runs.items->sample_period << MIN(thread->slowings, MOST_SLOWINGS);
}

/* Adds all rows of the process. The run's start and length must be known. */
void fold_process(struct fold *fold);

/* When the process ended or was last seen, on the monotonic clock. */
int64_t segment_last_moment(const struct segment_header *header, const struct entry_header *entry);

/* What the sources keep from one process to the next. */
void **fold_sources_new(void);
void fold_sources_free(void **own);

/* The core's steps, which come before any source's. */
void fold_plan(struct fold *fold);
void fold_times(struct fold *fold);
void fold_regions(struct fold *fold);
void fold_sites(struct fold *fold);
void fold_frames(struct fold *fold);
void fold_habits(struct fold *fold);

/* And those that come after. */
void fold_causes(struct fold *fold);
void fold_workers(struct fold *fold);
void fold_timeline(struct fold *fold);

/* Where the samples of a tally fell: at its frame, or in a call that was made there. */
int64_t fold_tally_context(struct fold *fold, const struct segment_tally *tally);
/* NONE for a root, or if there is no such frame. */
int64_t fold_frame_context(const struct fold *fold, uint32_t offset);

/* As plan_value, but counted events have none in a process that ran natively. */
struct event_value fold_event_value(const struct fold *fold, size_t event, const uint64_t *words);

/* NONE if it is not one that the result has. */
int64_t fold_region_id(const struct fold *fold, const struct segment_region *region);

struct location fold_location(struct fold *fold, const struct code *code);
/* Its part for code that is in no module. */
struct location fold_fileless(struct fold *fold, const struct code *code);
void fold_fileless_free(struct fold *fold);
int64_t fold_site_id(struct fold *fold, const struct segment_site *site);
/* The time so far of an MPI or GPU call that never returned; else 0. */
uint64_t fold_open_call_ticks(const struct fold *fold, struct segment_record record);
int64_t fold_region_set(struct fold *fold, struct region_sets sets);
struct result_thread_time *fold_thread_time(struct fold *fold, int64_t thread, int64_t region,
                                            const struct thread_totals *totals);
/* Of process 0 in Global, without causes. `tick` is in nanoseconds. */
struct result_process_time process_time_of(struct process_times in_ticks, double tick);
struct result_process_time *fold_process_time(struct fold *fold, int64_t region,
                                              struct process_times in_ticks);
/* The row with the key's thread, context and set. Valid until the next call. */
struct result_work *fold_work(struct fold *fold, struct result_work key);

static inline size_t fold_count(const struct fold *fold, enum block_kind kind)
{
    return segment_count(fold->reader, kind);
}

static inline const void *fold_record(const struct fold *fold, enum block_kind kind, size_t index)
{
    return segment_record(fold->reader, kind, index);
}

static inline const void *fold_at(const struct fold *fold, struct segment_record record)
{
    return fold->reader->image + record.offset;
}

static inline int64_t fold_bucket_width(const struct fold *fold)
{
    return fold->result->runs.items->elapsed / TIMELINE_BUCKETS + 1;
}

/* When a sample was taken, in nanoseconds since the run's start. */
static inline double fold_moment_time(const struct fold *fold, const struct moment *moment)
{
    return (double)fold->result->processes.items[fold->process].started +
           (double)((int64_t)moment->age << MOMENT_SHIFT);
}

static inline int64_t fold_thread_id(const struct fold *fold, uint32_t offset)
{
    return fold->first_thread + segment_reader_index(fold->reader, BLOCK_THREAD, offset);
}

static inline const struct segment_thread *fold_main_thread(const struct fold *fold)
{
    return segment_reader_get(fold->reader, BLOCK_THREAD, fold->reader->header->main_thread);
}

static inline int64_t fold_nanoseconds(const struct fold *fold, uint64_t ticks)
{
    return (int64_t)scale_ticks(ticks, fold->tick);
}
