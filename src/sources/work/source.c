/* Work: the operations and bytes that the code cache counted. */
#include <string.h>

#include "analysis/conclusions.h"
#include "analysis/hotspots.h"
#include "sources/work/work.h"

static int compare_by_instructions(const void *left, const void *right)
{
    const struct hotspot_row *a = left, *b = right;
    return a->work.instructions != b->work.instructions
               ? COMPARE(b->work.instructions, a->work.instructions)
               : strcmp(a->place.function, b->place.function);
}

static struct table counts_table(const struct analysis *analysis)
{
#define ROW struct hotspot_row
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN(module, NULL, PATH, NULL),
        COLUMN(calls, "Calls", AMOUNT, COUNTED),
        MAIN_WORK_COLUMNS("FLOPs", "Int ops", "Bytes"),
        OTHER_WORK_COLUMNS("Instr.", "Vector", "Bits", "Masked"),
        COUNT_ERROR_COLUMN,
        {0},
    };
#undef ROW
    struct hotspot_rows rows = {0};
    LIST_EACH (row, *functions_of(analysis))
        if (row->work.instructions != NONE)
            *LIST_ADD(rows) = *row;
    LIST_SORT(rows, compare_by_instructions);
    return OWNED_TABLE(
        analysis, "counts", rows, columns,
        "What each function itself executed. Vector and Masked are shares of its FLOPs, "
        "and Bits is their usual width. [MPI library] and [OpenMP library] include "
        "spinning, and are in no total.",
        "Nothing was counted; use `eaves run --count`, or `eaves roofline`.");
}

static const struct view counts_view = {"counts", "each function's calls, operations and bytes",
                                        .build = counts_table, .left_out_of = JSON | PAGE};

static void warn_of_counting(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct result_run *run = analysis->result->runs.items;
    if (run->kind == RUN_COUNTED)
        add_warning(conclusions, PERTURBED_CODE, PERTURBED " `eaves roofline` corrects them.");
    if (counts_of(analysis)->lacks_ranks)
        add_warning(
            conclusions, "some_ranks_counted",
            "Only some ranks were counted, so counts are partial; --rank N shows one whole.");
    else if (counts_of(analysis)->of && !counts_cover(analysis, analysis->region))
        add_warning(conclusions, "one_region_counted",
                    analysis_text(analysis,
                                  "Only region \"%.80s\" was counted, so other counts are partial.",
                                  run->counted_region));
}

const struct source work_source = {
    .losses = LOSSES(
        LOSS_KIND(ESCAPE_INSTRUCTION,
                  "The counts are incomplete: a thread ran natively for a while, because it met an "
                  "instruction that eaves does not know or code that it cannot read."),
        LOSS_KIND(ESCAPE_GS, "The counts are incomplete: a thread uses the GS register, which "
                             "counting needs, and ran natively from there on."),
        LOSS_KIND(ESCAPE_ROOM,
                  "The counts are incomplete: there was no room for more translated code, so "
                  "threads ran natively. Raise `ulimit -v`, or use --count-region."),
        LOSS_KIND(ESCAPE_THREAD, "The counts are incomplete: the program started a thread without "
                                 "pthread_create, and that thread ran natively.")),
    .merge_size = sizeof(struct work_merge),
    .fold = fold_counts,
    .review = review_counts,
    .warn = warn_of_counting,
    .views = VIEWS(&counts_view),
};
