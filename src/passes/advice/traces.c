/* The evidence behind the advice: each loop's dependences and accesses. */
#include "passes/advice/rules.h"

static struct place place_of(const struct result *result, int64_t id)
{
    if (id == NONE)
        return (struct place){NULL, NULL, NONE};
    const struct result_context *context = &result->contexts.items[id];
    return place_at(result, context->function, context->file, context->line);
}

/* The heaviest comes first. Ends with NULL. */
static const struct facts **hot_loops(struct analysis *analysis)
{
    analyse_advice(analysis);
    const struct facts **loops = analysis_new(analysis, analysis->loops.count + 1, sizeof(void *));
    size_t count = 0;
    LIST_EACH (row, analysis->loops)
        if (analysis->facts && analysis->facts[row->id].samples)
            loops[count++] = &analysis->facts[row->id];
    return loops;
}

static void add_dependences(struct analysis *analysis, const struct facts *loop)
{
    static const char *const reductions[REDUCTION_COUNT] = {"last", "sum", "product", "extreme",
                                                            "and",  "or",  "xor"};
    for (int kind = DEPENDENCE_KIND_COUNT; kind--;)
        LIST_EACH (each, loop->dependences) {
            const struct result_dependence *own = *each;
            if (own->kind != kind)
                continue;
            *LIST_ADD(analysis->dependences) = (struct dependence_row){
                .name = loop->row->name,
                .kind = dependence_name(own->kind),
                .through = own->in_memory ? "memory" : "register",
                .operation = own->reduction == NONE ? NULL : reductions[own->reduction],
                .from = own->source == NONE ? NULL : context_text(analysis, own->source),
                .to = context_text(analysis, own->sink),
                .place = loop->row->place,
                .source = place_of(analysis->result, own->source),
                .sink = place_of(analysis->result, own->sink),
                .least_distance = own->least_distance,
                .most_distance = own->most_distance,
                .ties_trips = kind >= DEPENDENCE_FLOW,
                .is_forward = own->is_forward,
            };
        }
}

struct table dependences_table(struct analysis *analysis)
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
        {0},
    };
#undef ROW
    if (!analysis->dependences.count)
        for (const struct facts **loop = hot_loops(analysis); *loop; loop++)
            add_dependences(analysis, *loop);
    return TABLE_OF(
        "dependences", analysis->dependences, columns,
        "From a line in one trip to a line in a later one, as seen in windows. Least and Most are "
        "the distance in trips of the machine code, up to 256. Inductions, reductions, private "
        "temporaries and kept loads do not tie trips together.",
        analysis->facts ? "No dependence was observed." : NOT_ANALYSED);
}

static const char *const patterns[PATTERN_COUNT] = {NULL, "constant", "unit", "fixed", "irregular"};

static bool is_alike(const struct access_row *a, const struct access_row *b)
{
    return a->at.line == b->at.line && a->at.file == b->at.file && a->pattern == b->pattern &&
           a->kind == b->kind && a->size == b->size &&
           (a->stride == b->stride || (isnan(a->stride) && isnan(b->stride)));
}

static void add_access(struct analysis *analysis, size_t first, struct access_row row)
{
    struct access_row *same = analysis->accesses.items + first,
                      *end = analysis->accesses.items + analysis->accesses.count;
    while (same < end && !is_alike(same, &row))
        same++;
    if (same == end) {
        *LIST_ADD(analysis->accesses) = row;
        return;
    }
    double part = share_of(row.share, same->share + row.share);
    same->instructions++;
    same->share += row.share;
    same->stack_share += part * (row.stack_share - same->stack_share);
    same->miss_rate += part * (row.miss_rate - same->miss_rate);
    same->outer_stride = same->outer_stride == row.outer_stride ? row.outer_stride : NAN;
}

static double accesses_seen(const struct facts *loop, bool on_stack)
{
    double count = 0;
    LIST_EACH (each, loop->accesses)
        count += (double)(on_stack ? (*each)->on_stack : (*each)->count);
    return count;
}

static void add_accesses(struct analysis *analysis, const struct facts *loop)
{
    static const char *const kinds[] = {NULL, "load", "store", "update"};
    size_t first = analysis->accesses.count;
    double all = accesses_seen(loop, false);
    LIST_EACH (each, loop->accesses) {
        const struct result_access *own = *each;
        add_access(analysis, first,
                   (struct access_row){
                       .name = loop->row->name,
                       .where = context_text(analysis, own->context),
                       .kind = kinds[own->reads + 2 * own->writes],
                       .pattern = patterns[own->pattern],
                       .place = loop->row->place,
                       .at = place_of(analysis->result, own->context),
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

struct table accesses_table(struct analysis *analysis)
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
    if (!analysis->accesses.count)
        for (const struct facts **loop = hot_loops(analysis); *loop; loop++)
            add_accesses(analysis, *loop);
    return TABLE_OF(
        "accesses", analysis->accesses, columns,
        "As seen in windows; alike accesses of a line are one row. Stride is in bytes from one "
        "trip of "
        "the machine code to the next, and Outer from one visit to the next. Misses are simulated.",
        analysis->facts ? "No access of a hot loop was traced." : NOT_ANALYSED,
        .leaves_blanks = true);
}

void describe_traces(struct analysis *analysis)
{
    analyse_advice(analysis);
    LIST_EACH (row, analysis->loops) {
        const struct facts *loop = analysis->facts ? &analysis->facts[row->id] : NULL;
        if (!loop)
            return;
        row->traced_trips = loop->trips_seen;
        row->footprint_bytes = loop->touched_bytes;
        row->stack_share = share_of(accesses_seen(loop, true), accesses_seen(loop, false));
    }
}
