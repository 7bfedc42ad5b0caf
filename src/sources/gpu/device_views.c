/* The views of whole devices. */
#include "analysis/analysis.h"
#include "sources/gpu/devices.h"
#include "sources/gpu/gpu.h"
#include "sources/gpu/tables.h"

#define MOST_LANES_OF_PAGE 32

struct gpu_step_row {
    int64_t device, bucket;
    double start_s, length_s, computing_s, copying_s, collective_s;
};

struct gpu_counter_row {
    const char *region, *kernel, *metric;
    int64_t rank, number, calls, counted_calls;
    double time_s, value;
};

static void count_for_device(struct gpu_row *gpu, const struct result_gpu_operation *operation)
{
    int64_t *count = operation_has_name(operation->kind) ? &gpu->kernels : &gpu->copies;
    *count = add_counts(*count, operation->calls);
    if (operation->kind != OPERATION_KERNEL && operation->kind != OPERATION_FILL)
        gpu->bytes = add_counts(gpu->bytes, MAX(operation->bytes, 0));
}

static struct table gpus_table(const struct analysis *analysis)
{
#define ROW struct gpu_row
    static const struct column columns[] = {
        COLUMN_AS("device", id, "GPU", ID, NULL),
        COLUMN(name, "Name", NAME, NULL),
        COLUMN(interface, NULL, TEXT, NULL),
        COLUMN(node, NULL, TEXT, NULL),
        COLUMN(ranks, "Ranks", TEXT, NULL),
        COLUMN(busy_share, "Busy", SHARE, MEASURED),
        COLUMN(computing_s, "Kernels", SECONDS, MEASURED),
        COLUMN(copying_s, "Copies", SECONDS, MEASURED),
        COLUMN(idle_s, "Idle", SECONDS, MEASURED),
        COLUMN(kernels, "Launches", COUNT, MEASURED),
        COLUMN(copies, NULL, COUNT, MEASURED),
        COLUMN(bytes, "Copied", BYTES, MEASURED),
        COLUMN(collective_s, "NCCL", SECONDS, MEASURED),
        {0},
    };
#undef ROW
    gpu_list rows = {0};
    LIST_EACH (gpu, gpus_of(analysis)->rows)
        *LIST_ADD(rows) = *gpu;
    LIST_EACH (operation, analysis->result->gpu_operations) {
        int64_t row = gpus_of(analysis)->row_of[operation->gpu];
        if (row != NONE && rows.items &&
            (analysis->region == NONE || is_in_focus(analysis, operation->region_set)))
            count_for_device(&rows.items[row], operation);
    }
    return OWNED_TABLE(
        analysis, "gpus", rows, columns,
        "Kernels is the time in which any ran, and Busy its share of the region's. Copies "
        "is the time of those that no kernel hid. A kernel of NCCL or RCCL is communication: it "
        "counts under NCCL, where nothing else hid it.",
        NO_GPU);
}

static struct table gpu_timeline_table(const struct analysis *analysis)
{
#define ROW struct gpu_step_row
    static const struct column columns[] = {
        COLUMN(device, NULL, ID, NULL),
        COLUMN(bucket, NULL, ID, NULL),
        COLUMN(start_s, NULL, SECONDS, NULL),
        COLUMN(length_s, NULL, SECONDS, NULL),
        COLUMN(computing_s, NULL, SECONDS, MEASURED),
        COLUMN(copying_s, NULL, SECONDS, MEASURED),
        COLUMN(collective_s, NULL, SECONDS, MEASURED),
        {0},
    };
#undef ROW
    double length = seconds(analysis->result->runs.items->elapsed) / TIMELINE_BUCKETS;
    LIST(struct gpu_step_row) rows = {0};
    LIST_EACH (gpu, gpus_of(analysis)->rows) {
        for (int64_t step = 0; step < TIMELINE_BUCKETS; step++) {
            const double *shares = gpu->shares[step];
            *LIST_ADD(rows) = (struct gpu_step_row){
                gpu->id,
                step,
                (double)step * length,
                length,
                shares[DEVICE_COMPUTING] * length,
                fmax(shares[DEVICE_WORKING] - shares[DEVICE_COMPUTING], 0) * length,
                fmax(shares[DEVICE_ACTIVE] - shares[DEVICE_WORKING], 0) * length};
        }
    }
    return OWNED_TABLE(analysis, "gpu_timeline", rows, columns, .when_empty = NO_GPU);
}

