/* The roofline as a view. */
#include "analysis/work.h"
#include "passes/roofline/roofline.h"
#include "passes/roofline/text.h"

struct table roofline_columns(void)
{
#define ROW struct roofline_row
    static const struct column columns[] = {
        COLUMN(label, "", TEXT, NULL),
        COLUMN(name, "Loop, function or region", NAME, NULL),
        COLUMN(kind, NULL, TEXT, NULL),
        COLUMN_AS("function", place.function, NULL, TEXT, NULL),
        COLUMN(region, NULL, TEXT, NULL),
        COLUMN_AS("file", place.file, NULL, PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        COLUMN_AS("hottest_line", hottest.line, NULL, ID, SAMPLED),
        COLUMN(calls, NULL, AMOUNT, COUNTED),
        COLUMN(time_s, "Time", SECONDS, SAMPLED),
        COLUMN(cpu_s, NULL, SECONDS, SAMPLED),
        COLUMN(samples, NULL, COUNT, NULL),
        COLUMN(threads, "Thr", COUNT, COUNTED),
        COLUMN(gflops, "GFLOPS", NUMBER, SAMPLED),
        COLUMN(gintops, "GINTOPS", NUMBER, SAMPLED),
        COLUMN(rate_error, "+-", MARGIN, MODELLED),
        COLUMN_AS("gbytes_per_s", gbytes, NULL, NUMBER, SAMPLED),
        COLUMN(operations, NULL, TEXT, NULL),
        COLUMN(intensity, "Op/B", NUMBER, COUNTED),
        COLUMN(roof, "Roof", TEXT, MODELLED),
        COLUMN(roof_per_s, NULL, NUMBER, MODELLED),
        COLUMN(bound, "Bound", TEXT, MODELLED),
        COLUMN(headroom, "Room", FACTOR, MODELLED),
        COLUMN(peak_headroom, NULL, FACTOR, MODELLED),
        COLUMN_AS("counts_complete", is_whole, "", WHOLE, NULL),
        COLUMN_AS("l2_intensity", intensities[0], NULL, NUMBER, SIMULATED),
        COLUMN_AS("l3_intensity", intensities[1], NULL, NUMBER, SIMULATED),
        COLUMN_AS("dram_intensity", intensities[2], NULL, NUMBER, SIMULATED),
        COLUMN(counting_error, NULL, SHARE, MODELLED),
        COLUMN(times_perturbed, NULL, FLAG, NULL),
        {0},
    };
#undef ROW
    return (struct table){"roofline", columns, .row_size = sizeof(struct roofline_row)};
}

static struct table roofline_table(const struct analysis *analysis)
{
    return TABLE_OF(
        "roofline", roofline_of(analysis)->rows, roofline_columns().columns,
        "Time is each working thread's, without inner loops and calls; +- is the rate's error, "
        "from sampling and counting. Op/B is FLOPs, or "
        "for integer code operations, for each byte that the instructions move. Roof is "
        "the nearest above at that many threads, and Room the speed-up that reaches it. A GPU's "
        "kernel has its time on the device, and its DRAM's bytes.",
        result_has_rates(analysis->result)
            ? "Nothing ran long enough to have a rate; use a larger input."
        : analysis->result->runs.items->work_differs
            ? NO_RATES_OF_DIFFERENT_WORK
            : "Rates need work and unperturbed times: use `eaves roofline`, or `eaves join`.");
}

const struct view roofline_view = {"roofline", "rates, and the room under the machine's roofs",
                                   .build = roofline_table, .show = show_roofline};

const struct source roofline_pass = {.warn = warn_of_other_machine,
                                     .views = VIEWS(&roofline_view, &machine_view, &topology_view)};
