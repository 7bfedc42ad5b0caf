/* What ran on the devices, and the host's calls that asked for it. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"

struct gathering {
    operation_list *rows;
    struct map places;
};

static void add(struct gathering *gathering, struct map_key key, struct operation_row part)
{
    int64_t *place = map_at(&gathering->places, key);
    if (*place == NONE || !gathering->rows->items) {
        *place = (int64_t)gathering->rows->count;
        *LIST_ADD(*gathering->rows) = part;
        return;
    }
    struct operation_row *row = &gathering->rows->items[*place];
    row->calls = add_counts(row->calls, part.calls);
    row->bytes = add_counts(row->bytes, part.bytes);
    row->time_s += part.time_s;
    row->devices += part.devices;
    row->device = part.most_s > row->most_s ? part.device : row->device;
    row->most_s = fmax(row->most_s, part.most_s);
}

static int compare_by_time(const void *left, const void *right)
{
    const struct operation_row *a = left, *b = right;
    int by_name = strcmp(a->name, b->name);
    return a->time_s != b->time_s ? COMPARE(b->time_s, a->time_s)
           : by_name              ? by_name
                                  : COMPARE(a->device, b->device);
}

static void finish(struct gathering *gathering)
{
    double total = 0;
    LIST_EACH (row, *gathering->rows)
        total += row->time_s;
    LIST_EACH (row, *gathering->rows) {
        row->share = share_of(row->time_s, total);
        row->mean_s = share_of(row->time_s, (double)row->calls);
        row->bytes_per_s = row->bytes == NONE ? NAN : share_of((double)row->bytes, row->time_s);
    }
    LIST_SORT(*gathering->rows, compare_by_time);
    map_free(&gathering->places);
}

static struct operation_row row_of(const char *name, int64_t context, int64_t calls, int64_t time)
{
    return (struct operation_row){name,
                                  .place = {NULL, NULL, NONE},
                                  .kernel = NONE,
                                  .context = context,
                                  .device = NONE,
                                  .calls = calls,
                                  .bytes = NONE,
                                  .flops = NONE,
                                  .precision_flops = {NONE, NONE, NONE},
                                  .is_whole = NONE,
                                  .time_s = seconds(time)};
}

static const char *function_at(const struct result *result, int64_t context)
{
    return result->functions.items[result->contexts.items[context].function].name;
}

static void add_place(const struct result *result, struct operation_row *row)
{
    int64_t own = editable_context(result, row->context);
    const struct result_context *context = own == NONE ? NULL : &result->contexts.items[own];
    row->call = row->context == NONE ? NULL : function_at(result, row->context);
    if (context)
        row->place = place_at(result, context->function, context->file, context->line);
}

/* From the outermost caller in. */
static const char *path_of(struct analysis *analysis, int64_t context)
{
    id_list frames = {0};
    char *path = NULL;
    for (int64_t at = context; at != NONE; at = analysis->result->contexts.items[at].parent)
        *LIST_ADD(frames) = at;
    for (size_t i = frames.count; i--;) {
        int64_t line = analysis->result->contexts.items[frames.items[i]].line;
        text_append(&path, "%s%s", path ? " > " : "",
                    function_at(analysis->result, frames.items[i]));
        if (line != NONE)
            text_append(&path, ":%ld", line);
    }
    free(frames.items);
    return analysis_keep(analysis, path);
}

static struct operation_row operation_row_of(const struct result *result,
                                             const struct result_gpu_operation *operation)
{
    static const char *const names[OPERATION_KIND_COUNT] = {"[kernel]",       "[copy to device]",
                                                            "[copy to host]", "[copy on device]",
                                                            "[fill]",         "[copy or mapping]"};
    struct operation_row row =
        row_of(operation->kernel == NONE ? names[operation->kind]
                                         : result->kernels.items[operation->kernel].name,
               operation->context, operation->calls, operation->time);
    row.kind = operation->kind;
    row.kernel = operation->kernel;
    row.bytes = operation->bytes;
    return row;
}

static void count_for_device(struct gpu_row *gpu, const struct result_gpu_operation *operation)
{
    int64_t *count = operation->kind == OPERATION_KERNEL ? &gpu->kernels : &gpu->copies;
    *count = add_counts(*count, operation->calls);
    if (operation->kind != OPERATION_KERNEL && operation->kind != OPERATION_FILL)
        gpu->bytes = add_counts(gpu->bytes, MAX(operation->bytes, 0));
}

static void gather_operations(struct analysis *analysis)
{
    struct gathering kernels = {.rows = &analysis->kernels}, copies = {.rows = &analysis->copies},
                     launches = {.rows = &analysis->launches};
    LIST_EACH (operation, analysis->result->gpu_operations) {
        int64_t gpu = analysis->gpu_rows[operation->gpu];
        if (gpu == NONE ||
            (analysis->region != NONE && !is_in_focus(analysis, operation->region_set)))
            continue;
        struct operation_row row = operation_row_of(analysis->result, operation);
        add(&launches, KEY(row.kind, row.kernel, row.context), row);
        row.device = analysis->gpus.items[gpu].id;
        add(row.kind == OPERATION_KERNEL ? &kernels : &copies, KEY(row.kind, row.kernel, gpu), row);
        count_for_device(&analysis->gpus.items[gpu], operation);
    }
    add_kernel_work(analysis, &analysis->kernels);
    finish(&kernels);
    finish(&copies);
    finish(&launches);
    LIST_EACH (row, analysis->launches)
        add_place(analysis->result, row);
}

