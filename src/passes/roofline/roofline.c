#include "passes/roofline/roofline.h"

#include <string.h>

#include "analysis/hotspots.h"
#include "analysis/loops.h"
#include "analysis/regions.h"
#include "base/text.h"
#include "passes/roofline/efforts.h"
#include "sources/accesses/traffic.h"

#define FEWEST_SAMPLES 3
#define DRAWN_SHARE 0.002 /* of the time */
/* Of the threads' time, for a rate. */
#define LEAST_SAMPLED_SHARE 0.02
/* Code with fewer FLOPs for each integer operation belongs on the integer roofline. */
#define FLOATING_SHARE 0.05
/* Code that does less of its work with vectors, or with FMA, also has the roofs without them. */
#define USING_SHARE 0.25

/* From a vector roof to the scalar one with the same instructions. */
#define TO_SCALAR (ROOF_DP_SCALAR_FMA - ROOF_DP_FMA)
/* A narrower vector has its own roof only if that is clearly lower. */
#define NARROWER 0.75

/* The highest compute roof of its kind; the lower ones follow it in enum roof. */
static enum roof peak_of(const struct work *work)
{
    int64_t flops = work_flops(work);
    if (!flops || (double)flops < FLOATING_SHARE * (double)work->of[WORK_INT_OPS])
        return ROOF_INT_VECTOR;
    int64_t narrow =
        count_add(work_flops_in(work, PRECISION_SINGLE), work_flops_in(work, PRECISION_HALF), 1);
    return narrow > flops / 2 ? ROOF_SP_FMA : ROOF_DP_FMA;
}

/* The highest roof that the instructions which it uses can reach. */
static enum roof ceiling_of(const struct result *result, const struct work *work, enum roof peak,
                            const struct work_figures *figures)
{
    if (peak == ROOF_INT_VECTOR)
        return (double)work->of[WORK_VECTOR_INT_OPS] < USING_SHARE * (double)work->of[WORK_INT_OPS]
                   ? ROOF_INT
                   : ROOF_INT_VECTOR;
    bool fuses = figures->fma_share >= USING_SHARE && isfinite(roof_for(result, peak, 1, 1));
    return peak + (figures->vector_share < USING_SHARE ? TO_SCALAR : 0) + !fuses;
}

/* Narrow vectors issue no faster than scalars do. Returns the width that limits it, or 0. */
static int narrow_ceiling(const struct result *result, const struct work *work, enum roof ceiling,
                          const struct roofline_row *row, double *height)
{
    enum width width = WIDTH_512;
    while (width && (double)work_flops_at(work, width) < USING_SHARE * (double)work_flops(work))
        width--;
    if (row->peak == ROOF_INT_VECTOR || ceiling > row->peak + 1 || !width || width == WIDTH_512)
        return 0;
    int bits = 64 << width, lanes = bits / (row->peak == ROOF_SP_FMA ? 32 : 64);
    double own = lanes * roof_for(result, ceiling + TO_SCALAR, row->threads, row->nodes);
    if (!(own < NARROWER * *height))
        return 0;
    *height = own;
    return bits;
}

/* The lowest roof above it, else the highest that applies. Accesses to a fixed place in the stack
 * frame or the program stay in the first cache, and so do not count against the other levels. A
 * level whose traffic was simulated always applies. */
static void find_roof(const struct analysis *analysis, const struct work *work, enum roof ceiling,
                      double rate, struct roofline_row *row)
{
    const struct result *result = analysis->result;
    double operations = rate * row->time_s, bytes = (double)work_bytes(work);
    double far_bytes = bytes - (double)work->of[WORK_LOCAL_BYTES];
    double height = roof_for(result, ceiling, row->threads, row->nodes);
    int bits = narrow_ceiling(result, work, ceiling, row, &height);
    struct traffic_figures traffic = traffic_figures(work);
    enum roof found = ceiling;
    for (enum roof level = ROOF_L1; level <= ROOF_DRAM; level++) {
        double known = level == ROOF_L1 ? bytes : traffic.bytes[level - ROOF_L2];
        double own = roof_for(result, level, row->threads, row->nodes) * operations /
                     (isnan(known) ? far_bytes : known);
        if (level > ROOF_L1)
            row->intensities[level - ROOF_L2] = share_of(operations, known);
        if (own < height && (own >= rate || !isnan(known))) {
            height = own;
            found = level;
        }
    }
    if (isnan(height))
        return;
    /* Where caches were simulated, a guess from L1's bytes would pass for their figure. */
    if (found > ROOF_L1 && result->traces.count && isnan(traffic.bytes[found - ROOF_L2])) {
        row->roof = "unknown";
        return;
    }
    row->roof = bits && found == ceiling ? analysis_text(analysis, "%s_%d", roof_name(found), bits)
                                         : roof_name(found);
    row->bound = found < ROOF_L1 ? "compute" : "memory";
    row->roof_per_s = height;
    row->headroom = height / rate;
}

