/* The loops, with what tracing and the advice tell of them. */
#include "passes/advice/advice.h"
#include "screen/screen.h"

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
    SYSTEM_COLUMN,
    {0},
};

/* The advice is about all of a loop's time. */
static const loop_list *listed_loops(const struct analysis *analysis)
{
    return analysis->shown_as ? &loops_of(analysis)->rows : &advice_of(analysis)->loops;
}

static struct table loops_table(const struct analysis *analysis)
{
    return TABLE_OF("loops", *listed_loops(analysis), loop_columns, LEGEND, NO_LOOPS);
}

static struct table loop_parts_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("function", "Function"),
        COLUMN(kind, "Part", TEXT, NULL),
        COLUMN(address, NULL, ID, NULL),
        COLUMN_AS("loop", parent, NULL, ID, NULL),
        FIGURES,
        {0},
    };
    return TABLE_OF("loop_parts", loops_of(analysis)->parts, columns, LEGEND, NO_LOOPS);
}

/* Each loop above its parts. */
static struct table loop_listing_table(const struct analysis *analysis)
{
    const struct loop_row *parts = loops_of(analysis)->parts.items;
    loop_list listing = {0};
    for (size_t i = 0, end = 0; i < listed_loops(analysis)->count; i++) {
        const struct loop_row *loop = &listed_loops(analysis)->items[i];
        size_t first = end;
        while (end < loops_of(analysis)->parts.count && parts[end].parent == (int64_t)i)
            end++;
        *LIST_ADD(listing) = *loop;
        for (size_t part = first; end - first > 1 && part < end; part++) {
            struct loop_row *row = LIST_ADD(listing);
            *row = parts[part];
            row->depth = loop->depth + 1;
        }
    }
    return OWNED_TABLE(analysis, "loops", listing, loop_columns, LEGEND, NO_LOOPS,
                       .leaves_blanks = true);
}

const struct view loop_listing_view = {
    .build = loop_listing_table, .left_out_of = JSON, .weight = "total_s"};

static void show_loops(struct screen *screen, const struct analysis *analysis,
                       const struct table *table)
{
    (void)table;
    screen_whole_table(screen, analysis_get(analysis, &loop_listing_view));
}

const struct view loops_view = {"loops",
                                "time, trips and work of each loop, with its parts",
                                .build = loops_table,
                                .follows = OF_HOTSPOTS,
                                .show = show_loops,
                                .left_out_of = PAGE,
                                .is_checked = true};

const struct view loop_parts_view = {"loop-parts", "the bodies, peels and remainders of the loops",
                                     .build = loop_parts_table, .follows = OF_HOTSPOTS,
                                     .left_out_of = PAGE};
