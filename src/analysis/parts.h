/* The parts of an analysis, for its own files and for renderers that lay out one table. */
#pragma once

#include "analysis/analysis.h"

/* In the order in which analysis_open calls them. */
void weigh_contexts(struct analysis *analysis);
void analyse_regions(struct analysis *analysis);
void analyse_threads(struct analysis *analysis);
void analyse_processes(struct analysis *analysis);
void analyse_functions(struct analysis *analysis);
void analyse_sites(struct analysis *analysis);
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
struct table mpi_table(struct analysis *analysis);
struct table openmp_table(struct analysis *analysis);
struct table findings_table(struct analysis *analysis);
struct table warnings_table(struct analysis *analysis);

bool selects_process(const struct analysis *analysis, int64_t process);
bool selects_thread(const struct analysis *analysis, int64_t thread);
bool is_in_focus(const struct analysis *analysis, int64_t region_set);
bool selects(const struct analysis *analysis, int64_t thread, int64_t region_set);

/* The region of efficiencies: the selected one, else Global. */
static inline int64_t focus_region(const struct analysis *analysis)
{
    return analysis->region == NONE ? GLOBAL_REGION : analysis->region;
}

/* Text that lives as long as the analysis. */
const char *analysis_keep(struct analysis *analysis, char *owned);
const char *analysis_text(struct analysis *analysis, const char *format, ...) PRINTF_LIKE(2, 3);

void weight_add(struct weight *sum, const struct weight *part);

/* A row that names a function, with no time yet. */
struct hotspot_row function_row(const struct result *result, int64_t function);

/* Fills the row's shares and its sampling error. */
void hotspot_finish(const struct analysis *analysis, struct hotspot_row *row);

struct place place_at(const struct result *result, int64_t function, int64_t file, int64_t line);

/* "main (app.c:12)", or "main". */
const char *place_text(struct analysis *analysis, struct place place);

/* The context itself if it is the program's code, else the nearest caller that is; or NONE. */
int64_t code_context(const struct result *result, int64_t context);

static inline double seconds(int64_t nanoseconds)
{
    return nanoseconds == NONE ? NAN : (double)nanoseconds / 1e9;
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
