/* The tables of waits, of their causes, and of the critical path. */
#include <stdlib.h>

#include "analysis/gains.h"
#include "passes/waits/tables.h"
#include "passes/waits/waits.h"

#define PAGE_ROWS 20
#define CONFIDENCE 1.96
#define TRANSFER_NAME "[message transfer]"
#define NO_LOG                                                                                    \
    "No MPI call was logged. Checkpoints, format 3, counted runs with corrected times, and jobs " \
    "with unseen MPI have no log."

const char *const wait_kind_keys[WAIT_KIND_COUNT] = {"late_sender", "late_receiver", "collective",
                                                     "transfer", "unknown"};

static struct place cause_place(const struct result *result, const struct result_delay *delay)
{
    return delay->is_transfer ? (struct place){TRANSFER_NAME, NULL, NONE}
                              : context_place(result, delay->context);
}

static int64_t function_of(const struct result *result, int64_t context)
{
    return context == NONE ? NONE : result->contexts.items[context].function;
}

static int64_t rank_of(const struct result *result, int64_t process)
{
    return process == NONE ? NONE : result->processes.items[process].rank;
}

/* The delays that share a key, with the longest of them to stand for all. */
struct group {
    int64_t key;
    const struct result_delay *longest;
    double time, turns, of_process;
};
typedef LIST(struct group) group_list;

static void add_to_group(struct group *group, const struct result_delay *delay)
{
    group->longest = !group->longest || delay->time > group->longest->time ? delay : group->longest;
    group->time += seconds(delay->time);
    group->turns += seconds(delay->turns);
}

static void add_own_part(struct group *group, const struct result_delay *delay)
{
    group->of_process += delay->process == group->longest->process ? seconds(delay->of_process) : 0;
}

static bool is_selected(const struct analysis *analysis, int64_t region_set, int64_t site)
{
    return analysis->region == NONE || delay_is_in_focus(analysis, site, region_set);
}

/* Causes are known for all ranks together. */
static void add_causes(const struct analysis *analysis, wait_list *rows, const struct map *row_ids)
{
    const struct result *result = analysis->result;
    group_list groups = {0};
    struct map known = {0};
    double *totals = NEW(double, rows->count);
    for (int pass = 0; pass < 2; pass++) {
        LIST_EACH (delay, result->delays) {
            int64_t row = map_get(row_ids, KEY(delay->site, delay->kind));
            if (row == NONE || !is_selected(analysis, delay->region_set, delay->site))
                continue;
            (pass ? add_own_part : add_to_group)(
                LIST_AT(groups, &known,
                        KEY(row, function_of(result, delay->context), delay->is_transfer),
                        {.key = row}),
                delay);
            totals[row] += pass ? 0 : seconds(delay->time);
        }
    }
    LIST_EACH (group, groups) {
        struct wait_row *row = &rows->items[group->key];
        row->moving_s +=
            group->longest->is_transfer ? row->time_s * group->time / totals[group->key] : 0;
        if (group->time / totals[group->key] <= row->cause_share)
            continue;
        row->cause = cause_place(result, group->longest);
        row->cause_share = group->time / totals[group->key];
        row->cause_rank = rank_of(result, group->longest->process);
        row->rank_share = row->cause_rank == NONE ? NAN : group->of_process / group->time;
    }
    LIST_EACH (row, *rows)
        row->cause_share = row->cause.function ? row->cause_share : NAN;
    free(totals);
    free(groups.items);
    map_free(&known);
}

static int compare_waits(const void *a, const void *b)
{
    return COMPARE(((const struct wait_row *)b)->time_s, ((const struct wait_row *)a)->time_s);
}

static void list_waits(const struct analysis *analysis, wait_list *rows)
{
    const struct result *result = analysis->result;
    struct map known = {0};
    LIST_EACH (wait, result->waits) {
        const struct result_site *site = &result->sites.items[wait->site];
        if (!selects_process(analysis, wait->process) ||
            !is_selected(analysis, wait->region_set, wait->site))
            continue;
        struct wait_row *row =
            LIST_AT(*rows, &known, KEY(wait->site, wait->kind),
                    {site->name, wait_kind_keys[wait->kind], site_place(result, site), NOWHERE,
                     wait->site, wait->kind, NONE, .rank_share = NAN});
        row->time_s += seconds(wait->time);
        row->moving_s += wait->kind == WAIT_TRANSFER ? seconds(wait->time) : 0;
        row->error_s += wait->variance;
    }
    LIST_EACH (row, *rows)
        row->error_s =
            result->runs.items->waits == ESTIMATED ? CONFIDENCE * sqrt(row->error_s) : NAN;
    add_causes(analysis, rows, &known);
    LIST_SORT(*rows, compare_waits);
    map_free(&known);
}
ANALYSIS_LIST(wait_list, waits_of, list_waits)

