/* Opens an analysis: finds the region and the ranks that its query names. */
#include <string.h>

#include "analysis/shapes.h"
#include "base/text.h"
#include "result/packing.h"

#define LONGEST_REGION_LIST 400

static bool select_region(struct analysis *analysis, const char *typed, struct error *error)
{
    const char *name = analysis_keep(analysis, text_valid(typed));
    struct nearest nearest = {.wanted = name};
    char *seen = NULL;
    LIST_EACH (region, analysis->result->regions)
        if (!strcmp(region->name, name))
            analysis->region = region - analysis->result->regions.items;
    if (analysis->region != NONE)
        return true;
    LIST_EACH (region, analysis->result->regions) {
        nearest_consider(&nearest, region->name);
        if (!seen || strlen(seen) < LONGEST_REGION_LIST)
            text_append(&seen, "%s%.60s", seen ? ", " : "", region->name);
        else if (!text_ends_with(seen, "..."))
            text_append(&seen, ", ...");
    }
    return fail(error, "this run has no region \"%.200s\"; did you mean \"%.200s\"? It has: %s",
                name, nearest.found, analysis_keep(analysis, seen));
}

static bool select_ranks(struct analysis *analysis, int64_t rank, int64_t last, struct error *error)
{
    int64_t highest = NONE;
    LIST_EACH (process, analysis->result->processes) {
        highest = MAX(highest, process->rank);
        if (process->rank >= rank && process->rank <= last)
            analysis->rank = rank;
    }
    analysis->last_rank = MIN(last, highest);
    if (highest == NONE)
        return fail(error, "this run has no MPI ranks; leave out --rank");
    return analysis->rank != NONE ||
           fail(error, "this run has no data of rank %ld; its ranks go from 0 to %ld", rank,
                highest);
}

/* A pool's own rows count only if all of it is selected. */
static bool is_selected_alone(const struct analysis *analysis, int64_t process)
{
    const struct result *result = analysis->result;
    int64_t pool = result->processes.items[process].pool;
    return pool != NONE && selects_process(analysis, process) &&
           !selects_process(analysis, result->pools.items[pool].process);
}

static bool is_changed_by_unpacking(const struct stored_table *table)
{
    return table_is_packed(table) || table == &stored_processes;
}

/* The copy borrows all text, and the lists that stay as they are. */
static struct result *copy_for_unpacking(const struct analysis *analysis)
{
    struct result *copy = analysis_new(analysis, 1, sizeof *copy);
    *copy = *analysis->stored;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct stored_table *table = stored_tables[i];
        if (!is_changed_by_unpacking(table))
            continue;
        *rows_in(copy, table) = (struct rows){0};
        for (size_t row = 0; row < rows_in(analysis->stored, table)->count; row++)
            memcpy(rows_add(copy, table), row_at(analysis->stored, table, row), table->row_size);
    }
    return copy;
}

static bool unpack_members(struct analysis *analysis, struct error *error)
{
    struct result *copy = NULL;
    bool is_sound = true;
    LIST_EACH (packed, analysis->stored->packed_processes) {
        if (!is_sound || !is_selected_alone(analysis, packed->process))
            continue;
        analysis->result = copy = copy ? copy : copy_for_unpacking(analysis);
        is_sound = unpack_process(copy, packed);
        copy->processes.items[packed->process].pool = NONE;
        analysis->abridged = packed->is_whole ? analysis->abridged : packed->process;
    }
    for (size_t i = 0; copy && i < TABLE_COUNT; i++)
        if (is_changed_by_unpacking(stored_tables[i]))
            analysis_own(analysis, rows_in(copy, stored_tables[i])->items);
    for (size_t i = analysis->result->processes.count; i--;)
        if (is_selected_alone(analysis, (int64_t)i))
            analysis->left_in_pool = (int64_t)i;
    return is_sound || fail(error, "the result is damaged (table packed_processes); copy it again "
                                   "from where it was made");
}

bool analysis_open(struct analysis *analysis, const struct result *result, struct query query,
                   struct error *error)
{
    *analysis = (struct analysis){result,
                                  result,
                                  query,
                                  NONE,
                                  NONE,
                                  NONE,
                                  .abridged = NONE,
                                  .left_in_pool = NONE,
                                  .cache = analysis_cache_new()};
    if (query.region && !select_region(analysis, query.region, error))
        return false;
    analysis->focus_sets = result_sets_with(result, focus_region(analysis));
    analysis_own(analysis, analysis->focus_sets.items);
    return (query.rank == NONE || (select_ranks(analysis, query.rank, query.last_rank, error) &&
                                   unpack_members(analysis, error))) &&
           shapes_prepare(analysis, error);
}
