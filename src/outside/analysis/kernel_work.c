/* What NVIDIA's counters say: each kernel's work, and its place under its device's peaks. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "cuda/roofline_metrics.h"

#define DRAWN_SHARE 0.002 /* of the kernels' time */
#define BYTES PRECISION_COUNT

#define FLOPS_OF(letter, precision)                                                       \
    {FLOP_METRIC(letter "add"), precision, 1}, {FLOP_METRIC(letter "mul"), precision, 1}, \
    {                                                                                     \
        FLOP_METRIC(letter "fma"), precision, 2                                           \
    }
static const struct {
    const char *metric;
    int amount, factor;
} terms[] = {FLOPS_OF("h", PRECISION_HALF),
             FLOPS_OF("f", PRECISION_SINGLE),
             FLOPS_OF("d", PRECISION_DOUBLE),
             {BYTES_METRIC, BYTES, 1}};

struct tally {
    double values[LENGTH(terms)], calls[LENGTH(terms)];
};

struct tallies {
    struct map places; /* by kernel and device, or NONE for all */
    LIST(struct tally) list;
};

static void add_to(struct tallies *tallies, int64_t device, size_t term,
                   const struct result_gpu_count *count)
{
    int64_t *place = map_at(&tallies->places, KEY(count->kernel, device));
    if (*place == NONE || !tallies->list.items) {
        *place = (int64_t)tallies->list.count;
        (void)LIST_ADD(tallies->list);
    }
    tallies->list.items[*place].values[term] += count->value;
    tallies->list.items[*place].calls[term] += (double)count->counted_calls;
}

static struct tallies add_up(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct tallies tallies = {0};
    struct map rows = {0};
    LIST_EACH (gpu, result->gpus)
        *map_at(&rows, KEY(gpu->process, gpu->interface, gpu->number)) =
            analysis->gpu_rows[gpu - result->gpus.items];
    LIST_EACH (count, result->gpu_counts) {
        int64_t row = map_get(&rows, KEY(result->threads.items[count->thread].process,
                                         count->interface, count->number));
        for (size_t term = 0;
             row != NONE && count->metric && count->value >= 0 && term < LENGTH(terms); term++) {
            if (count->kernel != NONE && !strcmp(count->metric, terms[term].metric)) {
                add_to(&tallies, analysis->gpus.items[row].id, term, count);
                add_to(&tallies, NONE, term, count);
            }
        }
    }
    map_free(&rows);
    return tallies;
}

static int64_t whole_or_none(double amount)
{
    return amount >= 0 && amount < 0x1p63 ? llround(amount) : NONE;
}

/* Launches that were not counted are taken to be like those that were. */
static void fill(struct operation_row *row, const struct tally *tally)
{
    double amounts[BYTES + 1] = {0}, flops = 0;
    row->is_whole = true;
    for (size_t term = 0; term < LENGTH(terms); term++) {
        amounts[terms[term].amount] += terms[term].factor * tally->values[term] *
                                       share_of((double)row->calls, tally->calls[term]);
        row->is_whole &= tally->calls[term] == (double)row->calls;
    }
    for (int precision = 0; precision < PRECISION_COUNT; precision++) {
        row->precision_flops[precision] = whole_or_none(amounts[precision]);
        flops += amounts[precision];
    }
    row->flops = whole_or_none(flops);
    row->bytes = whole_or_none(amounts[BYTES]);
}

void add_kernel_work(struct analysis *analysis, operation_list *kernels)
{
    struct tallies tallies = add_up(analysis);
    LIST_EACH (row, *kernels) {
        int64_t place =
            map_get(&tallies.places, KEY(row->kernel, row->devices ? NONE : row->device));
        if (place != NONE && tallies.list.items)
            fill(row, &tallies.list.items[place]);
    }
    map_free(&tallies.places);
    free(tallies.list.items);
}

static const struct gpu_row *gpu_of(const struct analysis *analysis, int64_t device)
{
    LIST_EACH (gpu, analysis->gpus)
        if (gpu->id == device)
            return gpu;
    return analysis->gpus.items;
}

