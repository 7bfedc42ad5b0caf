/* The parts of an analysis, for its own files and for renderers that lay out one table. */
#pragma once

#include "analysis/analysis.h"

/* In the order in which analysis_open calls them. */
void weigh_work(struct analysis *analysis);
void weigh_contexts(struct analysis *analysis);
void analyse_machine(struct analysis *analysis);
void analyse_regions(struct analysis *analysis);
void analyse_threads(struct analysis *analysis);
void analyse_processes(struct analysis *analysis);
void analyse_functions(struct analysis *analysis);
void analyse_events(struct analysis *analysis);
void analyse_sites(struct analysis *analysis);
void analyse_gpus(struct analysis *analysis);
void analyse_operations(struct analysis *analysis);
void analyse_run(struct analysis *analysis);
void analyse_findings(struct analysis *analysis);

struct table regions_table(struct analysis *analysis);
struct table region_list_table(struct analysis *analysis); /* all but the first, in brief */
struct table functions_table(struct analysis *analysis);
struct table utilisation_table(struct analysis *analysis);
struct table modules_table(struct analysis *analysis);
struct table lines_table(struct analysis *analysis);
struct table top_down_table(struct analysis *analysis);
struct table bottom_up_table(struct analysis *analysis);
struct table threads_table(struct analysis *analysis);
struct table timeline_table(struct analysis *analysis);
struct table ranks_table(struct analysis *analysis);
struct table endings_table(struct analysis *analysis);
struct table mpi_table(struct analysis *analysis);
struct table openmp_table(struct analysis *analysis);
struct table findings_table(struct analysis *analysis);
struct table warnings_table(struct analysis *analysis);
struct table loops_table(struct analysis *analysis);
struct table loop_parts_table(struct analysis *analysis);
struct table loop_listing_table(struct analysis *analysis); /* each loop above its parts */
struct table counts_table(struct analysis *analysis);
struct table roofline_table(struct analysis *analysis);
struct table roofline_columns(void); /* with no rows */
struct table source_table(struct analysis *analysis);
struct table counters_table(struct analysis *analysis);
struct table events_table(struct analysis *analysis);
struct table quality_table(struct analysis *analysis);
struct table tags_table(struct analysis *analysis);
struct table advice_table(struct analysis *analysis);
struct table dependences_table(struct analysis *analysis);
struct table accesses_table(struct analysis *analysis);
struct table cache_table(struct analysis *analysis);
struct table offload_table(struct analysis *analysis);
struct table build_table(struct analysis *analysis);
struct table gpus_table(struct analysis *analysis);
struct table kernels_table(struct analysis *analysis);
struct table kernel_totals_table(struct analysis *analysis); /* over all devices */
struct table copies_table(struct analysis *analysis);
struct table launches_table(struct analysis *analysis);
struct table gpu_calls_table(struct analysis *analysis);
struct table gpu_timeline_table(struct analysis *analysis);
struct table gpu_counters_table(struct analysis *analysis);

/* How the run went, and then those words. */
const char *verdict_with(struct analysis *analysis, const char *ending);

/* "a=1 b=2", or NULL. */
const char *tags_text(struct analysis *analysis);

bool selects_process(const struct analysis *analysis, int64_t process);
bool selects_thread(const struct analysis *analysis, int64_t thread);
bool is_in_focus(const struct analysis *analysis, int64_t region_set);
bool selects(const struct analysis *analysis, int64_t thread, int64_t region_set);

/* The region of efficiencies: the selected one, else Global. */
static inline int64_t focus_region(const struct analysis *analysis)
{
    return analysis->region == NONE ? GLOBAL_REGION : analysis->region;
}

/* Text, or zeroed memory, that lives as long as the analysis. */
const char *analysis_keep(struct analysis *analysis, char *owned);
void *analysis_new(struct analysis *analysis, size_t count, size_t size);
const char *analysis_text(struct analysis *analysis, const char *format, ...) PRINTF_LIKE(2, 3);
const char *duration_text(struct analysis *analysis, double time);
const char *number_text(struct analysis *analysis, double value);
const char *bytes_text(struct analysis *analysis, double bytes);

void weight_add(struct weight *sum, const struct weight *part);

/* A row that names a function, with no time yet. */
struct hotspot_row function_row(const struct result *result, int64_t function);

/* Of the CPU time; NAN without samples. */
double sampling_error_of(const struct analysis *analysis, const struct weight *part);

/* Fills the row's shares and its sampling error. */
void hotspot_finish(const struct analysis *analysis, struct hotspot_row *row);

struct place place_at(const struct result *result, int64_t function, int64_t file, int64_t line);

/* "main (app.c:12)", or "main". */
const char *place_text(struct analysis *analysis, struct place place);

/* The context itself if it is the program's code, else the nearest caller that is; or NONE. */
int64_t code_context(const struct result *result, int64_t context);

/* Whether a function is in libc, a language's runtime or the like. */
bool is_system_library(const struct result *result, int64_t function);

/* Nobody will edit memcpy: the place to act is where the program calls it. NONE if no code. */
int64_t editable_context(const struct result *result, int64_t leaf);

