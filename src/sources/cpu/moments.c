/* When the samples were taken: the rows for --from and --to, and the page's for its timeline. */
#include <stdlib.h>

#include "analysis/hotspots.h"
#include "base/hash.h"
#include "merge/fold.h"
#include "sources/cpu/cpu.h"

#define ROWS_OF_JOB 65536
#define MOST_ROWS_OF_PROCESS 8192
#define FEWEST_ROWS_OF_PROCESS 2
#define MOMENTS_FOR_EACH_ROW 4
#define MOST_ROWS_OF_PAGE 12000
#define ROWS_FOR_EACH_NODE 2 /* that the page has room for in a tree */
#define PATHS_FOR_EACH_ROW 2

typedef LIST(struct result_moment) moment_list;

/* Keeps the rows that evenly spaced marks on their summed time fall in, each with the time of its
 * marks. On average every sum stays as it was. */
static void thin(moment_list *rows, size_t most, uint64_t seed)
{
    double spacing = 0;
    LIST_EACH (row, *rows)
        spacing += (double)row->cpu / (double)most;
    if (rows->count <= most || spacing <= 0)
        return;
    double position = (double)(hash_word(seed + 1) >> 11) / 0x1p53;
    size_t kept = 0;
    LIST_EACH (row, *rows) {
        double marks = floor(position += (double)row->cpu / spacing);
        position -= marks;
        row->count = MIN(row->count, (int64_t)marks);
        row->cpu = (int64_t)fmin(marks * spacing, 0x1p62);
        if (marks > 0)
            rows->items[kept++] = *row;
    }
    rows->count = kept;
}

static void add_moment(moment_list *rows, struct map *known, struct result_moment key,
                       int64_t count, int64_t cpu)
{
    struct result_moment *row =
        LIST_AT(*rows, known, KEY(key.context, key.region_set, key.step), key);
    row->count = count_add(row->count, count, 1);
    row->cpu = count_add(row->cpu, cpu, 1);
}

struct gathering {
    moment_list rows;
    struct map known;
    int64_t (*places)[2]; /* for each tally: its context, plus one, and its set */
    size_t stride;        /* so many moments go as one, where most would be thinned away */
};

static void add_tally(struct fold *fold, struct gathering *all, const struct moment *moment,
                      double cpu)
{
    long index = segment_reader_index(fold->reader, BLOCK_TALLIES, moment->tally);
    if (index < 0)
        return;
    const struct segment_tally *tally = fold_record(fold, BLOCK_TALLIES, index);
    int64_t *place = all->places[index];
    if (!place[0]) {
        place[0] = fold_tally_context(fold, tally) + 1;
        place[1] = fold_region_set(fold, tally->sets);
    }
    double time = fold_moment_time(fold, moment);
    double step = fmin(time / (double)(fold->result->runs.items->elapsed + 1) * MOMENT_STEPS,
                       MOMENT_STEPS - 1);
    add_moment(&all->rows, &all->known,
               (struct result_moment){fold->process, place[0] - 1, place[1], (int64_t)step, 0, 0},
               1, (int64_t)cpu);
}

static void add_thread(struct fold *fold, struct gathering *all,
                       const struct segment_moments *moments)
{
    for (size_t first = 0; first < moments->used; first += all->stride) {
        size_t count = MIN(all->stride, moments->used - first);
        double cpu = 0;
        for (size_t i = first; i < first + count; i++)
            cpu += moments->at[i].cpu;
        size_t chosen = (hash_combine(first, (uint64_t)fold->process) >> 32) * count >> 32;
        add_tally(fold, all, &moments->at[first + chosen], cpu);
    }
}

/* The times of a counted run are corrected by function, which says nothing of when. */
void fold_moments(struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    if (fold->wants_only_times || header->count_plan.is_asked)
        return;
    size_t most = CLAMP(ROWS_OF_JOB / MAX(header->world_size, 1), FEWEST_ROWS_OF_PROCESS,
                        MOST_ROWS_OF_PROCESS);
    size_t used = 0;
    for (size_t i = 0; i < fold_count(fold, BLOCK_MOMENTS); i++)
        used += ((const struct segment_moments *)fold_record(fold, BLOCK_MOMENTS, i))->used;
    struct gathering all = {.places =
                                memory_new(fold_count(fold, BLOCK_TALLIES), sizeof *all.places),
                            .stride = used / (MOMENTS_FOR_EACH_ROW * most) + 1};
    for (size_t i = 0; i < fold_count(fold, BLOCK_MOMENTS); i++)
        add_thread(fold, &all, fold_record(fold, BLOCK_MOMENTS, i));
    thin(&all.rows, most, (uint64_t)fold->process);
    LIST_EACH (row, all.rows)
        *LIST_ADD(fold->result->moments) = *row;
    free(all.places);
    free(all.rows.items);
    map_free(&all.known);
}