static int64_t chart_of(struct analysis *analysis, const struct roofline_row *row,
                        const struct result_gpu *gpu, double peak)
{
    LIST_EACH (chart, analysis->charts)
        if (chart->device && !strcmp(chart->device, gpu->name) &&
            !strcmp(chart->operations, row->operations))
            return chart - analysis->charts.items;
    struct chart *chart = LIST_ADD(analysis->charts);
    *chart = (struct chart){row->operations, gpu->name, .threads = NONE};
    for (int roof = 0; roof < ROOF_COUNT; roof++)
        chart->roofs[roof] = roof == row->peak ? peak : roof == ROOF_DRAM ? gpu->bandwidth : NAN;
    return (int64_t)analysis->charts.count - 1;
}

static void find_roof(struct analysis *analysis, struct roofline_row *row,
                      const struct operation_row *kernel)
{
    const struct result_gpu *gpu = gpu_of(analysis, kernel->device)->stored;
    double peak = row->peak == ROOF_DP_FMA ? gpu->dp_flops : gpu->sp_flops;
    if (isnan(peak) || isnan(gpu->bandwidth))
        return;
    row->roof_per_s = fmin(peak, gpu->bandwidth * row->intensity);
    row->roof = roof_name(row->roof_per_s < peak ? ROOF_DRAM : row->peak);
    row->bound = row->roof_per_s < peak ? "memory" : "compute";
    row->headroom = row->peak_headroom = row->roof_per_s / row->rate;
    if (kernel->share >= DRAWN_SHARE)
        row->chart = chart_of(analysis, row, gpu, peak);
}

static bool lacks_own_time(struct analysis *analysis, const struct operation_row *kernel)
{
    LIST_EACH (row, analysis->result->gpu_operations)
        if (row->kernel == kernel->kernel && row->replays)
            return true;
    return false;
}

void add_kernel_roofline(struct analysis *analysis)
{
    LIST_EACH (kernel, analysis->kernel_totals) {
        if (kernel->flops <= 0 || kernel->bytes == NONE || kernel->time_s <= 0 ||
            lacks_own_time(analysis, kernel))
            continue;
        struct table table = roofline_columns();
        struct roofline_row *row = LIST_ADD(analysis->roofline);
        bool is_double = kernel->precision_flops[PRECISION_DOUBLE] > kernel->flops / 2;
        table_clear_row(&table, row);
        row->name = analysis_text(analysis, "kernel %s", kernel->name);
        row->kind = "kernel";
        row->place = kernel->place;
        row->operations = is_double ? "dp" : "sp";
        row->peak = is_double ? ROOF_DP_FMA : ROOF_SP_FMA;
        row->chart = NONE;
        row->calls = kernel->calls;
        row->is_whole = kernel->is_whole;
        row->time_s = kernel->time_s;
        row->rate = (double)kernel->flops / kernel->time_s;
        row->gflops = row->rate / 1e9;
        row->gbytes = kernel->bytes_per_s / 1e9;
        row->intensity = row->intensities[CACHE_LEVELS - 1] =
            (double)kernel->flops / (double)kernel->bytes;
        find_roof(analysis, row, kernel);
    }
}

struct table gpu_counters_table(struct analysis *analysis)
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
    analysis->gpu_counters.count = 0;
    LIST_EACH (count, result->gpu_counts)
        if (selects_thread(analysis, count->thread) &&
            (analysis->region == NONE || analysis->region == count->region))
            *LIST_ADD(analysis->gpu_counters) = (struct gpu_counter_row){
                count->region == NONE ? NULL : result->regions.items[count->region].name,
                count->kernel == NONE ? NULL : result->kernels.items[count->kernel].name,
                count->metric,
                result->processes.items[result->threads.items[count->thread].process].rank,
                count->number,
                count->calls,
                count->counted_calls,
                seconds(count->time),
                count->value};
    return TABLE_OF(
        "gpu_counters", analysis->gpu_counters, columns,
        "Each value is the sum over the Calls that were counted.",
        "No GPU's counters were read; use `eaves roofline`, or `eaves perfctr -G 0 -W GROUP`.");
}
