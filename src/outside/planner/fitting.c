#include "planner/fitting.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "planner/event_table.h"
#include "planner/recipe.h"

/* A group that lists fewer units may mean only those, as of one NUMA node. */
#define FEWEST_OF_A_SOCKET 8
#define FEWEST_WITHOUT_UNITS 4

static void set_text(char **text, char *owned)
{
    free(*text);
    *text = owned;
}

static bool is_in_word(const char *text, const char *at)
{
    return at > text && (formula_name_length(at - 1) || (at[-1] >= '0' && at[-1] <= '9'));
}

/* Where it stands in the text, other than as a part of a longer name; or NULL. */
static const char *find_whole(const char *text, const char *from, const char *wanted)
{
    size_t length = formula_name_length(wanted);
    const char *at = strcasestr(from, wanted);
    while (at && length && (is_in_word(text, at) || formula_name_length(at) != length))
        at = strcasestr(at + 1, wanted);
    return at;
}

static void replace_whole(char **text, const char *old, const char *new)
{
    char *changed = NULL;
    const char *rest = *text;
    for (const char *at; (at = find_whole(*text, rest, old)); rest = at + strlen(old))
        text_append(&changed, "%.*s%s", (int)(at - rest), rest, new);
    text_append(&changed, "%s", rest);
    set_text(text, changed);
}

static void replace_in_formulas(struct group *group, const char *old, const char *new)
{
    LIST_EACH (metric, group->metrics)
        replace_whole(&metric->formula, old, new);
}

/* The event is added if the group lacks it. The text is the group's. */
static const char *counter_of(struct group *group, const char *name)
{
    LIST_EACH (event, group->events)
        if (!strcasecmp(event->name, name))
            return event->counter;
    group_add_event(group, name, name);
    return group->events.items[group->events.count - 1].counter;
}

/* LIKWID reads the top-down shares from a register that holds fractions. Those cannot be summed
 * over threads or visits, so the slots of each kind are counted, and the formulas divide. */
static void count_top_down_slots(struct group *group)
{
    for (size_t i = 0, count = group->events.count; i < count; i++) {
        struct group_event *event = &group->events.items[i];
        const char *counter = event->counter;
        char *name = text_format("TOPDOWN_%s_SLOTS", event->name);
        if (text_matches(counter, "TMA+([0-9])", 0) && event_row_named(name)) {
            set_text(&event->name, text_in_capitals(name));
            char *share = text_format("(%s/%s)", counter, counter_of(group, "TOPDOWN_SLOTS"));
            replace_in_formulas(group, counter, share);
            free(share);
        }
        free(name);
    }
}

/* LIKWID's groups for Zen2 guess the traffic from two channels. A socket has eight. */
static void read_all_channels(struct group *group)
{
    static const char guess[] = "(DFC0+DFC1)*(4.0/(num_numadomains/num_sockets))";
    LIST_EACH (metric, group->metrics) {
        if (!strcasestr(metric->formula, guess))
            continue;
        char *sum = NULL;
        for (int channel = 0; channel < 8; channel++) {
            char *name = text_format("DRAM_CHANNEL_%d", channel);
            text_append(&sum, "%s%s", channel ? "+" : "(", counter_of(group, name));
            free(name);
        }
        text_append(&sum, ")");
        replace_whole(&metric->formula, guess, sum);
        free(sum);
    }
}

/* Precisions */

/* The events that count the operations, or the instructions, of all precisions together. */
#define MIXED_OPERATIONS \
    "@(PAPI_FP_OPS|RETIRED_SSE_AVX_FLOPS[:_]@(ALL|ANY)|FP_@(FIXED|SCALE)_OPS_SPEC)"
#define MIXED_INSTRUCTIONS                                                                 \
    "@(FP_COMP_OPS_EXE[:_]SSE_FP_@(PACKED|SCALAR)|UOPS_RETIRED[:_]*_SIMD|@(VFP|ASE)_SPEC|" \
    "AVX_INSTS[:_]*)"

static bool uses_event(const struct group *group, const struct group_metric *metric,
                       const char *pattern)
{
    LIST_EACH (event, group->events)
        if (text_matches(event->name, pattern, FNM_CASEFOLD) &&
            find_whole(metric->formula, metric->formula, event->counter))
            return true;
    return false;
}

/* LIKWID's FLOPS_DP and FLOPS_SP for Zen2 to Zen4 are one measurement under two labels. For older
 * CPUs they even guess how many operations an instruction has, which no label makes true. */
