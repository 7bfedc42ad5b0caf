/* The evidence behind the advice: each loop's dependences and accesses. */
#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/carriers.h"
#include "passes/advice/dependences.h"
#include "screen/screen.h"

struct dependence_row {
    const char *name, *kind, *through, *operation, *direction, *from, *to;
    struct place place, source, sink;
    int64_t least_distance, most_distance, ties_trips, is_forward;
};

typedef LIST(struct dependence_row) dependence_list;

struct access_row {
    const char *name, *where, *kind, *pattern;
    struct place place, at;
    int64_t size, instructions;
    double share, stack_share, stride, outer_stride, miss_rate;
};

typedef LIST(struct access_row) access_list;

/* The heaviest comes first. Ends with NULL. */
static const struct facts **hot_loops(const struct analysis *analysis)
{
    const struct advice *advice = advice_of(analysis);
    const struct facts **loops = analysis_new(analysis, advice->loops.count + 1, sizeof(void *));
    size_t count = 0;
    LIST_EACH (row, advice->loops)
        if (advice->facts && advice->facts[row->id].samples)
            loops[count++] = &advice->facts[row->id];
    return loops;
}

static void add_dependences(const struct analysis *analysis, dependence_list *rows,
                            const struct facts *loop)
{
    static const char *const reductions[REDUCTION_COUNT] = {"last", "sum", "product", "extreme",
                                                            "and",  "or",  "xor"};
    static const char *const directions[DIRECTION_COUNT] = {NULL, "<,=", "<,<", "<,>"};
    for (int kind = DEPENDENCE_KIND_COUNT; kind--;)
        LIST_EACH (each, loop->dependences) {
            const struct result_dependence *own = *each;
            if (own->kind != kind)
                continue;
            *LIST_ADD(*rows) = (struct dependence_row){
                .name = loop->row->name,
                .kind = dependence_name(own->kind),
                .through = own->in_memory ? "memory" : "register",
                .operation = own->reduction == NONE ? NULL : reductions[own->reduction],
                .direction = directions[own->direction],
                .from = own->source == NONE ? NULL : context_text(analysis, own->source),
                .to = context_text(analysis, own->sink),
                .place = loop->row->place,
                .source = context_place(analysis->result, own->source),
                .sink = context_place(analysis->result, own->sink),
                .least_distance = own->least_distance,
                .most_distance = own->most_distance,
                .ties_trips = dependence_ties(analysis, loop, own),
                .is_forward = own->is_forward,
            };
        }
}

static struct table dependences_table(const struct analysis *analysis)
{
#define ROW struct dependence_row
    static const struct column columns[] = {
        COLUMN(name, "Loop", NAME, NULL),
        PLACE_COLUMNS,
        COLUMN(kind, "Kind", TEXT, SAMPLED),
        COLUMN(through, "Through", TEXT, NULL),
        COLUMN(operation, NULL, TEXT, NULL),
        COLUMN(from, "From", TEXT, NULL),
        COLUMN(to, "To", TEXT, NULL),
        COLUMN_AS("source_file", source.file, NULL, PATH, NULL),
        COLUMN_AS("source_line", source.line, NULL, ID, NULL),
        COLUMN_AS("sink_file", sink.file, NULL, PATH, NULL),
        COLUMN_AS("sink_line", sink.line, NULL, ID, NULL),
        COLUMN(least_distance, "Least", ID, SAMPLED),
        COLUMN(most_distance, "Most", ID, SAMPLED),
        COLUMN(ties_trips, NULL, FLAG, NULL),
        COLUMN(is_forward, NULL, FLAG, NULL),
        COLUMN(direction, NULL, TEXT, SAMPLED),
        {0},
    };
#undef ROW
    dependence_list rows = {0};
    for (const struct facts **loop = hot_loops(analysis); *loop; loop++)
        add_dependences(analysis, &rows, *loop);
    return OWNED_TABLE(
        analysis, "dependences", rows, columns,
        "From a line in one trip to a line in a later one, as seen in windows. Least and Most are "
        "the distance in trips of the machine code, up to 256. Not all tie the trips together; the "
        "advice says which do.",
        advice_of(analysis)->facts ? "No dependence was observed." : NOT_ANALYSED);
}

