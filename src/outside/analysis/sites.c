#include "analysis/sites.h"

#include <stdlib.h>

typedef LIST(struct result_site_spread) spread_list;

static void add_time(struct site_row *row, const struct result_site_time *time)
{
    row->calls = add_counts(row->calls, time->calls);
    row->bytes = add_counts(row->bytes, time->bytes);
    row->time_s += seconds(time->time);
    row->imbalance_s += seconds(time->imbalance);
    row->scheduling_s += seconds(time->scheduling);
    row->threads = MAX(row->threads, time->threads);
    for (int size = 0; size < SIZE_CLASSES; size++) {
        row->sizes[size] = add_counts(row->sizes[size], time->sizes[size]);
        row->messages = add_counts(row->messages, time->sizes[size]);
    }
    row->mean_bytes = row->bytes == NONE || row->messages <= 0 ? NONE : row->bytes / row->messages;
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
        struct result_site_spread *own =
            LIST_AT(by_rank, &known, KEY(time->site, process),
                    {.site = time->site, .ranks = 1, .slowest = process});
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

static void list_sites(const struct analysis *analysis, struct sites *sites)
{
    const struct result *result = analysis->result;
    struct site_row *rows = NEW(struct site_row, result->sites.count);
    spread_list by_rank = add_up(analysis, rows);
    LIST_EACH (spread, by_rank)
        add_spread(result, &rows[spread->site], spread);
    LIST_EACH (site, result->sites) {
        struct site_row *row = &rows[site - result->sites.items];
        row->id = site - result->sites.items;
        row->name = site->name;
        row->place = site_place(result, site);
        row->role = site->role;
        row->address = site->address;
        row->mean_call_s = share_of(row->time_s, (double)row->calls);
        if (site->construct == CONSTRUCT_TASK) {
            row->imbalance_s = row->scheduling_s = NAN;
            row->threads = NONE;
        }
        if (analysis->result->runs.items->unseen & UNSEEN_OPENMP)
            row->imbalance_s = row->scheduling_s = NAN;
        site_list *list = site->construct == CONSTRUCT_MPI ? &sites->mpi : &sites->openmp;
        if (row->ranks)
            *LIST_ADD(*list) = *row;
    }
    LIST_SORT(sites->mpi, compare_sites);
    LIST_SORT(sites->openmp, compare_sites);
    analysis_own(analysis, sites->mpi.items);
    analysis_own(analysis, sites->openmp.items);
    free(by_rank.items);
    free(rows);
}
ANALYSIS_PART(struct sites, sites_of, list_sites)

/* The least that any rank spends at a site is not waiting for a slower rank. */
const struct site_row *communication_site(const struct analysis *analysis)
{
    const struct site_row *costliest = NULL;
    LIST_EACH (site, sites_of(analysis)->mpi) {
        bool is_io = site->role == SITE_FILE_IO && analysis->result->runs.items->has_causes;
        if (site->role != SITE_SETS_UP && !is_io &&
            (!costliest ||
             site->min_s * (double)site->ranks > costliest->min_s * (double)costliest->ranks))
            costliest = site;
    }
    return costliest;
}
