/* The flat views: CPU time by function, module and line. */
#include "analysis/hotspots.h"
#include "sources/cpu/cpu.h"

#define MANY_ROWS 1000
#define FUNCTIONS_FACTOR 5

#define ROW struct hotspot_row
#define TIMES                                                                                  \
    COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),                                   \
        COLUMN(self_share, "", SHARE, SAMPLED), COLUMN(self_error_s, "+-", SECONDS, MODELLED), \
        COLUMN(total_s, "Total", SECONDS, SAMPLED), COLUMN(total_share, NULL, SHARE, SAMPLED)
#define LEVELS(idle, poor, ok, ideal, over)                                                   \
    COLUMN_AS("utilisation.idle_s", self.by_level[BUSY_IDLE], idle, SECONDS, SAMPLED),        \
        COLUMN_AS("utilisation.poor_s", self.by_level[BUSY_POOR], poor, SECONDS, SAMPLED),    \
        COLUMN_AS("utilisation.ok_s", self.by_level[BUSY_OK], ok, SECONDS, SAMPLED),          \
        COLUMN_AS("utilisation.ideal_s", self.by_level[BUSY_IDEAL], ideal, SECONDS, SAMPLED), \
        COLUMN_AS("utilisation.over_s", self.by_level[BUSY_OVER], over, SECONDS, SAMPLED)
#define LEGEND "CPU time over all threads. +- is the 95% sampling error of Self."
#define NO_SAMPLES "No CPU time was recorded."

static struct table functions_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        TIMES,
        COLUMN(module, "Module", PATH, NULL),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN_AS("useful_s", self.useful, NULL, SECONDS, SAMPLED),
        COLUMN_AS("samples", self.samples, NULL, COUNT, NULL),
        LEVELS(NULL, NULL, NULL, NULL, NULL),
        COLUMN(calls, NULL, AMOUNT, COUNTED),
        MAIN_WORK_COLUMNS("FLOPs", NULL, NULL),
        COLUMN(events, NULL, EVENTS, NULL),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COUNT_ERROR_COLUMN,
        SYSTEM_COLUMN,
        {0},
    };
    return TABLE_OF("functions", *functions_of(analysis), columns, LEGEND, NO_SAMPLES);
}

static struct table utilisation_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Function", NAME, NULL),
        COLUMN_AS("self_s", self.cpu, "Self", SECONDS, SAMPLED),
        LEVELS("Idle", "Poor", "Ok", "Ideal", "Over"),
        {0},
    };
    return TABLE_OF(
        "utilisation", *functions_of(analysis), columns,
        "Self CPU time by the share of the node's cores that did useful work meanwhile: "
        "none, up to 50%, up to 85%, about all, and more threads than CPUs.",
        NO_SAMPLES);
}

static struct table modules_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN_AS("name", place.function, "Module", NAME, NULL),
        TIMES,
        COLUMN_AS("path", module, NULL, PATH, NULL),
        MAIN_WORK_COLUMNS("FLOPs", "Int ops", "Bytes"),
        OTHER_WORK_COLUMNS(NULL, NULL, NULL, NULL),
        COUNT_ERROR_COLUMN,
        {0},
    };
    return TABLE_OF("modules", *modules_of(analysis), columns, LEGEND, NO_SAMPLES);
}

static struct table lines_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("function", "Function"),
        TIMES,
        COLUMN_AS("text", source, "Text", TEXT, NULL),
        MAIN_WORK_COLUMNS(NULL, NULL, NULL),
        WORK_COLUMN(instructions, NULL, AMOUNT),
        WHOLE_COLUMN,
        {0},
    };
    return TABLE_OF("lines", *lines_of(analysis), columns, LEGEND, NO_SAMPLES);
}

/* People search the first selection's functions by name. */
static size_t room_for_functions(size_t room)
{
    return room >= MANY_ROWS ? FUNCTIONS_FACTOR * room : room;
}

const struct view functions_view = {
    "functions",           "CPU time by function", .build = functions_table,
    .is_checked = true,    .weight = "total_s",    .page_rows = room_for_functions,
    .follows = OF_HOTSPOTS};

const struct view modules_view = {"modules",
                                  "CPU time by program and library",
                                  .build = modules_table,
                                  .follows = OF_HOTSPOTS,
                                  .is_checked = true,
                                  .weight = "total_s"};

const struct view lines_view = {"lines", "CPU time by source line", .build = lines_table,
                                .follows = OF_HOTSPOTS};

const struct view utilisation_view = {
    "utilisation", "each function's time by how many cores were busy", .build = utilisation_table,
    .follows = OF_HOTSPOTS, .left_out_of = PAGE};
