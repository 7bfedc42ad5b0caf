#include "merge/pools.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "merge/pack_member.h"

#define DEFAULT_MOST_RANKS 2048
#define THREADS_FOR_EACH_RANK 8 /* more than that many on average count as further ranks */
#define MOST_EXTREMES 32
#define RANKS_FOR_EACH_EXTREME 16
/* The members' own rows, of about 15 bytes each, are packed up to this many in all. */
#define PACKED_ROWS 16000000
#define FEWEST_PACKED_ROWS 32

void pooling_survey(struct pooling *pooling, const struct node_summary *node,
                    const struct entry_header *entry, const struct segment_header *header)
{
    pooling->is_counted |= header->count_plan.is_asked;
    if (!header->world_size)
        return;
    *LIST_ADD(pooling->loads) = entry->outside_mpi;
    pooling->threads += entry->threads;
    if (!header->rank)
        memcpy(pooling->first_host, node->host, sizeof pooling->first_host);
}

/* A job has run by now, so a value that is no number must not cost its result. */
static int64_t most_ranks(struct result *result)
{
    const char *text = getenv(POOL_VARIABLE);
    char *end = NULL;
    int64_t most = text ? strtol(text, &end, 10) : NONE;
    bool is_number = most >= 0 && end != text && !end[strspn(end, " \t\r\n")];
    if (text && *text && !is_number)
        result_warn(result, WARNING("bad_pool_limit"),
                    POOL_VARIABLE " was ignored; set it to a number of ranks.");
    return is_number ? most : DEFAULT_MOST_RANKS;
}

/* Work is joined to times thread by thread, so a counted run has no pools. */
void pooling_plan(struct pooling *pooling)
{
    int64_t ranks = (int64_t)pooling->loads.count;
    pooling->is_on =
        MAX(ranks, pooling->threads / THREADS_FOR_EACH_RANK) > most_ranks(pooling->result) &&
        !pooling->is_counted;
    if (!pooling->is_on)
        return;
    int64_t extremes = CLAMP(ranks / RANKS_FOR_EACH_EXTREME, 1, MOST_EXTREMES);
    LIST_SORT(pooling->loads, list_compare_keys);
    pooling->lightest = (struct extreme){pooling->loads.items[extremes - 1], extremes};
    pooling->heaviest = (struct extreme){pooling->loads.items[ranks - extremes], extremes};
    for (int64_t i = 0; i < extremes; i++) {
        pooling->lightest.places_left -= pooling->loads.items[i] != pooling->lightest.load;
        pooling->heaviest.places_left -=
            pooling->loads.items[ranks - 1 - i] != pooling->heaviest.load;
    }
}

void pooling_mark(struct pooling *pooling)
{
    for (size_t i = 0; pooling->is_on && i < TABLE_COUNT; i++)
        pooling->marks[i] = rows_in(pooling->result, stored_tables[i])->count;
}

static bool can_be_pooled(const struct pooling *pooling)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (stored_tables[i]->scope == SCOPE_THREAD &&
            rows_in(pooling->result, stored_tables[i])->count > pooling->marks[i])
            return false;
    return true;
}

/* Those that tie with the last of the extremes share the places that are left. */
static bool is_extreme(struct pooling *pooling, int64_t load)
{
    return load < pooling->lightest.load || load > pooling->heaviest.load ||
           (load == pooling->lightest.load && pooling->lightest.places_left-- > 0) ||
           (load == pooling->heaviest.load && pooling->heaviest.places_left-- > 0);
}

static int64_t add_pool(struct result *result, struct result_process member)
{
    int64_t size = result_pool_size(member.world_size), first = member.rank / size * size;
    int64_t id = (int64_t)result->pools.count;
    *LIST_ADD(result->pools) = (struct result_pool){
        (int64_t)result->processes.count, 0, member.rank == NONE ? NONE : first,
        member.rank == NONE ? NONE : MIN(first + size, member.world_size) - 1};
    *LIST_ADD(result->processes) = (struct result_process){.name = text_copy(member.name),
                                                           .node = member.node,
                                                           .rank = NONE,
                                                           .job = NONE,
                                                           .started = member.started,
                                                           .startup = NONE,
                                                           .shutdown = NONE,
                                                           .exit_code = NONE,
                                                           .signal = NONE,
                                                           .last_site = NONE,
                                                           .last_context = NONE,
                                                           .program = member.program,
                                                           .pool = id,
                                                           .parent_pid = NONE,
                                                           .peak_memory = NONE};
    return id;
}

static int64_t join_pool(struct pooling *pooling, int64_t process)
{
    struct result *result = pooling->result;
    struct result_process member = result->processes.items[process];
    int64_t *id =
        map_at(&pooling->pool_ids, TEXT_KEY(member.name, member.world_size,
                                            member.rank / result_pool_size(member.world_size)));
    if (*id == NONE)
        *id = add_pool(result, member);
    struct result_process *whole = &result->processes.items[result->pools.items[*id].process];
    int64_t end = MAX(whole->started + whole->elapsed, member.started + member.elapsed);
    whole->started = MIN(whole->started, member.started);
    whole->elapsed = end - whole->started;
    result->pools.items[*id].members++;
    return result->processes.items[process].pool = *id;
}

