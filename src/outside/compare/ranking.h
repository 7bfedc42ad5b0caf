/* Unrelated jobs, by the core-hours that they lose. docs/comparing.md has the rules. It starts
 * zeroed, borrows its survey, and is not thread-safe. */
#pragma once

#include "compare/survey.h"

enum grouping { BY_PROGRAM, BY_USER, BY_ACCOUNT, BY_CAUSE, GROUPING_COUNT };

/* In core-hours. */
struct hours {
    double held, unjudged;
    double lost, lost_share, idle; /* NAN where nothing was judged; the share is of the rest */
};

struct ranked_run {
    const char *names[GROUPING_COUNT];
    const char *file, *job_id, *started, *cause_kind;
    int64_t job; /* the same number in all runs of one job */
    int64_t cores, ended_well;
    double elapsed_s;
    struct hours hours;
};

/* The jobs of one name. */
struct group_row {
    const char *name, *worst_file;
    const char *cause, *cause_kind; /* of the most jobs */
    const char *costliest_cause;    /* of the most core-hours, if that is another */
    int64_t jobs, runs, cause_jobs;
    struct hours hours;
};
typedef LIST(struct group_row) group_list;

struct ranking {
    const char *only[GROUPING_COUNT]; /* keeps the jobs of those names; NULL for all */

    /* The largest loss first. */
    LIST(struct ranked_run) runs;
    group_list groups[GROUPING_COUNT];
    struct group_row total;
    text_list verdicts, warnings; /* the latter are about the folder as a whole */
    text_list left_out;           /* a sentence for each file that could not be read */
    text_list texts;
};

/* Fails if no job is left. Free the ranking either way. */
bool ranking_analyse(struct ranking *ranking, const struct survey *survey, struct error *error);
void ranking_free(struct ranking *ranking);

/* The first are those of each grouping. */
enum {
    RANKED_RUNS = GROUPING_COUNT,
    RANKED_TOTAL,
    RANKED_VERDICTS,
    RANKED_WARNINGS,
    RANKED_LEFT_OUT,
    RANKED_TABLE_COUNT
};
struct table ranking_table(const struct ranking *ranking, int table);
