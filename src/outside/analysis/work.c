#include "analysis/work.h"

#include <string.h>

void counted_add(struct counted *sum, const struct counted *part)
{
    work_add(&sum->work, &part->work, 1);
    sum->calls = count_add(sum->calls, part->calls, 1);
    sum->is_partial |= part->is_partial;
}

struct counted counted_of(const struct result *result, const struct result_work *row)
{
    bool is_loop = result->contexts.items[row->context].part != NONE;
    return (struct counted){row->work, is_loop ? 0 : row->entries, row->uncounted > 0};
}

bool is_program_work(const struct result *result, const struct result_work *row)
{
    int64_t kind = result->functions.items[result->contexts.items[row->context].function].kind;
    return !function_is_runtime(kind);
}

bool is_covered(const struct analysis *analysis, int64_t thread, int64_t region_set)
{
    const struct result *result = analysis->result;
    return result->processes.items[result->threads.items[thread].process].is_counted &&
           (!result->runs.items->counted_region ||
            id_list_has(&counts_of(analysis)->sets, region_set));
}

bool counts_cover(const struct analysis *analysis, int64_t region)
{
    const char *counted = analysis->result->runs.items->counted_region;
    return !counts_of(analysis)->lacks_ranks &&
           (!counted ||
            (region != NONE && !strcmp(analysis->result->regions.items[region].name, counted)));
}

static void weigh_work(const struct analysis *analysis, struct counts *counts)
{
    const struct result *result = analysis->result;
    if (!result_has_counts(result))
        return;
    counts->sets = result_counted_sets(result);
    LIST_EACH (member, result->region_members)
        *LIST_ADD(counts->members) = *member;
    LIST_SORT(counts->members, list_compare_keys);
    analysis_own(analysis, counts->sets.items);
    analysis_own(analysis, counts->members.items);
    counts->of = analysis_new(analysis, result->contexts.count, sizeof *counts->of);
    LIST_EACH (process, result->processes)
        counts->lacks_ranks |= process->job != NONE && !process->is_counted &&
                               selects_process(analysis, process - result->processes.items);
    LIST_EACH (row, result->work) {
        if (!selects(analysis, row->thread, row->region_set))
            continue;
        struct counted own = counted_of(result, row);
        counted_add(&counts->of[row->context], &own);
        if (is_program_work(result, row))
            counted_add(&counts->all, &own);
    }
}
ANALYSIS_PART(struct counts, counts_of, weigh_work)

struct work_figures work_figures(const struct analysis *analysis, const struct counted *counted,
                                 int64_t region)
{
    const struct work *work = &counted->work;
    struct work_figures figures = {
        .flops = work_flops(work),
        .dp_flops = work_flops_in(work, PRECISION_DOUBLE),
        .sp_flops = work_flops_in(work, PRECISION_SINGLE),
        .hp_flops = work_flops_in(work, PRECISION_HALF),
        .x87_flops = work->of[WORK_X87_FLOPS],
        .int_ops = work->of[WORK_INT_OPS],
        .bytes = work_bytes(work),
        .bytes_loaded = work->of[WORK_BYTES_LOADED],
        .bytes_stored = work->of[WORK_BYTES_STORED],
        .instructions = work->of[WORK_INSTRUCTIONS],
        .loads = work->of[WORK_LOADS],
        .stores = work->of[WORK_STORES],
        .branches = work->of[WORK_BRANCHES],
        .is_whole = analysis->result->runs.items->counts_complete && !counted->is_partial &&
                    counts_cover(analysis, region),
    };
    if (!figures.instructions)
        memset(&figures, 0xff, sizeof figures); /* NONE */
    for (enum width width = 0; figures.instructions != NONE && width < WIDTH_COUNT; width++)
        figures.by_width[width] = work_flops_at(work, width);
    double flops = (double)figures.flops;
    enum width width = work_main_width(work);
    figures.vector_bits = flops > 0 && width != WIDTH_SCALAR ? 64 << width : NONE;
    figures.vector_share =
        share_of(flops - (double)figures.by_width[WIDTH_SCALAR] - (double)figures.x87_flops, flops);
    figures.masked_share = share_of((double)work->of[WORK_MASKED_FLOPS], flops);
    figures.fma_share = share_of((double)work->of[WORK_FUSED_FLOPS], flops);
    double operations = flops > 0 ? flops : (double)figures.int_ops;
    figures.count_error =
        fmax(share_of((double)work->of[WORK_DOUBTED_OPERATIONS], operations),
             share_of((double)work->of[WORK_DOUBTED_BYTES], (double)figures.bytes));
    if (counted->is_partial)
        figures.is_whole = false;
    return figures;
}