/* Whether a thread's time is in the efficiencies. */
bool is_counted_thread(const struct result *result, int64_t thread);

double region_lost_time(const struct region_row *row);

struct timeline_row timeline_row_of(const struct result *result,
                                    const struct result_bucket *bucket);

const char *date_of(struct analysis *analysis, int64_t nanoseconds);

/* A parent comes before its children. */
struct branch {
    int64_t parent;
    double weight;
};
/* Each one's place when a tree is printed, the heavier child first. The caller frees. */
int64_t *tree_order(const struct branch *branches, size_t count);

/* How its values were got; NULL if it has none. */
const char *source_of_event(const struct result_event *event, const char *if_measured);
/* Why an event has no value. */
const char *doubt_text(enum doubt doubt);

/* Where each thread stands in TAU's numbering; `thread` is NONE for one that has no figures. */
struct thread_place {
    int64_t node, context, thread;
    const char *scope;
};
struct thread_place *place_threads(struct analysis *analysis, bool by_samples);

/* What TAU's files add to a timer's name, if the query is for them; and a path's name. */
const char *timer_suffix(struct analysis *analysis, const struct result_timer *timer);
const char *path_name(struct analysis *analysis, int64_t path);

/* For a run without timers: the threads' lives, MPI calls, regions and samples, as timers' rows. */
void add_sampled_timers(struct analysis *analysis, const struct thread_place *places);

/* A row of that thread with no figures yet, for the metric TIME. Valid until the next. */
struct timer_row *add_timer_row(struct analysis *analysis, const struct thread_place *places,
                                int64_t thread, const char *name, const char *groups);

/* Once, when a table needs them. */
void analyse_loops(struct analysis *analysis);
void analyse_advice(struct analysis *analysis);
/* Fills in what tracing tells of the loops. */
void describe_traces(struct analysis *analysis);
/* The innermost loop, or NONE. */
int64_t loop_of_context(const struct result *result, int64_t context);
const char *loop_name(struct analysis *analysis, int64_t loop);

/* Fills in the work of a list of kernels. */
void add_kernel_work(struct analysis *analysis, operation_list *kernels);
/* Adds the kernels that were counted to the roofline. */
void add_kernel_roofline(struct analysis *analysis);

const char *roof_name(enum roof roof);
/* Operations or bytes each second; NAN if it was not measured. */
double roof_for(const struct result *result, enum roof roof, int64_t threads, int64_t nodes);

struct counted counted_of(const struct result *result, const struct result_work *row);
void counted_add(struct counted *sum, const struct counted *part);
/* Not that of an MPI or OpenMP library. */
bool is_program_work(const struct result *result, const struct result_work *row);
/* Whether that time's work was to be counted. */
bool is_covered(const struct analysis *analysis, int64_t thread, int64_t region_set);
/* Of work in that region. They are absent if no instruction was counted. */
struct work_figures work_figures(const struct analysis *analysis, const struct counted *counted,
                                 int64_t region);

/* NAN where too little was simulated. */
struct traffic_figures traffic_figures(const struct work *work);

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
/* For rows with a struct place named `place`. */
#define PLACE_COLUMNS                                        \
    COLUMN_AS("function", place.function, NULL, TEXT, NULL), \
        COLUMN_AS("file", place.file, NULL, PATH, NULL),     \
        COLUMN_AS("line", place.line, NULL, ID, NULL)
/* For rows with a struct pop_efficiency named `efficiency`. */
#define DEVICE_EFFICIENCY_COLUMNS                                                 \
    COLUMN(efficiency.gpu_parallel, "Device efficiency", RATIO, MEASURED),        \
        COLUMN(efficiency.gpu_load_balance, "  Load balance", RATIO, MEASURED),   \
        COLUMN(efficiency.gpu_communication, "  Communication", RATIO, MEASURED), \
        COLUMN(efficiency.gpu_orchestration, "  Orchestration", RATIO, MEASURED)
#define PERTURBED \
    "Counting slowed this run, so its times are perturbed and its rates are lower bounds."
#define NO_RATES_OF_DIFFERENT_WORK \
    "The two runs did different work, so there are no rates; see the warnings view."
#define NO_GPU "No work on a GPU was seen."
#define NOT_ANALYSED "No loop was analysed; use `eaves advise`."
#define NO_EVENTS \
    "No events were measured; use `eaves run -g GROUP`. `eaves perfctr -a` lists the groups."
#define NOT_COUNTED "Nothing was counted; use `eaves run --count`, or `eaves roofline`."

/* Whether times with that error, as a share, count as perturbed. NAN stands for an unknown one. */
static inline bool is_perturbing(double error)
{
    return !(error <= 0.1);
}

static inline double seconds(int64_t nanoseconds)
{
    return nanoseconds == NONE ? NAN : (double)nanoseconds / 1e9;
}

static inline double length_of(const struct result_thread_time *time)
{
    double length = 0;
    for (int state = 0; state < STORED_STATE_COUNT; state++)
        length += seconds(time->time[state]);
    return length;
}

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Counts come from a file, and must not overflow. */
static inline int64_t add_counts(int64_t a, int64_t b)
{
    return a == NONE || b == NONE || a > INT64_MAX - b ? NONE : a + b;
}
