/* How often each block ran, times what the block does. */

#include <math.h>

#include "base/text.h"
#include "merge/fold.h"
#include "segment/totals.h"
#include "sources/work/work.h"

/* What MPI, OpenMP and GPU runtimes execute depends on how long they wait, so it is kept apart. */
static int64_t context_apart(struct fold *fold, const struct segment_count *record)
{
    const struct segment_module *module =
        segment_reader_get(fold->reader, BLOCK_MODULE, record->code.module);
    if (state_is_mpi(record->state))
        return catalogue_label(fold->catalogue, NONE, FUNCTION_MPI, "[MPI library]");
    if (state_is_gpu(record->state) || (module && module->role == MODULE_GPU))
        return catalogue_label(fold->catalogue, NONE, FUNCTION_GPU, "[GPU library]");
    if (!state_is_useful(record->state) || (module && module->role == MODULE_OPENMP))
        return catalogue_label(fold->catalogue, NONE, FUNCTION_OPENMP, "[OpenMP library]");
    return NONE;
}

/* Traced code's cost is measured, and so needs no estimate. */
static void add_costs(struct work *sum, const struct work *unit, const struct segment_count *record)
{
    struct work costs = {0};
    int64_t doubt = (int64_t)(1.96 * LANES_OF_A_DOUBT * sqrt((double)record->variance));
    int64_t flops = work_flops(unit);
    costs.of[WORK_INSERTED] = record->is_traced ? 0 : record->inserted;
    costs.of[WORK_DOUBTED_OPERATIONS] = count_add(0, flops ? flops : unit->of[WORK_INT_OPS], doubt);
    costs.of[WORK_DOUBTED_BYTES] = count_add(0, work_bytes(unit), doubt);
    work_add(sum, &costs, 1);
}

static void add_record(struct fold *fold, struct blocks *blocks, const struct segment_count *record)
{
    struct counted_block block = {
        .location = fold_location(fold, &record->code),
        .bytes = fold->reader->image + record->bytes,
        .length = record->length,
        .is_amount = record->is_amount,
        .context = context_apart(fold, record),
    };
    struct result_work key = {.thread = fold_thread_id(fold, record->thread),
                              .region_set = fold_region_set(fold, record->sets)};
    struct term_range terms = block_terms(blocks, &block);
    for (const struct term *term = terms.first; term < terms.end; term++) {
        key.context = term->context;
        struct result_work *row = fold_work(fold, key);
        int64_t times[] = {[WHEN_RUN] = record->count,
                           [WHEN_TAKEN] = record->taken,
                           [WHEN_NOT_TAKEN] = record->count - record->taken};
        work_add(&row->work, &term->work, times[term->trigger]);
        row->entries = count_add(row->entries, term->entries, times[term->trigger]);
        row->trips = count_add(row->trips, term->trips, times[term->trigger]);
        if (term == terms.first)
            add_costs(&row->work, &term->work, record);
        if (record->is_traced)
            row->work.of[WORK_TRACED] = count_add(row->work.of[WORK_TRACED],
                                                  term->work.of[WORK_INSTRUCTIONS], record->count);
    }
}

static void note_plan(struct result_run *run, struct count_census *census,
                      const struct count_plan *plan)
{
    census->asked += !!plan->is_asked;
    census->chosen += !!plan->is_chosen;
    census->counted += !!plan->is_counted;
    census->with_totals += !!plan->keeps_totals;
    if (plan->region[0] && !run->counted_region)
        run->counted_region = text_valid(plan->region);
}

void fold_counts(struct fold *fold, void *own)
{
    struct work_merge *merge = own;
    if (fold->wants_only_times)
        return;
    merge->blocks.catalogue = fold->catalogue;
    note_plan(fold->result->runs.items, &merge->census, &fold->reader->header->count_plan);
    for (size_t i = 0; i < fold_count(fold, BLOCK_COUNTS); i++) {
        const struct segment_count *record = fold_record(fold, BLOCK_COUNTS, i);
        if (record->count && (size_t)record->bytes + record->length <= fold->reader->size &&
            segment_reader_get(fold->reader, BLOCK_THREAD, record->thread))
            add_record(fold, &merge->blocks, record);
    }
}