static void add_errors(const struct result *result, const struct work_figures *figures,
                       struct roofline_row *row)
{
    if (result->runs.items->kind != RUN_CORRECTED) {
        row->counting_error = NAN;
        return;
    }
    row->times_perturbed = is_perturbing(row->counting_error);
    /* A time that is shorter by a half is a rate that is higher by all of it. */
    row->counting_error =
        1 / fmax(1 - row->counting_error, 0.1) - 1 + fmax(figures->count_error, 0);
    row->rate_error = fmax(row->rate_error, 0) + row->counting_error;
}

static void add_row(const struct analysis *analysis, struct roofline *roofline,
                    struct efforts *efforts, enum subject subject, int64_t id,
                    const struct counted *counted, struct roofline_row row)
{
    static const char *const kinds[] = {"loop", "function", "region"};
    const struct result *result = analysis->result;
    const struct work *work = &counted->work;
    struct work_figures figures = work_figures(analysis, counted, NONE);
    struct crew crew = efforts_crew(result, efforts, subject, id);
    if (!crew.threads || (figures.flops <= 0 && figures.int_ops <= 0) ||
        (subject != SUBJECT_REGION && crew.sampled_share < LEAST_SAMPLED_SHARE))
        return;
    row.threads = crew.threads;
    row.nodes = crew.nodes;
    if (subject != SUBJECT_REGION) {
        row.cpu_s /= crew.sampled_share;
        row.time_s = row.cpu_s / (double)row.threads;
    }
    add_errors(result, &figures, &row);
    row.kind = kinds[subject];
    row.peak = peak_of(work);
    row.operations = row.peak == ROOF_INT_VECTOR ? "int" : row.peak == ROOF_SP_FMA ? "sp" : "dp";
    row.gflops = (double)figures.flops / row.time_s / 1e9;
    row.gintops = (double)figures.int_ops / row.time_s / 1e9;
    row.gbytes = (double)figures.bytes / row.time_s / 1e9;
    row.rate = 1e9 * (row.peak == ROOF_INT_VECTOR ? row.gintops : row.gflops);
    row.intensity = share_of(row.rate, 1e9 * row.gbytes);
    row.is_whole = result->runs.items->counts_complete && !counted->is_partial;
    row.roof_per_s = row.headroom = NAN;
    find_roof(analysis, work, ceiling_of(result, work, row.peak, &figures), row.rate, &row);
    double peak = fmax(roof_for(result, row.peak, row.threads, row.nodes),
                       roof_for(result, row.peak + 1, row.threads, row.nodes));
    row.peak_headroom =
        fmin(peak, roof_for(result, ROOF_L1, row.threads, row.nodes) * row.intensity) / row.rate;
    *LIST_ADD(roofline->rows) = row;
}

static struct roofline_row sampled_row(const struct analysis *analysis, const char *name,
                                       struct place place, const struct weight *self, int64_t calls)
{
    return (struct roofline_row){
        .name = name,
        .place = place,
        .hottest = {NULL, NULL, NONE},
        .time_s = self->covered,
        .cpu_s = self->covered,
        .samples = self->covered_samples,
        .rate_error = 1.96 / sqrt(even_samples(analysis, self->covered_samples, self->covered)),
        .counting_error = self->doubt / self->covered,
        .calls = calls};
}

static void add_functions(const struct analysis *analysis, struct roofline *roofline,
                          struct efforts *efforts)
{
    struct map hottest = {0};
    for (size_t i = lines_of(analysis)->count; i--;)
        *map_at(&hottest, KEY(lines_of(analysis)->items[i].function)) = (int64_t)i;
    LIST_EACH (function, *functions_of(analysis)) {
        if (function->self.covered_samples < FEWEST_SAMPLES)
            continue;
        struct roofline_row row = sampled_row(analysis, function->place.function, function->place,
                                              &function->self, function->calls);
        const struct hotspot_row *line =
            &lines_of(analysis)->items[map_get(&hottest, KEY(function->function))];
        row.hottest = line->place;
        row.hottest_text = line->source;
        add_row(analysis, roofline, efforts, SUBJECT_FUNCTION, function->function,
                &function->counted, row);
    }
    map_free(&hottest);
}

