/* Time and work by loop, and by the machine loops that each became. */
#include <stdlib.h>

#include "analysis/parts.h"
#include "base/text.h"

const char *loop_name(struct analysis *analysis, int64_t id)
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
            weight_add(&parts[context->part].self, &analysis->weights[id]);
        if (context->part != NONE && analysis->counts)
            counted_add(&parts[context->part].counted, &analysis->counts[id]);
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
        double cpu = analysis->weights[leaf].cpu;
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

static void finish(struct analysis *analysis, struct loop_row *row, int64_t id)
{
    const struct result *result = analysis->result;
    const struct result_loop *loop = &result->loops.items[id];
    row->id = id;
    row->place = place_at(result, loop->function, loop->file, loop->line);
    row->module = result->modules.items[result->functions.items[loop->function].module].path;
    row->end_line = loop->end_line;
    row->traced_trips = NONE;
    row->footprint_bytes = row->stack_share = NAN;
    row->total_share = share_of(row->total_s, analysis->total.cpu);
    row->work = work_figures(analysis, &row->counted, analysis->region);
    if (row->work.instructions == NONE)
        row->entries = row->iterations = NONE;
    row->mean_trips = share_of((double)row->iterations, (double)row->entries);
}

static void finish_part(struct analysis *analysis, struct loop_row *row,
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
static int64_t *list_loops(struct analysis *analysis, struct loop_row *loops)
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
        places[id] = branches[id].weight > 0 ? (int64_t)analysis->loops.count : NONE;
        if (places[id] == NONE)
            continue;
        finish(analysis, &loops[id], id);
        loops[id].name = loop_name(analysis, id);
        loops[id].address = result->loops.items[id].address;
        loops[id].parent = parent == NONE ? NONE : places[parent];
        loops[id].depth = parent == NONE ? 0 : loops[parent].depth + 1;
        *LIST_ADD(analysis->loops) = loops[id];
    }
    free(ids);
    free(branches);
    return places;
}

void analyse_loops(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    if (analysis->loops.count)
        return;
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
    int64_t *places = list_loops(analysis, loops);
    LIST_EACH (part, result->loop_parts) {
        struct loop_row *row = &parts[part - result->loop_parts.items];
        if (!has_run(row) || places[part->loop] == NONE)
            continue;
        finish_part(analysis, row, part);
        row->parent = places[part->loop];
        *LIST_ADD(analysis->loop_parts) = *row;
    }
    LIST_SORT(analysis->loop_parts, compare_parts);
    free(places);
    free(side_entries);
    free(parts);
    free(loops);
}

#define ROW struct loop_row
#define PLACE                                                                                  \
    COLUMN_AS("function", place.function, NULL, TEXT, NULL), COLUMN(module, NULL, PATH, NULL), \
        COLUMN_AS("file", place.file, NULL, PATH, NULL),                                       \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(address, NULL, ID, NULL)
#define FIGURES                                                                                  \
    COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),                                     \
        COLUMN_AS("samples", self.samples, NULL, COUNT, NULL),                                   \
        COLUMN(entries, "Entries", AMOUNT, COUNTED), COLUMN(iterations, NULL, AMOUNT, COUNTED),  \
        COLUMN(mean_trips, "Trips", NUMBER, COUNTED), MAIN_WORK_COLUMNS("FLOPs", NULL, "Bytes"), \
        OTHER_WORK_COLUMNS(NULL, "Vector", "Bits", NULL)
#define LEGEND                                                                                 \
    "CPU time over all threads. Self, FLOPs and Bytes leave out inner loops and calls. Trips " \
    "are the machine code's, for each entry: a vector trip does several of the source's."
#define NO_LOOPS "No time was recorded in a loop. Loops are found only in x86-64 code."

static const struct column loop_columns[] = {
    COLUMN(name, "Loop", NAME, NULL),
    COLUMN(total_s, "Total", SECONDS, SAMPLED),
    COLUMN(total_share, NULL, SHARE, SAMPLED),
    PLACE,
    COLUMN(end_line, NULL, ID, NULL),
    COLUMN(depth, NULL, ID, NULL),
    COLUMN(parent, NULL, ID, NULL),
    FIGURES,
    COLUMN(dependence, NULL, TEXT, SAMPLED),
    COLUMN(verdicts, NULL, WORDS, MODELLED),
    COLUMN(traced_trips, NULL, AMOUNT, NULL),
    COLUMN(footprint_bytes, NULL, NUMBER, SAMPLED),
    COLUMN(stack_share, NULL, SHARE, SAMPLED),
    COUNT_ERROR_COLUMN,
    {0},
};

struct table loops_table(struct analysis *analysis)
{
    analyse_loops(analysis);
    describe_traces(analysis);
    return TABLE_OF("loops", analysis->loops, loop_columns, LEGEND, NO_LOOPS);
}

struct table loop_parts_table(struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("function", place.function, "Function", NAME, NULL),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        COLUMN(kind, "Part", TEXT, NULL),
        COLUMN(address, NULL, ID, NULL),
        COLUMN_AS("loop", parent, NULL, ID, NULL),
        FIGURES,
        {0},
    };
    analyse_loops(analysis);
    return TABLE_OF("loop_parts", analysis->loop_parts, columns, LEGEND, NO_LOOPS);
}

struct table loop_listing_table(struct analysis *analysis)
{
    analyse_loops(analysis);
    describe_traces(analysis);
    const struct loop_row *parts = analysis->loop_parts.items;
    analysis->loop_listing.count = 0;
    for (size_t i = 0, end = 0; i < analysis->loops.count; i++) {
        const struct loop_row *loop = &analysis->loops.items[i];
        size_t first = end;
        while (end < analysis->loop_parts.count && parts[end].parent == (int64_t)i)
            end++;
        *LIST_ADD(analysis->loop_listing) = *loop;
        for (size_t part = first; end - first > 1 && part < end; part++) {
            struct loop_row *row = LIST_ADD(analysis->loop_listing);
            *row = parts[part];
            row->depth = loop->depth + 1;
        }
    }
    return TABLE_OF("loops", analysis->loop_listing, loop_columns, LEGEND, NO_LOOPS,
                    .leaves_blanks = true);
}