static struct table gpu_counters_table(const struct analysis *analysis)
{
#define ROW struct gpu_counter_row
    static const struct column columns[] = {
        COLUMN(region, "Marker", NAME, NULL),
        COLUMN(kernel, "Kernel", NAME, NULL),
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(number, "Its GPU", ID, NULL),
        COLUMN(calls, NULL, COUNT, MEASURED),
        COLUMN(counted_calls, "Calls", COUNT, MEASURED),
        COLUMN(time_s, "Time", SECONDS, MEASURED),
        COLUMN(metric, "Metric", NAME, NULL),
        COLUMN(value, "Value", EXACT, MEASURED),
        {0},
    };
#undef ROW
    const struct result *result = analysis->result;
    LIST(struct gpu_counter_row) rows = {0};
    LIST_EACH (count, result->gpu_counts)
        if (selects_thread(analysis, count->thread) &&
            (analysis->region == NONE || analysis->region == count->region))
            *LIST_ADD(rows) = (struct gpu_counter_row){
                count->region == NONE ? NULL : result->regions.items[count->region].name,
                count->kernel == NONE ? NULL : result->kernels.items[count->kernel].name,
                count->metric,
                result->processes.items[result->threads.items[count->thread].process].rank,
                count->number,
                count->calls,
                count->counted_calls,
                seconds(count->time),
                count->value};
    return OWNED_TABLE(
        analysis, "gpu_counters", rows, columns,
        "Each value is the sum over the Calls that were counted.",
        "No GPU's counters were read; use `eaves roofline`, or `eaves perfctr -G 0 -W GROUP`.");
}

static char letter_of(const double shares[DEVICE_STATE_COUNT])
{
    double computing = shares[DEVICE_COMPUTING], active = shares[DEVICE_ACTIVE];
    double copying = shares[DEVICE_WORKING] - computing,
           collective = active - shares[DEVICE_WORKING];
    const char *letters = active < 0.5 ? "kcn" : "KCN";
    int most = computing >= fmax(copying, collective) ? 0 : copying >= collective ? 1 : 2;
    return (char)(active < 0.01 ? '.' : letters[most]);
}

void screen_gpu_lanes(struct screen *screen, const struct analysis *analysis, size_t limit)
{
    size_t shown =
        limit ? MIN(limit, gpus_of(analysis)->rows.count) : gpus_of(analysis)->rows.count;
    for (size_t i = 0; i < shown; i++) {
        char lane[TIMELINE_BUCKETS];
        for (size_t step = 0; step < TIMELINE_BUCKETS; step++)
            lane[step] = letter_of(gpus_of(analysis)->rows.items[i].shares[step]);
        screen_line(screen, "%15s  |%.*s|", gpus_of(analysis)->rows.items[i].label,
                    TIMELINE_BUCKETS, lane);
    }
    screen_line(
        screen, "%17sK kernels   C copies   %s under half of the time   . idle%s", "",
        gpus_of(analysis)->has_collectives ? "N NCCL   k, c, n" : "k, c",
        shown < gpus_of(analysis)->rows.count
            ? analysis_text(analysis, "   (%zu more GPUs)", gpus_of(analysis)->rows.count - shown)
            : "");
}

static void show_gpu_lanes(struct screen *screen, const struct analysis *analysis,
                           const struct table *table)
{
    (void)table;
    screen_gpu_lanes(screen, analysis, screen->limit);
}

static void show_gpus(struct screen *screen, const struct analysis *analysis,
                      const struct table *table)
{
    show_gpu_lanes(screen, analysis, table);
    screen_line(screen, "%s", "");
    screen_whole_table(screen, table);
}

static size_t room_for_lanes(size_t room)
{
    return MIN(room / TIMELINE_BUCKETS + 1, MOST_LANES_OF_PAGE) * TIMELINE_BUCKETS;
}

const struct view gpus_view = {"gpus", "each GPU's time in kernels, in copies and idle",
                               .build = gpus_table, .show = show_gpus};

const struct view gpu_timeline_view = {"gpu-timeline", "each GPU's states over the run",
                                       .build = gpu_timeline_table, .show = show_gpu_lanes,
                                       .page_rows = room_for_lanes};

const struct view gpu_counters_view = {"gpu-counters",
                                       "what NVIDIA's counters read, by marker and kernel",
                                       .build = gpu_counters_table};
