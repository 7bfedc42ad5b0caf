/* The advice as a view, and as findings. */
#include "analysis/conclusions.h"
#include "passes/advice/advice.h"
#include "passes/advice/read_loops.h"
#include "passes/advice/text.h"

#define LEAST_SHARE 0.05 /* of the elapsed time */
#define MOST_FINDINGS 3

/* The advice that gains the most on the cores which the run had. */
static void rule_loops(const struct analysis *analysis, struct conclusions *conclusions)
{
    double least = fmax(LEAST_SHARE * analysis_region(analysis)->elapsed_s, NOTABLE_SECONDS);
    size_t found = 0;
    if (!analysis->result->traces.count)
        return;
    LIST_EACH (row, advice_of(analysis)->rows)
        if (row->finding && row->gain_high_s >= least && found++ < MOST_FINDINGS)
            add_finding(conclusions,
                        (struct finding){row->finding, NULL, row->evidence, row->action,
                                         row->loop.place, .gain_s = row->gain_high_s});
}

static struct table advice_table(const struct analysis *analysis)
{
#define ROW struct advice_row
    static const struct column columns[] = {
        COLUMN(number, "", ID, NULL),
        COLUMN_AS("name", short_name, "Loop", NAME, NULL),
        COLUMN_AS("loop", loop.name, NULL, TEXT, NULL),
        COLUMN_AS("function", loop.place.function, NULL, TEXT, NULL),
        COLUMN_AS("file", loop.place.file, NULL, PATH, NULL),
        COLUMN_AS("line", loop.place.line, NULL, ID, NULL),
        COLUMN_AS("end_line", loop.end_line, NULL, ID, NULL),
        COLUMN(time_s, NULL, SECONDS, SAMPLED),
        COLUMN(share, "Time", SHARE, SAMPLED),
        COLUMN_AS("mean_trips", loop.mean_trips, "Trips", NUMBER, COUNTED),
        COLUMN(visit_s, "Visit", SECONDS, SAMPLED),
        COLUMN_AS("vector_share", loop.work.vector_share, NULL, SHARE, COUNTED),
        COLUMN_AS("dependence", loop.dependence, NULL, TEXT, SAMPLED),
        COLUMN(gain, "Saves", TEXT, MODELLED),
        COLUMN(label, "Verdict", PHRASE, MODELLED),
        COLUMN(verdict, NULL, TEXT, MODELLED),
        COLUMN(summary, NULL, TEXT, NULL),
        COLUMN(speedup_low, NULL, FACTOR, MODELLED),
        COLUMN(speedup_high, NULL, FACTOR, MODELLED),
        COLUMN(gain_low_s, NULL, SECONDS, MODELLED),
        COLUMN(gain_high_s, NULL, SECONDS, MODELLED),
        COLUMN(needs_hardware, NULL, FLAG, NULL),
        COLUMN(evidence, NULL, TEXT, NULL),
        COLUMN(action, NULL, TEXT, NULL),
        COLUMN(remark, NULL, TEXT, NULL),
        COLUMN(remark_text, NULL, TEXT, NULL),
        COLUMN(speedup, NULL, FACTOR, MODELLED),
        COLUMN(gain_s, NULL, SECONDS, MODELLED),
        COLUMN(directive, NULL, TEXT, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("advice", advice_of(analysis)->rows, columns,
                    "Time and Saves are shares of the run, with inner loops and calls. Saves is "
                    "modelled, and does not add up over loops that hold each other. Dependences "
                    "are those of this input, on one rank.",
                    !advice_of(analysis)->facts ? NOT_ANALYSED
                    : result_has_rates(analysis->result)
                        ? "No loop ran long enough to be judged; use a larger input."
                    : analysis->result->runs.items->work_differs
                        ? NO_RATES_OF_DIFFERENT_WORK
                        : "Verdicts need the times of a native run: `eaves join` one to this, or "
                          "use `eaves advise`.",
                    .leaves_blanks = true);
}

static void show_advice(struct screen *screen, const struct analysis *analysis,
                        const struct table *table)
{
    screen_advice(screen, analysis, table->count);
}

const struct view advice_view = {"advice", "which loops to vectorize, thread or offload, and why",
                                 .build = advice_table, .show = show_advice};

const struct source advice_pass = {
    .merge_size = sizeof(struct traced_heads),
    .fold = fold_traced_heads,
    .review = read_traced_loops,
    .rules = RULES({rule_loops, BEARS_ALL}),
    .views = VIEWS(&loops_view, &loop_listing_view, &loop_parts_view, &advice_view,
                   &dependences_view, &accesses_view, &offload_view, &plan_view, &build_view),
};