static void gather_totals(struct analysis *analysis)
{
    struct gathering totals = {.rows = &analysis->kernel_totals};
    LIST_EACH (kernel, analysis->kernels) {
        struct operation_row row = row_of(kernel->name, NONE, kernel->calls, 0);
        row.kernel = kernel->kernel;
        row.device = kernel->device;
        row.devices = 1;
        row.time_s = row.most_s = kernel->time_s;
        add(&totals, KEY(row.kernel), row);
    }
    LIST_EACH (launch, analysis->launches) {
        int64_t place =
            launch->kind == OPERATION_KERNEL ? map_get(&totals.places, KEY(launch->kernel)) : NONE;
        if (place != NONE && totals.rows->items && !totals.rows->items[place].place.function)
            totals.rows->items[place].place = launch->place;
    }
    add_kernel_work(analysis, totals.rows);
    finish(&totals);
    for (size_t i = 0; analysis->gpus.count < 2 && i < totals.rows->count; i++) {
        totals.rows->items[i].most_s = NAN;
        totals.rows->items[i].device = NONE;
    }
}

static void gather_calls(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct gathering paths = {.rows = &(operation_list){0}},
                     places = {.rows = &analysis->gpu_calls};
    LIST_EACH (call, result->gpu_calls)
        if (selects(analysis, call->thread, call->region_set))
            add(&paths, KEY(call->context),
                row_of(function_at(result, call->context), call->context, call->calls, call->time));
    LIST_EACH (row, *paths.rows) {
        add_place(result, row);
        add(&places,
            TEXT_KEY(row->name, (int64_t)row->place.function, (int64_t)row->place.file,
                     row->place.line),
            *row);
    }
    finish(&places);
    free(paths.rows->items);
    map_free(&paths.places);
}

void analyse_operations(struct analysis *analysis)
{
    gather_operations(analysis);
    gather_totals(analysis);
    gather_calls(analysis);
}

#define ROW struct operation_row
#define TIMES                                                                           \
    COLUMN(calls, "Calls", COUNT, MEASURED), COLUMN(time_s, "Time", SECONDS, MEASURED), \
        COLUMN(share, "", SHARE, MEASURED), COLUMN(mean_s, "Each", SECONDS, MEASURED)
#define WORK                                                                        \
    COLUMN(flops, "FLOPs", AMOUNT, COUNTED), COLUMN(bytes, "DRAM", BYTES, COUNTED), \
        COLUMN_AS("counts_complete", is_whole, "", WHOLE, NULL)
#define PLACE(heading)                                          \
    COLUMN_AS("function", place.function, heading, TEXT, NULL), \
        COLUMN_AS("file", place.file, "Source", PATH, NULL),    \
        COLUMN_AS("line", place.line, NULL, ID, NULL)

struct table kernels_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Kernel", NAME, NULL),
        COLUMN(device, "GPU", ID, NULL),
        TIMES,
        WORK,
        COLUMN_AS("dp_flops", precision_flops[PRECISION_DOUBLE], NULL, AMOUNT, COUNTED),
        COLUMN_AS("sp_flops", precision_flops[PRECISION_SINGLE], NULL, AMOUNT, COUNTED),
        COLUMN_AS("hp_flops", precision_flops[PRECISION_HALF], NULL, AMOUNT, COUNTED),
        {0},
    };
    return TABLE_OF("kernels", analysis->kernels, columns, .when_empty = "No kernel was seen.");
}

struct table kernel_totals_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Kernel", NAME, NULL),
        TIMES,
        COLUMN(most_s, "Max", SECONDS, MEASURED),
        COLUMN(device, "On", ID, NULL),
        WORK,
        PLACE(NULL),
        {0},
    };
    return TABLE_OF(
        "kernel_totals", analysis->kernel_totals, columns,
        "Sums over the GPUs; Max is the time On the one with the most. Source is where it is "
        "mostly launched. FLOPs and DRAM traffic need `eaves roofline` and an NVIDIA GPU.");
}

struct table copies_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Copy", NAME, NULL),
        COLUMN(device, "GPU", ID, NULL),
        TIMES,
        COLUMN(bytes, "Bytes", BYTES, MEASURED),
        COLUMN(bytes_per_s, "Bytes/s", NUMBER, MEASURED),
        {0},
    };
    return TABLE_OF("copies", analysis->copies, columns,
                    "Time is the device's, whether or not a kernel ran meanwhile.",
                    "No copy to or from a GPU was seen.");
}

struct table launches_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Kernel or copy", NAME, NULL),
        TIMES,
        COLUMN(bytes, "Bytes", BYTES, MEASURED),
        COLUMN(call, NULL, TEXT, NULL),
        PLACE(NULL),
        COLUMN(path, "Path", TEXT, NULL),
        {0},
    };
    LIST_EACH (row, analysis->launches)
        row->path = row->path ? row->path : path_of(analysis, row->context);
    return TABLE_OF("launches", analysis->launches, columns,
                    "Time is the device's. The gpu-calls view has the host's.", NO_GPU);
}

struct table gpu_calls_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Call", NAME, NULL), TIMES, PLACE("Function"), {0}};
    return TABLE_OF("gpu_calls", analysis->gpu_calls, columns,
                    "Time is the host's, summed over threads; it includes waiting for the device.",
                    "No call of a GPU's runtime was seen.");
}