static int compare_delays(const void *a, const void *b)
{
    return COMPARE(((const struct delay_row *)b)->wait_s, ((const struct delay_row *)a)->wait_s);
}

static struct delay_row delay_row_of(const struct analysis *analysis, const struct group *group)
{
    const struct result *result = analysis->result;
    const struct result_delay *longest = group->longest;
    const struct result_site *site = &result->sites.items[longest->site];
    int64_t rank = rank_of(result, longest->process);
    return (struct delay_row){cause_place(result, longest),
                              longest->cause == NONE ? NULL : cause_label(longest->cause),
                              site->name,
                              site_place(result, site),
                              longest->cause,
                              longest->is_transfer,
                              rank,
                              group->time,
                              seconds(longest->time),
                              group->turns,
                              rank == NONE ? NAN : group->of_process / group->time};
}

static void list_delays(const struct analysis *analysis, delay_list *rows)
{
    const struct result *result = analysis->result;
    group_list groups = {0};
    struct map known = {0};
    for (int pass = 0; pass < 2; pass++)
        LIST_EACH (delay, result->delays)
            if (delay_is_in_focus(analysis, delay->site, delay->region_set))
                (pass ? add_own_part
                      : add_to_group)(LIST_AT(groups, &known,
                                              KEY(function_of(result, delay->context), delay->cause,
                                                  delay->is_transfer),
                                              {0}),
                                      delay);
    LIST_EACH (group, groups)
        *LIST_ADD(*rows) = delay_row_of(analysis, group);
    LIST_SORT(*rows, compare_delays);
    free(groups.items);
    map_free(&known);
}
ANALYSIS_LIST(delay_list, delays_of, list_delays)

static struct table waits_table(const struct analysis *analysis)
{
#define ROW struct wait_row
#define COLUMNS(source)                                                                         \
    {                                                                                           \
        COLUMN(name, "Call", TEXT, NULL), SHOWN_PLACE_COLUMNS("function", "In"),                \
            COLUMN_AS("kind", kind_key, "Kind", TEXT, NULL),                                    \
            COLUMN(time_s, "Time", SECONDS, source), COLUMN(error_s, "+/-", SECONDS, source),   \
            COLUMN_AS("cause", cause.function, "Cause", NAME, NULL),                            \
            COLUMN_AS("cause_file", cause.file, NULL, PATH, NULL),                              \
            COLUMN_AS("cause_line", cause.line, NULL, ID, NULL),                                \
            COLUMN(cause_share, "Share", SHARE, SAMPLED), COLUMN(cause_rank, "Rank", ID, NULL), \
            COLUMN(rank_share, NULL, SHARE, SAMPLED), {0},                                      \
    }
    static const struct column exact[] = COLUMNS(MEASURED), estimated[] = COLUMNS(SAMPLED);
#undef ROW
    bool is_exact = analysis->result->runs.items->waits != ESTIMATED;
    return TABLE_OF(
        "waits", *waits_of(analysis), is_exact ? exact : estimated,
        analysis_text(
            analysis,
            "Time is summed over ranks. Cause is the function that made others late, for that "
            "Share of the time, and Rank is where it did so most.%s",
            is_exact ? "" : " The log was full, so times are estimates, with their 95% interval."),
        NO_LOG, .leaves_blanks = true);
}

static struct table delays_table(const struct analysis *analysis)
{
#define ROW struct delay_row
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("function", "Cause"),
        COLUMN_AS("excess", cause_key, "Excess of", TEXT, NULL),
        COLUMN(wait_s, "Others wait", SECONDS, SAMPLED),
        COLUMN(call, "Mostly in", TEXT, NULL),
        COLUMN_AS("call_file", call_place.file, NULL, PATH, NULL),
        COLUMN_AS("call_line", call_place.line, NULL, ID, NULL),
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(rank_share, "Its share", SHARE, SAMPLED),
        {0},
    };