struct path_row {
    struct hotspot_row function;
    struct place place;
    int64_t parent;
};

struct moment_row {
    int64_t path, step, samples;
    double self_s;
};

struct page_moments {
    LIST(struct moment_row) rows;
    LIST(struct path_row) paths; /* each after its parent */
};

static moment_list selected_moments(const struct analysis *analysis, size_t most)
{
    moment_list rows = {0};
    struct map known = {0};
    LIST_EACH (moment, analysis->result->moments)
        if (selects_moment(analysis, moment))
            add_moment(
                &rows, &known,
                (struct result_moment){.context = moment->context,
                                       .step = moment->step * TIMELINE_BUCKETS / MOMENT_STEPS},
                moment->count, moment->cpu);
    map_free(&known);
    thin(&rows, most, 0);
    return rows;
}

/* Returns how many contexts those rows have on their paths. */
static size_t mark_paths(const struct result *result, const moment_list *rows, int64_t *marks)
{
    size_t count = 0;
    for (size_t i = 0; i < result->contexts.count; i++)
        marks[i] = NONE;
    LIST_EACH (row, *rows)
        for (int64_t at = row->context; at != NONE && marks[at] == NONE;
             at = result->contexts.items[at].parent)
            marks[at] = (int64_t)count++;
    return count;
}

static void choose_moments(const struct analysis *analysis, struct page_moments *page)
{
    const struct result *result = analysis->result;
    size_t most = CLAMP(ROWS_FOR_EACH_NODE * analysis->query.most_nodes, 1, MOST_ROWS_OF_PAGE);
    moment_list rows = selected_moments(analysis, most);
    int64_t *paths = NEW(int64_t, result->contexts.count);
    while (mark_paths(result, &rows, paths) > PATHS_FOR_EACH_ROW * most && rows.count > 2)
        thin(&rows, rows.count / 2, 0);
    for (int64_t id = 0; id < (int64_t)result->contexts.count; id++) {
        const struct result_context *context = &result->contexts.items[id];
        if (paths[id] == NONE)
            continue;
        paths[id] = (int64_t)page->paths.count;
        *LIST_ADD(page->paths) =
            (struct path_row){function_row(result, context->function), context_place(result, id),
                              context->parent == NONE ? NONE : paths[context->parent]};
    }
    LIST_EACH (row, rows)
        *LIST_ADD(page->rows) =
            (struct moment_row){paths[row->context], row->step, row->count, seconds(row->cpu)};
    analysis_own(analysis, page->rows.items);
    analysis_own(analysis, page->paths.items);
    free(paths);
    free(rows.items);
}
const struct page_moments *page_moments_of(const struct analysis *analysis);
ANALYSIS_PART(struct page_moments, page_moments_of, choose_moments)

static struct table moments_table(const struct analysis *analysis)
{
#define ROW struct moment_row
    static const struct column columns[] = {COLUMN(path, NULL, ID, NULL),
                                            COLUMN(step, NULL, ID, NULL),
                                            COLUMN(samples, NULL, COUNT, NULL),
                                            COLUMN(self_s, NULL, SECONDS, SAMPLED),
                                            {0}};
#undef ROW
    return TABLE_OF("moments", page_moments_of(analysis)->rows, columns, .legend = NULL);
}

static struct table paths_table(const struct analysis *analysis)
{
#define ROW struct path_row
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, NULL, NAME, NULL),
        COLUMN_AS("module", function.module, NULL, PATH, NULL),
        COLUMN_AS("kind", function.kind, NULL, TEXT, NULL),
        COLUMN_AS("file", function.place.file, NULL, PATH, NULL),
        COLUMN_AS("line", function.place.line, NULL, ID, NULL),
        COLUMN_AS("at_file", place.file, NULL, PATH, NULL),
        COLUMN_AS("at_line", place.line, NULL, ID, NULL),
        COLUMN_AS("caller", parent, NULL, ID, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("moment_paths", page_moments_of(analysis)->paths, columns, .legend = NULL);
}

/* They have been chosen to fit. */
static size_t room_for_all(size_t room)
{
    (void)room;
    return SIZE_MAX;
}

const struct view moments_view = {
    .build = moments_table, .left_out_of = JSON, .page_rows = room_for_all};
const struct view moment_paths_view = {
    .build = paths_table, .left_out_of = JSON, .page_rows = room_for_all};
