/* The calls and messages that a result keeps for timelines. */
#include "passes/waits/tables.h"
#include "passes/waits/waits.h"

#define NO_CALLS "No MPI call of these ranks was kept."

static struct call_row row_of(const struct result *result, const struct result_logged_call *call)
{
    const struct result_site *site = &result->sites.items[call->site];
    return (struct call_row){.name = site->name,
                             .kind = wait_kind_keys[call->kind],
                             .work = context_place(result, call->context).function,
                             .work_cause = call->cause == NONE ? NULL : cause_label(call->cause),
                             .place = site_place(result, site),
                             .id = call - result->logged_calls.items,
                             .process = call->process,
                             .rank = result->processes.items[call->process].rank,
                             .late_rank = call->late_process == NONE
                                              ? NONE
                                              : result->processes.items[call->late_process].rank,
                             .follows = call->follows,
                             .start_s = seconds(call->began),
                             .length_s = seconds(call->length),
                             .wait_s = seconds(call->wait),
                             .work_s = seconds(call->work)};
}

static struct table calls_table(const struct analysis *analysis)
{
#define ROW struct call_row
    static const struct column columns[] = {
        COLUMN(id, NULL, ID, NULL),
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(start_s, "Start", SECONDS, MEASURED),
        COLUMN(name, "Call", TEXT, NULL),
        PLACE_COLUMNS,
        COLUMN(length_s, "Took", SECONDS, MEASURED),
        COLUMN(kind, "Kind", TEXT, NULL),
        COLUMN(wait_s, "Waited", SECONDS, MEASURED),
        COLUMN(late_rank, "For", ID, NULL),
        COLUMN(work_s, "Work before", SECONDS, MEASURED),
        COLUMN(work, "In", NAME, NULL),
        COLUMN(work_cause, NULL, TEXT, NULL),
        COLUMN(follows, NULL, FLAG, NULL),
        {0},
    };
#undef ROW
    LIST(struct call_row) rows = {0};
    LIST_EACH (call, analysis->result->logged_calls)
        if (selects_process(analysis, call->process))
            *LIST_ADD(rows) = row_of(analysis->result, call);
    return OWNED_TABLE(analysis, "calls", rows, columns,
                       "Of up to 32 ranks: the longest calls and pieces of work in the whole run, "
                       "and all calls in a few windows.",
                       NO_CALLS, .leaves_blanks = true);
}

static struct table call_messages_table(const struct analysis *analysis)
{
#define ROW struct call_message_row
    static const struct column columns[] = {COLUMN(sender, NULL, ID, NULL),
                                            COLUMN(receiver, NULL, ID, NULL),
                                            COLUMN(bytes, NULL, BYTES, MEASURED),
                                            {0}};
#undef ROW
    const struct result *result = analysis->result;
    LIST(struct call_message_row) rows = {0};
    LIST_EACH (message, result->logged_messages)
        if (selects_process(analysis, result->logged_calls.items[message->sender].process) &&
            selects_process(analysis, result->logged_calls.items[message->receiver].process))
            *LIST_ADD(rows) =
                (struct call_message_row){message->sender, message->receiver, message->bytes};
    return OWNED_TABLE(analysis, "call_messages", rows, columns, .when_empty = NO_CALLS);
}

/* The page has them once, for all of its selections. */
const struct view calls_view = {"calls", "single MPI calls in time, as far as they were kept",
                                .build = calls_table, .left_out_of = PAGE};
const struct view call_messages_view = {.build = call_messages_table, .left_out_of = PAGE};