static void add_regions(const struct analysis *analysis, struct roofline *roofline,
                        struct efforts *efforts)
{
    const char *only = analysis->result->runs.items->counted_region;
    LIST_EACH (region, *regions_of(analysis)) {
        if (!(region->elapsed_s > 0) || (region->times_perturbed && isnan(region->time_error)) ||
            (only && strcmp(only, region->name) != 0))
            continue;
        struct place nowhere = {NULL, NULL, NONE};
        add_row(analysis, roofline, efforts, SUBJECT_REGION, region->id, &region->counted,
                (struct roofline_row){.name = analysis_text(analysis, "region %s", region->name),
                                      .region = region->name,
                                      .place = nowhere,
                                      .hottest = nowhere,
                                      .time_s = region->elapsed_s,
                                      .cpu_s = NAN,
                                      .samples = NONE,
                                      .rate_error = NAN,
                                      .counting_error = region->time_error,
                                      .calls = region->calls});
    }
}

static int compare_by_time(const void *left, const void *right)
{
    const struct roofline_row *a = left, *b = right;
    if (!a->region != !b->region)
        return a->region ? 1 : -1;
    double time_a = a->time_s * (double)a->threads, time_b = b->time_s * (double)b->threads;
    return time_a != time_b ? COMPARE(time_b, time_a) : strcmp(b->kind, a->kind);
}

/* Rows share a chart if they have the same roofs. */
static void assign_charts(const struct analysis *analysis, struct roofline *roofline, size_t first)
{
    struct map charts = {0};
    for (size_t i = first; i < roofline->rows.count; i++) {
        struct roofline_row *row = &roofline->rows.items[i];
        row->chart = NONE;
        if (!row->roof || row->cpu_s < DRAWN_SHARE * weights_of(analysis)->total.covered)
            continue;
        int64_t *known = map_at(&charts, KEY(row->peak, row->threads, row->nodes));
        row->chart = *known = *known == NONE ? (int64_t)roofline->charts.count : *known;
        if (row->chart < (int64_t)roofline->charts.count)
            continue;
        struct chart *chart = LIST_ADD(roofline->charts);
        *chart = (struct chart){.operations = row->operations, .threads = row->threads};
        int count = row->peak == ROOF_INT_VECTOR ? 2 : ROOF_SP_FMA - ROOF_DP_FMA;
        for (int roof = 0; roof < ROOF_COUNT; roof++)
            chart->roofs[roof] = roof >= ROOF_L1 || (roof >= row->peak && roof < row->peak + count)
                                     ? roof_for(analysis->result, roof, row->threads, row->nodes)
                                     : NAN;
    }
    map_free(&charts);
}

static void draw_up(const struct analysis *analysis, struct roofline *roofline)
{
    if (!result_has_rates(analysis->result))
        return;
    struct efforts efforts = efforts_find(analysis);
    add_kernels(analysis, roofline);
    size_t kernels = roofline->rows.count;
    LIST_EACH (loop, loops_of(analysis)->rows)
        if (loop->self.covered_samples >= FEWEST_SAMPLES)
            add_row(analysis, roofline, &efforts, SUBJECT_LOOP, loop->id, &loop->counted,
                    sampled_row(analysis, loop->name, loop->place, &loop->self, loop->entries));
    add_functions(analysis, roofline, &efforts);
    if (!analysis->result->runs.items->work_differs)
        add_regions(analysis, roofline, &efforts);
    if (roofline->rows.count > kernels)
        list_sort(roofline->rows.items + kernels, roofline->rows.count - kernels,
                  sizeof(struct roofline_row), compare_by_time);
    assign_charts(analysis, roofline, kernels);
    for (size_t i = 0; i < MIN(roofline->rows.count, 26); i++)
        roofline->rows.items[i].label = analysis_text(analysis, "%c", (int)('A' + i));
    efforts_free(&efforts);
    analysis_own(analysis, roofline->rows.items);
    analysis_own(analysis, roofline->charts.items);
}
ANALYSIS_PART(struct roofline, roofline_of, draw_up)
