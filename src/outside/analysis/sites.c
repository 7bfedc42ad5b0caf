/* MPI call sites and OpenMP constructs. */
#include <stdlib.h>

#include "analysis/parts.h"

typedef LIST(struct result_site_spread) spread_list;

static void add_time(struct site_row *row, const struct result_site_time *time)
{
    row->calls = add_counts(row->calls, time->calls);
    row->bytes = add_counts(row->bytes, time->bytes);
    row->time_s += seconds(time->time);
    row->imbalance_s += seconds(time->imbalance);
    row->scheduling_s += seconds(time->scheduling);
    row->threads = MAX(row->threads, time->threads);
}

static spread_list add_up(const struct analysis *analysis, struct site_row *rows)
{
    const struct result *result = analysis->result;
    spread_list by_rank = {0};
    struct map known = {0};
    LIST_EACH (time, result->site_times) {
        if (!selects(analysis, time->thread, time->region_set))
            continue;
        add_time(&rows[time->site], time);
        if (result->threads.items[time->thread].pooled)
            continue;
        int64_t process = result->threads.items[time->thread].process;
        int64_t *position = map_at(&known, KEY(time->site, process));
        if (*position == NONE || !by_rank.items) {
            *position = (int64_t)by_rank.count;
            *LIST_ADD(by_rank) =
                (struct result_site_spread){.site = time->site, .ranks = 1, .slowest = process};
        }
        struct result_site_spread *own = &by_rank.items[*position];
        own->least = own->most = count_add(own->most, time->time, 1);
    }
    LIST_EACH (spread, result->site_spreads)
        if (spread->region == analysis->region &&
            selects_process(analysis, result->pools.items[spread->pool].process))
            *LIST_ADD(by_rank) = *spread;
    map_free(&known);
    return by_rank;
}

/* Over the ranks that made the call. */
static void add_spread(const struct result *result, struct site_row *row,
                       const struct result_site_spread *spread)
{
    if (!row->ranks || seconds(spread->most) > row->max_s) {
        row->max_s = seconds(spread->most);
        row->max_rank = result->processes.items[spread->slowest].rank;
    }
    row->min_s = row->ranks ? fmin(row->min_s, seconds(spread->least)) : seconds(spread->least);
    row->ranks = add_counts(row->ranks, spread->ranks);
    row->mean_s = share_of(row->time_s, (double)row->ranks);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site_row *a = left, *b = right;
    return a->time_s != b->time_s ? COMPARE(b->time_s, a->time_s) : COMPARE(a->address, b->address);
}

void analyse_sites(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct site_row *rows = NEW(struct site_row, result->sites.count);
    spread_list by_rank = add_up(analysis, rows);
    LIST_EACH (spread, by_rank)
        add_spread(result, &rows[spread->site], spread);
    LIST_EACH (site, result->sites) {
        struct site_row *row = &rows[site - result->sites.items];
        row->name = site->name;
        row->place = place_at(result, site->function, site->file, site->line);
        row->address = site->address;
        row->mean_call_s = share_of(row->time_s, (double)row->calls);
        if (site->construct == CONSTRUCT_TASK) {
            row->imbalance_s = row->scheduling_s = NAN;
            row->threads = NONE;
        }
        site_list *list = site->construct == CONSTRUCT_MPI ? &analysis->mpi : &analysis->openmp;
        if (row->ranks)
            *LIST_ADD(*list) = *row;
    }
    LIST_SORT(analysis->mpi, compare_sites);
    LIST_SORT(analysis->openmp, compare_sites);
    free(by_rank.items);
    free(rows);
}

#define ROW struct site_row
#define PLACE                                                      \
    COLUMN_AS("function", place.function, "Function", NAME, NULL), \
        COLUMN_AS("file", place.file, "Source", PATH, NULL),       \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(address, NULL, ID, NULL)

struct table mpi_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Call", TEXT, NULL),
        PLACE,
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(time_s, "Time", SECONDS, MEASURED),
        COLUMN(bytes, "Bytes", BYTES, MEASURED),
        COLUMN(ranks, NULL, COUNT, NULL),
        COLUMN(min_s, "Min", SECONDS, MEASURED),
        COLUMN(mean_s, NULL, SECONDS, MEASURED),
        COLUMN(max_s, "Max", SECONDS, MEASURED),
        COLUMN(max_rank, "On", ID, NULL),
        {0},
    };
    return TABLE_OF("mpi", analysis->mpi, columns,
                    "Calls, Time and Bytes are sums. Min and Max are over the ranks that made the "
                    "call; On is the rank with the most.",
                    "No MPI call was seen.");
}

struct table openmp_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Kind", TEXT, NULL),
        PLACE,
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(threads, "Team", COUNT, MEASURED),
        COLUMN(time_s, "Time", SECONDS, MEASURED),
        COLUMN(mean_call_s, "Each", SECONDS, MEASURED),
        COLUMN(imbalance_s, "Imbalance", SECONDS, MEASURED),
        COLUMN(scheduling_s, "Scheduling", SECONDS, MEASURED),
        {0},
    };
    return TABLE_OF("openmp", analysis->openmp, columns,
                    "Time is a region's elapsed time, or a task's useful time. Imbalance and "
                    "Scheduling are summed over the team.",
                    "No OpenMP region was seen.");
}