/* Moves the process's rows of a table into those with the same keys. Returns each one's new id. */
static int64_t *combine_rows(struct pooling *pooling, enum table_id id)
{
    const struct stored_table *table = stored_tables[id];
    struct result *result = pooling->result;
    size_t first = pooling->marks[id], kept = first, count = rows_in(result, table)->count;
    int64_t *ids = NEW(int64_t, count - first);
    char *spare = NEW(char, table->row_size);
    for (size_t i = first; i < count; i++) {
        char *row = row_at(result, table, i);
        int64_t *known = map_at(&pooling->row_ids[id], row_key(table, row));
        if (*known == NONE) {
            /* A swap, so that the rows which are dropped below own their text. */
            char *place = row_at(result, table, (size_t)(*known = (int64_t)kept++));
            memcpy(spare, place, table->row_size);
            memmove(place, row, table->row_size);
            memcpy(row, spare, table->row_size);
        } else {
            row_combine(table, row_at(result, table, (size_t)*known), row);
        }
        ids[i - first] = *known;
    }
    rows_drop(result, table, kept);
    free(spare);
    return ids;
}

static void pool_rows(struct pooling *pooling, int64_t pool)
{
    struct result *result = pooling->result;
    size_t first_thread = pooling->marks[TABLE_ID_threads];
    for (size_t i = first_thread; i < result->threads.count; i++) {
        struct result_thread *thread = &result->threads.items[i];
        free(thread->cpus);
        thread->cpus = NULL;
        thread->process = result->pools.items[pool].process;
        thread->tid = 0;
        thread->pooled = 1;
    }
    int64_t *threads = combine_rows(pooling, TABLE_ID_threads);
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        const struct stored_table *table = stored_tables[id];
        if (table->scope != SCOPE_POOLED)
            continue;
        const struct field *field = thread_field(table);
        for (size_t i = pooling->marks[id]; i < rows_in(result, table)->count; i++) {
            int64_t *thread = number_in(row_at(result, table, i), field);
            *thread = threads[(size_t)*thread - first_thread];
        }
        free(combine_rows(pooling, id));
    }
    free(threads);
}

struct site_sum {
    int64_t site, region, time;
};
typedef LIST(struct site_sum) site_sums;

static int compare_sums(const void *left, const void *right)
{
    const struct site_sum *a = left, *b = right;
    return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->region, b->region);
}

/* The process's time at each site: in all, and in each region. Members are in the order of sets. */
static site_sums list_site_times(const struct pooling *pooling)
{
    const struct result *result = pooling->result;
    site_sums sums = {0};
    for (size_t i = pooling->marks[TABLE_ID_site_times]; i < result->site_times.count; i++) {
        const struct result_site_time *time = &result->site_times.items[i];
        *LIST_ADD(sums) = (struct site_sum){time->site, NONE, time->time};
        EACH_MEMBER (member, result->region_members, time->region_set)
            *LIST_ADD(sums) = (struct site_sum){time->site, member->region, time->time};
    }
    LIST_SORT(sums, compare_sums);
    return sums;
}

static void spread_sites(struct pooling *pooling, int64_t pool, int64_t process)
{
    struct result *result = pooling->result;
    site_sums sums = list_site_times(pooling);
    LIST_EACH (sum, sums) {
        if (sum + 1 < sums.items + sums.count && !compare_sums(sum, sum + 1)) {
            sum[1].time = count_add(sum[1].time, sum->time, 1);
            continue;
        }
        struct result_site_spread *spread =
            LIST_AT(result->site_spreads, &pooling->spread_ids, KEY(pool, sum->site, sum->region),
                    {pool, sum->site, sum->region, 0, sum->time, sum->time, process});
        spread->ranks++;
        spread->slowest = sum->time > spread->most ? process : spread->slowest;
        spread->least = MIN(spread->least, sum->time);
        spread->most = MAX(spread->most, sum->time);
    }
    free(sums.items);
}

void pooling_absorb(struct pooling *pooling, const struct node_summary *node,
                    const struct entry_header *entry)
{
    if (!pooling->is_on)
        return;
    int64_t process = (int64_t)pooling->marks[TABLE_ID_processes];
    bool is_rank = pooling->result->processes.items[process].rank != NONE;
    if ((is_rank && is_extreme(pooling, entry->outside_mpi)) ||
        !strcmp(node->host, pooling->first_host) || !can_be_pooled(pooling))
        return;
    int64_t pool = join_pool(pooling, process);
    spread_sites(pooling, pool, process);
    if (is_rank)
        pack_member(pooling->catalogue, process, pooling->marks,
                    MAX(PACKED_ROWS / pooling->loads.count, FEWEST_PACKED_ROWS));
    pool_rows(pooling, pool);
}

void pooling_finish(struct pooling *pooling)
{
    struct result *result = pooling->result;
    int64_t pooled = 0;
    LIST_EACH (pool, result->pools) {
        char **name = &result->processes.items[pool->process].name;
        if (pool->first_rank == NONE)
            text_append(name, ", pool of %ld", pool->members);
        else
            text_append(name, ", pool of ranks %ld-%ld", pool->first_rank, pool->last_rank);
        pooled += pool->first_rank == NONE ? 0 : pool->members;
    }
    if (pooled)
        result_warn(result, WARNING("pooled"),
                    "The threads, hotspots and sites of %ld of %zu ranks are added up in pools, "
                    "and --rank N shows one of them. To keep all apart, run with " POOL_VARIABLE
                    "=%zu.",
                    pooled, pooling->loads.count,
                    MAX(pooling->loads.count, (size_t)pooling->threads / THREADS_FOR_EACH_RANK));
    free(pooling->loads.items);
    map_free(&pooling->pool_ids);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        map_free(&pooling->row_ids[i]);
    map_free(&pooling->spread_ids);
}