static void unmix_precisions(struct group *group)
{
    LIST_EACH (metric, group->metrics) {
        bool has_single = find_whole(metric->label, metric->label, "SP");
        bool has_double = find_whole(metric->label, metric->label, "DP");
        if (has_single == has_double ||
            !text_matches(metric->label, "*FLOP?(S)[]/]*", FNM_CASEFOLD))
            continue;
        if (uses_event(group, metric, MIXED_INSTRUCTIONS))
            set_text(&metric->formula, text_copy(counter_of(group, "OPS_OF_ONE_PRECISION")));
        else if (uses_event(group, metric, MIXED_OPERATIONS))
            replace_whole(&metric->label, has_single ? "SP" : "DP", "FP of all precisions");
    }
}

/* Units */

/* The places of an event's lines for units 0, 1, 2 and so on, as MBOX0C1, MBOX1C1, MBOX2C1. */
static id_list series_from(const struct group *group, const struct group_event *first)
{
    id_list series = {0};
    int kind = (int)strcspn(first->counter, "0");
    for (size_t before = SIZE_MAX; series.count != before;) {
        before = series.count;
        char *wanted =
            text_format("%.*s%zu%s", kind, first->counter, series.count, first->counter + kind + 1);
        LIST_EACH (event, group->events)
            if (!strcmp(event->counter, wanted) && !strcmp(event->name, first->name))
                *LIST_ADD(series) = event - group->events.items;
        free(wanted);
    }
    return series;
}

/* Whether every metric stays the same if the first unit has the counts of all. */
static bool is_only_summed(const struct group *group, const id_list *series)
{
    struct group_variables apart = group_variables(group), joined = group_variables(group);
    for (size_t i = 0; i < apart.count; i++)
        apart.items[i].value = joined.items[i].value = 2 + sqrt((double)i);
    struct formula_variable *counters = joined.items + FORMULA_SETTINGS;
    for (size_t i = 1; i < series->count; i++) {
        counters[series->items[0]].value += counters[series->items[i]].value;
        counters[series->items[i]].value = 0;
    }
    bool is_same = true;
    LIST_EACH (metric, group->metrics) {
        double value = formula_evaluate(metric->formula, apart.items, apart.count).value;
        is_same &= fabs(formula_evaluate(metric->formula, joined.items, joined.count).value -
                        value) <= 1e-9 * fabs(value);
    }
    free(apart.items);
    free(joined.items);
    return is_same;
}

/* The lines for each unit are kept where they can give the whole. */
static bool needs_joining(const struct group_event *first, size_t listed, bool is_too_long)
{
    struct recipe recipe = recipe_for(first->name, first->counter);
    recipe_free(&recipe);
    if (!recipe.units)
        return listed >= FEWEST_WITHOUT_UNITS;
    /* LIKWID's formulas for HBM are scaled to the units that they list. */
    if ((size_t)recipe.units > listed)
        return listed >= FEWEST_OF_A_SOCKET && !text_starts_with(first->counter, HBM);
    return is_too_long;
}

/* Takes "+0" out of sums. */
static void drop_zeroes(char *formula)
{
    char *to = formula;
    for (const char *from = formula; *from; from++) {
        if (from > formula && !strchr("+-*/(,eE", from[-1]) && text_starts_with(from, "+0") &&
            strchr("+)", from[2]))
            from++;
        else
            *to++ = *from;
    }
    *to = '\0';
}

/* MBOX0C1 becomes MBOX_C1, which chooses no unit and so has all. */
static void join_series(struct group *group, const id_list *series)
{
    struct group_event *first = &group->events.items[series->items[0]];
    char *counter = text_copy(first->counter);
    *strchr(counter, '0') = '_';
    replace_in_formulas(group, first->counter, counter);
    set_text(&first->counter, counter);
    for (size_t i = 1; i < series->count; i++) {
        struct group_event *event = &group->events.items[series->items[i]];
        replace_in_formulas(group, event->counter, "0");
        set_text(&event->name, NULL);
        set_text(&event->counter, NULL);
    }
    LIST_EACH (metric, group->metrics)
        drop_zeroes(metric->formula);
    size_t kept = 0;
    LIST_EACH (event, group->events)
        if (event->name)
            group->events.items[kept++] = *event;
    group->events.count = kept;
}

/* LIKWID lists an event for each unit of the sockets that it knows. This machine's may have more
 * units, or none; and a run may have fewer counters than the list has lines. */
static void join_units(struct group *group)
{
    bool is_too_long = group->events.count > MOST_SLOTS - 2; /* beside cycles and instructions */
    for (size_t i = 0; i < group->events.count; i++) {
        const struct group_event *event = &group->events.items[i];
        id_list series = recipe_unit_of(event->counter) ? (id_list){0} : series_from(group, event);
        if (series.count > 1 && needs_joining(event, series.count, is_too_long) &&
            is_only_summed(group, &series)) {
            join_series(group, &series);
            i = SIZE_MAX; /* the rest has moved up */
        }
        free(series.items);
    }
}

void group_fit(struct group *group)
{
    count_top_down_slots(group);
    read_all_channels(group);
    unmix_precisions(group);
    if (group->metrics.count)
        join_units(group);
}
