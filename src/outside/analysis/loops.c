#include "analysis/loops.h"

#include <stdlib.h>

#include "analysis/tree_order.h"
#include "base/text.h"

const char *loop_name(const struct analysis *analysis, int64_t id)
{
    const struct result *result = analysis->result;
    const struct result_loop *loop = &result->loops.items[id];
    const char *function = result->functions.items[loop->function].name;
    return loop->file == NONE || loop->line == NONE
               ? analysis_text(analysis, "%s: loop at 0x%lx", function, loop->address)
               : analysis_text(analysis, "%s: loop at %s:%ld", function,
                               path_base(result->files.items[loop->file].path), loop->line);
}

int64_t loop_of_context(const struct result *result, int64_t context)
{
    int64_t part = result->contexts.items[context].part;
    return part == NONE ? NONE : result->loop_parts.items[part].loop;
}

static void weigh_parts(const struct analysis *analysis, struct loop_row *parts)
{
    const struct result *result = analysis->result;
    LIST_EACH (context, result->contexts) {
        size_t id = context - result->contexts.items;
        if (context->part != NONE)
            weight_add(&parts[context->part].self, &weights_of(analysis)->of[id]);
        if (context->part != NONE && counts_of(analysis)->of)
            counted_add(&parts[context->part].counted, &counts_of(analysis)->of[id]);
    }
    LIST_EACH (row, result->work) {
        int64_t part = result->contexts.items[row->context].part;
        if (part != NONE && selects(analysis, row->thread, row->region_set)) {
            parts[part].entries = count_add(parts[part].entries, row->entries, 1);
            parts[part].iterations = count_add(parts[part].iterations, row->trips, 1);
        }
    }
}

/* A loop that is on a path twice, as in recursion, gets the path's time once. */
static void add_totals(const struct analysis *analysis, struct loop_row *loops)
{
    const struct result *result = analysis->result;
    int64_t *last_path = NEW(int64_t, result->loops.count);
    for (int64_t leaf = 0; leaf < (int64_t)result->contexts.count; leaf++) {
        double cpu = weights_of(analysis)->of[leaf].cpu;
        for (int64_t at = leaf; cpu > 0 && at != NONE; at = result->contexts.items[at].parent) {
            for (int64_t loop = loop_of_context(result, at);
                 loop != NONE && last_path[loop] != leaf + 1;
                 loop = result->loops.items[loop].parent) {
                loops[loop].total_s += cpu;
                last_path[loop] = leaf + 1;
            }
        }
    }
    free(last_path);
}

/* A visit runs the body or another version, and maybe a peel and a remainder too; or only those. */
static void add_part(struct loop_row *loop, const struct loop_row *part,
                     const struct result_loop_part *stored, int64_t *side_entries)
{
    weight_add(&loop->self, &part->self);
    counted_add(&loop->counted, &part->counted);
    loop->iterations = count_add(loop->iterations, part->iterations, 1);
    if (stored->kind == PART_PEEL || stored->kind == PART_REMAINDER)
        *side_entries = MAX(*side_entries, part->entries);
    else
        loop->entries = add_counts(loop->entries, stored->has_entries ? part->entries : NONE);
}

static bool has_run(const struct loop_row *row)
{
    return row->total_s > 0 || row->self.cpu > 0 || row->counted.work.of[WORK_INSTRUCTIONS];
}

static void finish(const struct analysis *analysis, struct loop_row *row, int64_t id)
{
    const struct result *result = analysis->result;
    const struct result_loop *loop = &result->loops.items[id];
    row->id = id;
    row->place = place_at(result, loop->function, loop->file, loop->line);
    row->module = result->modules.items[result->functions.items[loop->function].module].path;
    row->end_line = loop->end_line;
    row->traced_trips = NONE;
    row->footprint_bytes = row->stack_share = NAN;
    row->total_share = share_of(row->total_s, weights_of(analysis)->total.cpu);
    row->work = work_figures(analysis, &row->counted, analysis->region);
    if (row->work.instructions == NONE)
        row->entries = row->iterations = NONE;
    row->mean_trips = share_of((double)row->iterations, (double)row->entries);
}

