/* The columns of a ranking. */
#include "compare/ranking.h"

#define LOSS_COLUMNS                                                    \
    COLUMN_AS("lost_core_hours", hours.lost, "Lost", NUMBER, MODELLED), \
        COLUMN_AS("lost_share", hours.lost_share, "Share", SHARE, MODELLED)
#define HELD_COLUMNS(held_, idle_, unjudged_)                              \
    COLUMN_AS("core_hours", hours.held, held_, NUMBER, MEASURED),          \
        COLUMN_AS("idle_core_hours", hours.idle, idle_, NUMBER, MEASURED), \
        COLUMN_AS("unjudged_core_hours", hours.unjudged, unjudged_, NUMBER, MEASURED)

#define ROW struct group_row
#define GROUP_COLUMNS(heading, cause_)                                                         \
    {                                                                                          \
        COLUMN(name, heading, NAME, NULL), COLUMN(jobs, "Jobs", COUNT, NULL), LOSS_COLUMNS,    \
            HELD_COLUMNS("Held", "Idle", "Unjudged"), COLUMN(cause, cause_, TEXT, NULL),       \
            COLUMN(cause_kind, NULL, TEXT, NULL), COLUMN(cause_jobs, NULL, COUNT, NULL),       \
            COLUMN(costliest_cause, "Costliest", TEXT, NULL), COLUMN(runs, NULL, COUNT, NULL), \
            COLUMN(worst_file, NULL, TEXT, NULL), {0},                                         \
    }
static const struct column group_columns[GROUPING_COUNT][14] = {
    [BY_PROGRAM] = GROUP_COLUMNS("Program", "Commonest cause"),
    [BY_USER] = GROUP_COLUMNS("User", "Commonest cause"),
    [BY_ACCOUNT] = GROUP_COLUMNS("Account", "Commonest cause"),
    [BY_CAUSE] = GROUP_COLUMNS("Cause", NULL),
};
#undef ROW

#define ROW struct ranked_run
static const struct column run_columns[] = {
    COLUMN_AS("program", names[BY_PROGRAM], "Program", NAME, NULL),
    COLUMN_AS("user", names[BY_USER], "User", NAME, NULL),
    COLUMN_AS("account", names[BY_ACCOUNT], NULL, NAME, NULL),
    COLUMN(job_id, NULL, TEXT, NULL),
    COLUMN(started, NULL, TEXT, NULL),
    LOSS_COLUMNS,
    HELD_COLUMNS(NULL, NULL, NULL),
    COLUMN(cores, "Cores", COUNT, NULL),
    COLUMN(elapsed_s, "Elapsed", SECONDS, MEASURED),
    COLUMN(ended_well, NULL, FLAG, NULL),
    COLUMN_AS("cause", names[BY_CAUSE], "Cause", TEXT, NULL),
    COLUMN(cause_kind, NULL, TEXT, NULL),
    COLUMN(file, "File", CODE, NULL),
    {0},
};
#undef ROW

static struct table sentences(const char *name, const text_list *texts)
{
    static const struct column columns[] = {{"text", "", COLUMN_TEXT, .offset = 0}, {0}};
    return TABLE_OF(name, *texts, columns, .legend = NULL);
}

struct table ranking_table(const struct ranking *ranking, int table)
{
    static const char *const names[GROUPING_COUNT] = {"programs", "users", "accounts", "causes"};
    if (table < GROUPING_COUNT)
        return TABLE_OF(names[table], ranking->groups[table], group_columns[table],
                        "Figures are core-hours. Share is the loss over what was held and judged. "
                        "Idle is the part of the loss on allocated cores that were never used.");
    const struct table others[] = {
        [RANKED_RUNS] =
            TABLE_OF("runs", ranking->runs, run_columns,
                     "Lost is in core-hours. `eaves report FILE` has a run's findings."),
        [RANKED_TOTAL] = {"total", group_columns[0], &ranking->total, 1,
                          .row_size = sizeof ranking->total},
        [RANKED_VERDICTS] = sentences("verdicts", &ranking->verdicts),
        [RANKED_WARNINGS] = sentences("warnings", &ranking->warnings),
        [RANKED_LEFT_OUT] = sentences("left_out", &ranking->left_out)};
    return others[table];
}
