#include <stdlib.h>

#include "analysis/gains.h"
#include "sources/memory/memory.h"

static void find_memory_calls(const struct analysis *analysis, struct memory_calls *calls)
{
    calls->allocates = contexts_under(analysis, ALLOCATORS);
    calls->maps =
        contexts_under(analysis, "?(__|__GI_*_)@(mmap?(64)|munmap|mremap|madvise|?(s)brk)");
}
ANALYSIS_PART(struct memory_calls, memory_calls_of, find_memory_calls)

struct memory_row {
    struct place place;
    double system_s, faults_s, allocator_s;
    int64_t faults, grown;
};

static int compare_rows(const void *left, const void *right)
{
    const struct memory_row *a = left, *b = right;
    return COMPARE(b->system_s + b->allocator_s, a->system_s + a->allocator_s);
}

static struct table memory_table(const struct analysis *analysis)
{
#define ROW struct memory_row
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("name", "Function"),
        COLUMN(system_s, "System", SECONDS, SAMPLED),
        COLUMN_AS("page_faults_s", faults_s, "On pages", SECONDS, SAMPLED),
        COLUMN_AS("page_faults", faults, "Faults", COUNT, SAMPLED),
        COLUMN_AS("grown_bytes", grown, "Grew by", BYTES, SAMPLED),
        COLUMN(allocator_s, "Allocator", SECONDS, SAMPLED),
        {0},
    };
#undef ROW
    const struct result *result = analysis->result;
    LIST(struct memory_row) rows = {0};
    struct map known = {0};
    LIST_EACH (sample, result->samples) {
        bool allocates = memory_calls_of(analysis)->allocates[sample->context] &&
                         sample->cause == CAUSE_COMPUTING && sample->cpu;
        if ((!sample->kernel && !allocates) || !result->runs.items->has_causes ||
            !selects(analysis, sample->thread, sample->region_set))
            continue;
        int64_t context = blamed_context(result, sample->context);
        const struct result_context *at = &result->contexts.items[context];
        struct memory_row *row = LIST_AT(rows, &known, KEY(at->function, at->file, at->line),
                                         {.place = context_place(result, context)});
        row->system_s += seconds(sample->kernel);
        row->faults_s += time_on_pages(analysis, sample, NULL) > 0 ? seconds(sample->kernel) : 0;
        row->allocator_s += allocates ? seconds(sample->cpu) : 0;
        row->faults = add_counts(row->faults, sample->faults);
        row->grown = add_counts(row->grown, sample->grown);
    }
    map_free(&known);
    LIST_SORT(rows, compare_rows);
    return OWNED_TABLE(
        analysis, "memory", rows, columns,
        "CPU time by the user's line. On pages is the part of System for page faults "
        "and unmapping. Grew by is how far those faults raised the peak memory.",
        "No sample fell in the kernel or in the allocator.");
}

struct resident_row {
    double time_s;
    int64_t largest, total;
};

static struct table resident_table(const struct analysis *analysis)
{
#define ROW struct resident_row
    static const struct column columns[] = {
        COLUMN(time_s, "At", SECONDS, NULL),
        COLUMN_AS("largest_bytes", largest, "Largest process", BYTES, MEASURED),
        COLUMN_AS("total_bytes", total, "All processes", BYTES, MEASURED),
        {0},
    };
#undef ROW
    const struct result *result = analysis->result;
    struct resident_row steps[TIMELINE_BUCKETS] = {0};
    LIST(struct resident_row) rows = {0};
    LIST_EACH (bucket, result->timeline) {
        struct resident_row *step = &steps[bucket->bucket];
        if (!selects_thread(analysis, bucket->thread))
            continue;
        step->largest =
            MAX(step->largest, bucket->resident / result_thread_weight(result, bucket->thread));
        step->total = add_counts(step->total, bucket->resident);
    }
    for (int step = 0; step < TIMELINE_BUCKETS; step++) {
        steps[step].time_s = seconds(result->runs.items->elapsed) * (step + 1) / TIMELINE_BUCKETS;
        if (steps[step].largest)
            *LIST_ADD(rows) = steps[step];
    }
    return OWNED_TABLE(analysis, "resident", rows, columns,
                       "Resident memory over the run. Pages that processes share count for each.",
                       "No process lived long enough for its memory to be read.");
}

struct node_row {
    const char *name;
    int64_t cpus, peak_memory, memory_limit;
    double memory_share, cpu_quota, throttled_s;
};

static int compare_nodes(const void *a, const void *b)
{
    return COMPARE(fmax(((const struct node_row *)b)->memory_share, 0),
                   fmax(((const struct node_row *)a)->memory_share, 0));
}

static struct table nodes_table(const struct analysis *analysis)
{
#define ROW struct node_row
    static const struct column columns[] = {
        COLUMN(name, "Node", NAME, NULL),
        COLUMN(cpus, "CPUs", COUNT, NULL),
        COLUMN_AS("peak_memory_bytes", peak_memory, "Peak memory", BYTES, MEASURED),
        COLUMN_AS("memory_limit_bytes", memory_limit, "Limit", BYTES, NULL),
        COLUMN(memory_share, "", SHARE, MEASURED),
        COLUMN(cpu_quota, "CPU quota", RATIO, NULL),
        COLUMN(throttled_s, "Throttled", SECONDS, MEASURED),
        {0},
    };
#undef ROW
    LIST(struct node_row) rows = {0};
    LIST_EACH (node, analysis->result->nodes)
        *LIST_ADD(rows) =
            (struct node_row){node->name,
                              node->cpus,
                              node->peak_memory,
                              node->memory_limit,
                              node->peak_memory == NONE
                                  ? NAN
                                  : share_of((double)node->peak_memory, (double)node->memory_limit),
                              node->cpu_quota,
                              isnan(node->cpu_quota) ? NAN : seconds(node->throttled)};
    LIST_SORT(rows, compare_nodes);
    return OWNED_TABLE(analysis, "nodes", rows, columns,
                       "The peak is of the run's processes together. The limit is that of their "
                       "cgroup, or else the node's memory.",
                       "No node was measured.");
}

const struct view memory_view = {
    "memory", "system time, page faults, growth and the allocator, by line", .build = memory_table};

const struct view resident_view = {"resident", "resident memory over the run",
                                   .build = resident_table};

const struct view nodes_view = {"nodes",
                                "each node's peak memory and CPU quota, against its limits",
                                .build = nodes_table, .is_checked = true};