static void finish_part(const struct analysis *analysis, struct loop_row *row,
                        const struct result_loop_part *stored)
{
    static const char *const kinds[PART_KIND_COUNT] = {"body", "peel", "remainder", "version"};
    row->entries = stored->has_entries ? row->entries : NONE;
    row->iterations = stored->has_trips ? row->iterations : NONE;
    row->total_s = NAN;
    finish(analysis, row, stored->loop);
    row->kind = kinds[stored->kind];
    row->address = stored->address;
    row->name = analysis_text(analysis, "%s%s at 0x%lx", stored->has_trips ? "" : "unrolled ",
                              row->kind, row->address);
}

static int compare_parts(const void *left, const void *right)
{
    const struct loop_row *a = left, *b = right;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : COMPARE(a->address, b->address);
}

/* Returns each loop's row, or NONE. Work breaks ties between loops that got no sample. */
static int64_t *list_loops(const struct analysis *analysis, struct loop_row *loops, loop_list *rows)
{
    const struct result *result = analysis->result;
    size_t count = result->loops.count;
    struct branch *branches = NEW(struct branch, count);
    for (size_t i = count; i--;) {
        branches[i].parent = result->loops.items[i].parent;
        branches[i].weight += 1e-18 * (double)loops[i].counted.work.of[WORK_INSTRUCTIONS];
        if (branches[i].parent != NONE)
            branches[branches[i].parent].weight += branches[i].weight;
        branches[i].weight += loops[i].total_s;
    }
    int64_t *places = tree_order(branches, count), *ids = NEW(int64_t, count);
    for (size_t i = 0; i < count; i++)
        ids[places[i]] = (int64_t)i;
    for (size_t i = 0; i < count; i++) {
        int64_t id = ids[i], parent = branches[id].parent;
        places[id] = branches[id].weight > 0 ? (int64_t)rows->count : NONE;
        if (places[id] == NONE)
            continue;
        finish(analysis, &loops[id], id);
        loops[id].name = loop_name(analysis, id);
        loops[id].address = result->loops.items[id].address;
        loops[id].parent = parent == NONE ? NONE : places[parent];
        loops[id].depth = parent == NONE ? 0 : loops[parent].depth + 1;
        *LIST_ADD(*rows) = loops[id];
    }
    free(ids);
    free(branches);
    return places;
}

static void find_loops(const struct analysis *analysis, struct loops *found)
{
    const struct result *result = analysis->result;
    struct loop_row *loops = NEW(struct loop_row, result->loops.count);
    struct loop_row *parts = NEW(struct loop_row, result->loop_parts.count);
    int64_t *side_entries = NEW(int64_t, result->loops.count);
    weigh_parts(analysis, parts);
    add_totals(analysis, loops);
    LIST_EACH (part, result->loop_parts)
        if (has_run(&parts[part - result->loop_parts.items]))
            add_part(&loops[part->loop], &parts[part - result->loop_parts.items], part,
                     &side_entries[part->loop]);
    for (size_t i = 0; i < result->loops.count; i++)
        if (loops[i].entries != NONE)
            loops[i].entries = MAX(loops[i].entries, side_entries[i]);
    int64_t *places = list_loops(analysis, loops, &found->rows);
    LIST_EACH (part, result->loop_parts) {
        struct loop_row *row = &parts[part - result->loop_parts.items];
        if (!has_run(row) || places[part->loop] == NONE)
            continue;
        finish_part(analysis, row, part);
        row->parent = places[part->loop];
        *LIST_ADD(found->parts) = *row;
    }
    LIST_SORT(found->parts, compare_parts);
    analysis_own(analysis, found->rows.items);
    analysis_own(analysis, found->parts.items);
    free(places);
    free(side_entries);
    free(parts);
    free(loops);
}
ANALYSIS_PART(struct loops, loops_of, find_loops)