static const char *const patterns[PATTERN_COUNT] = {NULL, "constant", "unit", "fixed", "irregular"};

static bool is_alike(const struct access_row *a, const struct access_row *b)
{
    return a->at.line == b->at.line && a->at.file == b->at.file && a->pattern == b->pattern &&
           a->kind == b->kind && a->size == b->size &&
           (a->stride == b->stride || (isnan(a->stride) && isnan(b->stride)));
}

static void add_access(access_list *rows, size_t first, struct access_row row)
{
    struct access_row *same = rows->items + first, *end = rows->items + rows->count;
    while (same < end && !is_alike(same, &row))
        same++;
    if (same == end) {
        *LIST_ADD(*rows) = row;
        return;
    }
    double part = share_of(row.share, same->share + row.share);
    same->instructions++;
    same->share += row.share;
    same->stack_share += part * (row.stack_share - same->stack_share);
    same->miss_rate += part * (row.miss_rate - same->miss_rate);
    same->outer_stride = same->outer_stride == row.outer_stride ? row.outer_stride : NAN;
}

static void add_accesses(const struct analysis *analysis, access_list *rows,
                         const struct facts *loop)
{
    static const char *const kinds[] = {NULL, "load", "store", "update"};
    size_t first = rows->count;
    double all = accesses_seen(loop, false);
    LIST_EACH (each, loop->accesses) {
        const struct result_access *own = *each;
        add_access(rows, first,
                   (struct access_row){
                       .name = loop->row->name,
                       .where = context_text(analysis, own->context),
                       .kind = kinds[own->reads + 2 * own->writes],
                       .pattern = patterns[own->pattern],
                       .place = loop->row->place,
                       .at = context_place(analysis->result, own->context),
                       .size = own->size,
                       .instructions = 1,
                       .share = share_of((double)own->count, all),
                       .stack_share = share_of((double)own->on_stack, (double)own->count),
                       .stride = own->stride,
                       .outer_stride = own->outer_stride,
                       .miss_rate = own->miss_rate,
                   });
    }
}

static struct table accesses_table(const struct analysis *analysis)
{
#define ROW struct access_row
    static const struct column columns[] = {
        COLUMN(name, NULL, NAME, NULL),
        PLACE_COLUMNS,
        COLUMN(where, "At", NAME, NULL),
        COLUMN_AS("access_file", at.file, NULL, PATH, NULL),
        COLUMN_AS("access_line", at.line, NULL, ID, NULL),
        COLUMN(kind, "Kind", TEXT, NULL),
        COLUMN(size, "Size", COUNT, NULL),
        COLUMN(instructions, NULL, COUNT, NULL),
        COLUMN(share, "Share", SHARE, SAMPLED),
        COLUMN(pattern, "Pattern", TEXT, SAMPLED),
        COLUMN(stride, "Stride", EXACT, SAMPLED),
        COLUMN(outer_stride, "Outer", EXACT, SAMPLED),
        COLUMN(stack_share, "Stack", SHARE, SAMPLED),
        COLUMN_AS("l1_miss_rate", miss_rate, "L1 miss", SHARE, SIMULATED),
        {0},
    };
#undef ROW
    access_list rows = {0};
    for (const struct facts **loop = hot_loops(analysis); *loop; loop++)
        add_accesses(analysis, &rows, *loop);
    return OWNED_TABLE(
        analysis, "accesses", rows, columns,
        "As seen in windows; alike accesses of a line are one row. Stride is in bytes from one "
        "trip of "
        "the machine code to the next, and Outer from one visit to the next. Misses are simulated.",
        advice_of(analysis)->facts ? "No access of a hot loop was traced." : NOT_ANALYSED,
        .leaves_blanks = true);
}

static char *access_title(const void *row)
{
    return text_copy(((const struct access_row *)row)->name);
}

static void show_accesses(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    (void)analysis;
    screen_passages(screen, table, access_title, screen->limit);
}

const struct view dependences_view = {
    "dependences", "what passes from trip to trip of each hot loop", .build = dependences_table};

const struct view accesses_view = {"accesses", "the strides and misses of each hot loop's accesses",
                                   .build = accesses_table, .show = show_accesses};
