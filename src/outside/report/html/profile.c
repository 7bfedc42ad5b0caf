/* The page of one result. The viewer computes next to no figure, so the page holds the tables of
 * each selection that it offers: the likeliest first, until it is large or has taken long enough.
 */
#include <stdlib.h>

#include "analysis/processes.h"
#include "analysis/regions.h"
#include "analysis/run.h"
#include "base/text.h"
#include "passes/roofline/roofline.h"
#include "passes/waits/waits.h"
#include "report/html/scope.h"
#include "report/report.h"

#define ROWS_OF_FIRST MOST_LANES
#define ROWS_OF_OTHERS 400
#define MOST_SINGLE_RANKS 32
#define RANK_BLOCKS 8
#define FIRST_REGIONS 3
#define DIGITS_OF_CALLS 13

/* Selections of both a region and ranks get only the smaller room. */
#define ROOM (16 << 20)
#define SMALLER_ROOM (4 << 20)
#define MOST_SCOPES 400
/* In rows of the result, each time that they are read. A context costs more than a sample. */
#define EFFORT 60000000
#define CONTEXT_EFFORT 40

typedef LIST(struct query) selection_list;

struct plan_of_page {
    struct document document;
    const struct result *result;
    struct lanes lanes;
    selection_list ranks, written;
    size_t most_scopes, left_out;
};

static void add_ranks(selection_list *ranks, int64_t first, int64_t last)
{
    *LIST_ADD(*ranks) = (struct query){.rank = first, .last_rank = last};
}

/* Each rank; or of many, the busiest, the least busy, and blocks of all. */
static selection_list choose_ranks(const struct analysis *whole)
{
    selection_list ranks = {0};
    const struct process_row *busiest = NULL, *idlest = NULL;
    int64_t count = 0;
    LIST_EACH (process, *processes_of(whole)) {
        if (process->rank == NONE)
            continue;
        busiest = !busiest || process->outside_mpi_s > busiest->outside_mpi_s ? process : busiest;
        idlest = !idlest || process->outside_mpi_s < idlest->outside_mpi_s ? process : idlest;
        count = MAX(count, process->rank + 1);
    }
    int64_t size = count > MOST_SINGLE_RANKS ? (count + RANK_BLOCKS - 1) / RANK_BLOCKS : 1;
    if (whole->result->pools.count)
        size = roundup(size, result_pool_size(count));
    if (size > 1 && busiest && idlest) {
        add_ranks(&ranks, busiest->rank, busiest->rank);
        add_ranks(&ranks, idlest->rank, idlest->rank);
    }
    for (int64_t first = 0; count > 1 && first < count; first += size)
        add_ranks(&ranks, first, MIN(first + size, count) - 1);
    return ranks;
}

static bool is_written(const struct plan_of_page *plan, struct query wanted)
{
    LIST_EACH (scope, plan->written)
        if (scope->region == wanted.region && scope->rank == wanted.rank &&
            scope->last_rank == wanted.last_rank)
            return true;
    return false;
}

static void add_scope(struct plan_of_page *plan, const char *region, struct query ranks)
{
    size_t rows = plan->written.count ? ROWS_OF_OTHERS : ROWS_OF_FIRST;
    struct query query = {region, ranks.rank, ranks.last_rank, .most_nodes = rows,
                          .shortens_names = true};
    struct analysis analysis;
    struct error no_such_rank;
    if (is_written(plan, query))
        return;
    if (plan->written.count >= plan->most_scopes ||
        plan->document.size > (region && query.rank != NONE ? SMALLER_ROOM : ROOM)) {
        plan->left_out++;
        return;
    }
    if (analysis_open(&analysis, plan->result, query, &no_such_rank)) {
        document_begin_part(&plan->document,
                            analysis_text(&analysis, "scope-%zu", plan->written.count));
        scope_write(&plan->document, &analysis, &plan->lanes, rows);
        document_end_part(&plan->document);
        query.last_rank = analysis.last_rank;
        *LIST_ADD(plan->written) = query;
    }
    analysis_free(&analysis);
    progress("Writing the page", plan->written.count, plan->most_scopes);
}

static void add_other_scopes(struct plan_of_page *plan, const struct analysis *whole)
{
    const struct region_row *regions = regions_of(whole)->items;
    size_t count = regions_of(whole)->count, first = MIN(count, FIRST_REGIONS);
    add_scope(plan, NULL, WHOLE_RUN);
    for (size_t i = 0; i < first; i++)
        add_scope(plan, regions[i].name, WHOLE_RUN);
    LIST_EACH (ranks, plan->ranks)
        add_scope(plan, NULL, *ranks);
    for (size_t i = first; i < count; i++)
        add_scope(plan, regions[i].name, WHOLE_RUN);
    for (size_t i = 0; i < count; i++)
        LIST_EACH (ranks, plan->ranks)
            add_scope(plan, regions[i].name, *ranks);
    progress("", 0, 0);
}