#undef ROW
    return TABLE_OF("delays", *delays_of(analysis), columns,
                    "The waiting of all ranks, by the work that caused it, also through ranks that "
                    "were waiting themselves. A row without a name has no known cause.",
                    analysis->result->runs.items->waits ? "No rank waited for another." : NO_LOG,
                    .leaves_blanks = true);
}

struct critical_row {
    struct place place;
    double path_s, share, mean_s, excess_s;
};

static int compare_critical(const void *a, const void *b)
{
    return COMPARE(((const struct critical_row *)b)->path_s,
                   ((const struct critical_row *)a)->path_s);
}

/* By function: the time of a rank's main thread outside MPI, on average. */
static double *mean_times(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    double *by_leaf = NEW(double, result->contexts.count),
           *means = NEW(double, result->functions.count);
    LIST_EACH (sample, result->samples)
        if (result->threads.items[sample->thread].role == ROLE_MAIN &&
            is_counted_thread(result, sample->thread) &&
            (sample->state != STATE_MPI || sample->cause == CAUSE_IO) &&
            is_in_focus(analysis, sample->region_set))
            by_leaf[sample->context] += seconds(sample->wall);
    for (int64_t leaf = 0; leaf < (int64_t)result->contexts.count; leaf++)
        if (by_leaf[leaf] > 0)
            means[function_of(result, blamed_context(result, leaf))] +=
                by_leaf[leaf] / (double)MAX(run_of(analysis)->ranks, 1);
    free(by_leaf);
    return means;
}

static struct table critical_path_table(const struct analysis *analysis)
{
#define ROW struct critical_row
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("name", "Function"),
        COLUMN(path_s, "On the path", SECONDS, SIMULATED),
        COLUMN(share, "", SHARE, SIMULATED),
        COLUMN(mean_s, "Mean rank", SECONDS, SAMPLED),
        COLUMN(excess_s, "Excess", SECONDS, SIMULATED),
        {0},
    };
#undef ROW
    const struct result *result = analysis->result;
    LIST(struct critical_row) rows = {0};
    struct map known = {0};
    double *means =
               result->critical_path.count && analysis->rank == NONE ? mean_times(analysis) : NULL,
           total = 0;
    LIST_EACH (part, result->critical_path) {
        int64_t function = function_of(result, part->context);
        if (!means || !is_in_focus(analysis, part->region_set))
            continue;
        LIST_AT(rows, &known, KEY(function),
                {function == NONE ? (struct place){NOT_SAMPLED_NAME, NULL, NONE}
                                  : function_place(result, function),
                 .mean_s = function == NONE ? NAN : means[function]})
            ->path_s += seconds(part->time);
        total += seconds(part->time);
    }
    LIST_EACH (row, rows) {
        row->share = share_of(row->path_s, total);
        row->excess_s = row->path_s > row->mean_s ? row->path_s - row->mean_s : NAN;
    }
    LIST_SORT(rows, compare_critical);
    free(means);
    map_free(&known);
    return OWNED_TABLE(
        analysis, "critical_path", rows, columns,
        "The longest chain of work across ranks, on an ideal network. Only faster work on it "
        "shortens the run. Excess is what an even and independent division of a function would "
        "save.",
        analysis->rank != NONE ? "The critical path is of all ranks; leave out --rank."
        : result->runs.items->waits
            ? "There is no replay: ranks are missing, several threads of a rank communicate, "
              "or too much time in MPI is of unknown kind."
            : NO_LOG,
        .leaves_blanks = true);
}

/* The page shows these tables one below the other, and their later rows say little. */
static size_t few_rows(size_t room)
{
    return MIN(room, PAGE_ROWS);
}

const struct view waits_view = {"waits", "why ranks wait at each MPI call site, and for whom",
                                .build = waits_table, .page_rows = few_rows};
const struct view delays_view = {"delays", "the functions that make other ranks wait",
                                 .build = delays_table, .page_rows = few_rows};
const struct view critical_path_view = {"critical-path",
                                        "the chain of work that decides how long an MPI job takes",
                                        .build = critical_path_table};
