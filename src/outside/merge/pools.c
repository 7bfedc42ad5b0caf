#include "merge/pools.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/schema.h"

#define DEFAULT_MOST_RANKS 2048
#define THREADS_FOR_EACH_RANK 8 /* more than that many on average count as further ranks */
#define MOST_EXTREMES 32
#define RANKS_FOR_EACH_EXTREME 16

/* The tables whose rows can be added up. Their first few columns are the key. */
static const struct {
    size_t list_offset;
    size_t keys;
} summable[] = {
    {offsetof(struct result, thread_times), 2}, {offsetof(struct result, timeline), 2},
    {offsetof(struct result, samples), 4},      {offsetof(struct result, site_times), 3},
    {offsetof(struct result, gpu_calls), 3},
};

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
        result_warn(result, POOL_VARIABLE " was ignored; set it to a number of ranks.");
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
    pooling->marks = NEW(size_t, schema_length);
}

void pooling_mark(struct pooling *pooling)
{
    for (size_t i = 0; pooling->is_on && i < schema_length; i++)
        pooling->marks[i] = schema_rows(pooling->result, &schema[i])->count;
}

static size_t mark_of(const struct pooling *pooling, const char *table)
{
    return pooling->marks[schema_named(table) - schema];
}

/* 0 for a table that cannot be added up. */
static size_t keys_of(const struct schema_table *table)
{
    for (size_t i = 0; i < LENGTH(summable); i++)
        if (summable[i].list_offset == table->list_offset)
            return summable[i].keys;
    return 0;
}

static const struct field *thread_field(const struct schema_table *table)
{
    for (const struct field *field = table->fields; field->name; field++)
        if (field->references && !strcmp(field->references, "threads"))
            return field;
    return NULL;
}

static bool has_grown(const struct pooling *pooling, size_t table)
{
    return schema_rows(pooling->result, &schema[table])->count > pooling->marks[table];
}

/* Whoever asks for timers, markers or events wants them for each thread. */
static bool can_be_pooled(const struct pooling *pooling)
{
    for (size_t i = 0; i < schema_length; i++)
        if (has_grown(pooling, i) && !keys_of(&schema[i]) && thread_field(&schema[i]))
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
                                                           .pool = id};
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

/* Returns, for each of the process's threads, the pool's thread. */
static int64_t *pool_threads(struct pooling *pooling, int64_t pool)
{
    struct result *result = pooling->result;
    size_t first = mark_of(pooling, "threads"), kept = first;
    int64_t *ids = NEW(int64_t, result->threads.count - first);
    for (size_t i = first; i < result->threads.count; i++) {
        struct result_thread own = result->threads.items[i];
        int64_t *id = map_at(&pooling->thread_ids, KEY(pool, own.role));
        if (*id == NONE)
            result->threads.items[ *id = (int64_t)kept++] = (struct result_thread){
                .process = result->pools.items[pool].process, .role = own.role};
        struct result_thread *sum = &result->threads.items[ids[i - first] = *id];
        sum->lives += own.lives;
        sum->cpu = count_add(sum->cpu, own.cpu, 1);
        sum->preempted = count_add(sum->preempted, own.preempted, 1);
        sum->pooled++;
        free(own.cpus);
    }
    result->threads.count = kept;
    return ids;
}

/* A row that lacks a figure is never added to one that has it. */
static struct map_key key_of(const struct schema_table *table, size_t keys, const char *row)
{
    struct map_key key = KEY(table - schema);
    for (size_t i = 0; table->fields[i].name; i++) {
        int64_t value = *(const int64_t *)(row + table->fields[i].offset);
        if (i < keys)
            key.numbers[2 + i] = value;
        else
            key.numbers[1] |= (int64_t)(value < 0) << i;
    }
    return key;
}

static void add_row(const struct schema_table *table, size_t keys, char *sums, const char *row)
{
    bool has_team_size = table->list_offset == offsetof(struct result, site_times);
    for (const struct field *field = table->fields + keys; field->name; field++) {
        int64_t *sum = (int64_t *)(sums + field->offset),
                value = *(const int64_t *)(row + field->offset);
        if (has_team_size && field->offset == offsetof(struct result_site_time, threads))
            *sum = MAX(*sum, value);
        else if (value > 0 && __builtin_add_overflow(*sum, value, sum))
            *sum = INT64_MAX;
    }
}

static void pool_rows(struct pooling *pooling, const struct schema_table *table,
                      const int64_t *threads)
{
    struct rows *rows = schema_rows(pooling->result, table);
    size_t keys = keys_of(table), kept = pooling->marks[table - schema];
    size_t thread_offset = thread_field(table)->offset, first_thread = mark_of(pooling, "threads");
    for (size_t i = kept; i < rows->count; i++) {
        char *row = rows->items + i * table->row_size;
        int64_t *thread = (int64_t *)(row + thread_offset);
        *thread = threads[(size_t)*thread - first_thread];
        int64_t *id = map_at(&pooling->row_ids, key_of(table, keys, row));
        if (*id == NONE)
            memmove(rows->items + (size_t)(*id = (int64_t)kept++) * table->row_size, row,
                    table->row_size);
        else
            add_row(table, keys, rows->items + (size_t)*id * table->row_size, row);
    }
    rows->count = kept;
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
    for (size_t i = mark_of(pooling, "site_times"); i < result->site_times.count; i++) {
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
        int64_t *id = map_at(&pooling->spread_ids, KEY(pool, sum->site, sum->region));
        if (*id == NONE) {
            *id = (int64_t)result->site_spreads.count;
            *LIST_ADD(result->site_spreads) = (struct result_site_spread){
                pool, sum->site, sum->region, 0, sum->time, sum->time, process};
        }
        struct result_site_spread *spread = &result->site_spreads.items[*id];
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
    int64_t process = (int64_t)mark_of(pooling, "processes");
    bool is_rank = pooling->result->processes.items[process].rank != NONE;
    if ((is_rank && is_extreme(pooling, entry->outside_mpi)) ||
        !strcmp(node->host, pooling->first_host) || !can_be_pooled(pooling))
        return;
    int64_t pool = join_pool(pooling, process);
    spread_sites(pooling, pool, process);
    int64_t *threads = pool_threads(pooling, pool);
    for (size_t i = 0; i < schema_length; i++)
        if (has_grown(pooling, i) && keys_of(&schema[i]))
            pool_rows(pooling, &schema[i], threads);
    free(threads);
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
        result_warn(
            result,
            "The threads, hotspots and sites of %ld of %zu ranks are added up in pools. Every "
            "rank has its own times and efficiencies. To keep all detail, run with " POOL_VARIABLE
            "=%zu.",
            pooled, pooling->loads.count,
            MAX(pooling->loads.count, (size_t)pooling->threads / THREADS_FOR_EACH_RANK));
    free(pooling->loads.items);
    free(pooling->marks);
    map_free(&pooling->pool_ids);
    map_free(&pooling->thread_ids);
    map_free(&pooling->row_ids);
    map_free(&pooling->spread_ids);
}