/* In whole percent, for each state that the lane was ever in. */
static void add_lane(struct document *document, const struct lane *lane)
{
    document_open(document, NULL, '{');
    document_text(document, "name", lane->name);
    document_number(document, "rank", lane->rank == NONE ? NAN : (double)lane->rank);
    document_open(document, "states", '[');
    for (int state = 0; state < SHOWN_STATE_COUNT; state++) {
        double percents[TIMELINE_BUCKETS], any = 0;
        for (int step = 0; step < TIMELINE_BUCKETS; step++)
            any += percents[step] = round(100 * lane->shares[step].of[state]);
        document_figures(document, NULL, any > 0 ? percents : NULL, TIMELINE_BUCKETS);
    }
    document_close(document, ']');
    document_close(document, '}');
}

static void add_states(struct document *document, const struct analysis *analysis)
{
    document_open(document, "states", '[');
    for (int state = 0; state < SHOWN_STATE_COUNT; state++) {
        document_open(document, NULL, '{');
        document_text(document, "key", shown_state(analysis, state).key);
        document_text(document, "label", shown_state_name(analysis, state));
        document_text(document, "colour", shown_state(analysis, state).colour);
        document_text(document, "about", shown_state(analysis, state).about);
        document_text(document, "columns", shown_state(analysis, state).columns);
        document_close(document, '}');
    }
    document_close(document, ']');
}

static void add_folds(struct plan_of_page *plan, const struct analysis *whole)
{
    struct document *document = &plan->document;
    const struct lanes *lanes = &plan->lanes;
    document_open(document, "folds", '[');
    if (run_of(whole)->ranks > MOST_SINGLE_RANKS)
        document_text(document, NULL,
                      "Ranks are selected in blocks, but for the busiest and the least busy.");
    if (plan->left_out)
        document_text(document, NULL,
                      analysis_text(whole,
                                    "There was no room for %zu selections of regions and ranks.",
                                    plan->left_out));
    if (lanes->shown > lanes->list.count)
        document_text(document, NULL,
                      analysis_text(whole,
                                    "%zu threads share %zu lanes and bars, which show their means.",
                                    lanes->shown, lanes->list.count));
    document_close(document, ']');
    document_number(document, "dormant", (double)lanes->dormant);
}

static void add_index(struct plan_of_page *plan, const struct analysis *whole,
                      const struct report *report)
{
    struct document *document = &plan->document;
    document_begin_part(document, "profile");
    document_text(document, "path", report->path);
    document_text(document, "view", report->view ? report->view->name : NULL);
    document_text(document, "tags", tags_text(whole));
    document_text(document, "withoutRoofs", analysis_get(whole, &machine_view)->when_empty);
    document_open(document, "scopes", '[');
    LIST_EACH (scope, plan->written) {
        document_open(document, NULL, '[');
        document_text(document, NULL, scope->region);
        document_number(document, NULL, scope->rank == NONE ? NAN : (double)scope->rank);
        document_number(document, NULL, scope->rank == NONE ? NAN : (double)scope->last_rank);
        document_close(document, ']');
    }
    document_close(document, ']');
    add_states(document, whole);
    document_open(document, "lanes", '[');
    LIST_EACH (lane, plan->lanes.list)
        add_lane(document, lane);
    document_close(document, ']');
    add_folds(plan, whole);
    document_end_part(document);
}

/* Single calls lie microseconds apart in a run of hours. */
static void add_calls(struct document *document, const struct analysis *whole)
{
    int digits = document->digits;
    document_begin_part(document, "calls");
    document->digits = DIGITS_OF_CALLS;
    document_table(document, "calls", analysis_get(whole, &calls_view), NULL);
    document_table(document, "messages", analysis_get(whole, &call_messages_view), NULL);
    document->digits = digits;
    document_end_part(document);
}

static size_t affordable_scopes(const struct result *result)
{
    size_t effort = result->samples.count + result->event_samples.count + result->timeline.count +
                    result->site_times.count + result->messages.count + result->work.count +
                    result->regions.count + result->process_times.count +
                    result->thread_times.count + result->region_members.count +
                    CONTEXT_EFFORT * (result->contexts.count + result->timer_paths.count);
    return CLAMP(EFFORT / MAX(effort, 1), 2 + FIRST_REGIONS + 2, MOST_SCOPES);
}

void report_html(const struct report *report)
{
    const struct analysis *asked = report->analysis;
    const struct result *result = asked->stored;
    struct plan_of_page plan = {
        .result = result, .lanes = lanes_of(result), .most_scopes = affordable_scopes(result)};
    struct analysis whole;
    struct error never;
    analysis_open(&whole, result,
                  (struct query){.rank = NONE, .last_rank = NONE, .shortens_names = true}, &never);
    plan.ranks = choose_ranks(&whole);
    document_begin(&plan.document, report->stream,
                   analysis_text(asked, "eaves: %s", path_base(report->path)));
    add_scope(&plan, asked->region == NONE ? NULL : result->regions.items[asked->region].name,
              asked->query);
    add_other_scopes(&plan, &whole);
    add_index(&plan, &whole, report);
    add_calls(&plan.document, &whole);
    document_end(&plan.document);
    analysis_free(&whole);
    lanes_free(&plan.lanes);
    free(plan.ranks.items);
    free(plan.written.items);
}
