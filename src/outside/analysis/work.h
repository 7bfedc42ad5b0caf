/* Counted work: of each context, and as the figures that the core's rows have. */
#pragma once

#include "analysis/analysis.h"

/* What rows of work add up to. */
struct counted {
    struct work work;
    int64_t calls;
    bool is_partial; /* some of it ran without being counted */
};

struct work_figures {
    int64_t flops, dp_flops, sp_flops, hp_flops, x87_flops, by_width[WIDTH_COUNT], vector_bits;
    int64_t int_ops, bytes, bytes_loaded, bytes_stored, instructions, loads, stores, branches;
    int64_t is_whole;
    double vector_share, masked_share, fma_share;
    double count_error; /* from sampled masks, as a share */
};

struct counts {
    struct counted *of; /* each context itself, in the selection; NULL if the run was not counted */
    struct counted all;
    id_list sets;                              /* those with the counted region */
    bool lacks_ranks;                          /* some of the selected ones were not counted */
    LIST(struct result_region_member) members; /* sorted by set */
};
const struct counts *counts_of(const struct analysis *analysis);

/* Whether all of a region was to be counted, or with NONE all of the run. */
bool counts_cover(const struct analysis *analysis, int64_t region);

struct counted counted_of(const struct result *result, const struct result_work *row);
void counted_add(struct counted *sum, const struct counted *part);
/* Not that of an MPI or OpenMP library. */
bool is_program_work(const struct result *result, const struct result_work *row);
/* Whether that time's work was to be counted. */
bool is_covered(const struct analysis *analysis, int64_t thread, int64_t region_set);
/* Of work in that region. They are absent if no instruction was counted. */
struct work_figures work_figures(const struct analysis *analysis, const struct counted *counted,
                                 int64_t region);

/* For rows with a struct work_figures named `work`. The arguments are headings, or NULL. */
#define WORK_COLUMN(member, heading, type) COLUMN_AS(#member, work.member, heading, type, COUNTED)
#define WHOLE_COLUMN COLUMN_AS("counts_complete", work.is_whole, "", WHOLE, NULL)
#define COUNT_ERROR_COLUMN COLUMN_AS("count_error", work.count_error, NULL, SHARE, MODELLED)
#define MAIN_WORK_COLUMNS(of_flops, of_int_ops, of_bytes)                           \
    WORK_COLUMN(flops, of_flops, AMOUNT), WORK_COLUMN(int_ops, of_int_ops, AMOUNT), \
        WORK_COLUMN(bytes, of_bytes, AMOUNT)
#define OTHER_WORK_COLUMNS(of_instructions, of_vectors, of_bits, of_masks)                   \
    WORK_COLUMN(instructions, of_instructions, AMOUNT),                                      \
        WORK_COLUMN(vector_share, of_vectors, SHARE), WORK_COLUMN(vector_bits, of_bits, ID), \
        WORK_COLUMN(masked_share, of_masks, SHARE), WORK_COLUMN(fma_share, NULL, SHARE),     \
        WORK_COLUMN(dp_flops, NULL, AMOUNT), WORK_COLUMN(sp_flops, NULL, AMOUNT),            \
        WORK_COLUMN(hp_flops, NULL, AMOUNT), WORK_COLUMN(x87_flops, NULL, AMOUNT),           \
        COLUMN_AS("scalar_flops", work.by_width[WIDTH_SCALAR], NULL, AMOUNT, COUNTED),       \
        COLUMN_AS("flops_128", work.by_width[WIDTH_128], NULL, AMOUNT, COUNTED),             \
        COLUMN_AS("flops_256", work.by_width[WIDTH_256], NULL, AMOUNT, COUNTED),             \
        COLUMN_AS("flops_512", work.by_width[WIDTH_512], NULL, AMOUNT, COUNTED),             \
        WORK_COLUMN(bytes_loaded, NULL, AMOUNT), WORK_COLUMN(bytes_stored, NULL, AMOUNT),    \
        WORK_COLUMN(loads, NULL, AMOUNT), WORK_COLUMN(stores, NULL, AMOUNT),                 \
        WORK_COLUMN(branches, NULL, AMOUNT), WHOLE_COLUMN
#define PERTURBED_CODE "perturbed"
#define PERTURBED \
    "Counting slowed this run, so its times are perturbed and its rates are lower bounds."
#define NO_RATES_OF_DIFFERENT_WORK \
    "The two runs did different work, so there are no rates; see the warnings view."
