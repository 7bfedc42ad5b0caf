/* Perfetto's trace packets. Threads get the steps of the timeline: a counter for each state, and
 * slices that name the commonest. A process's phases are exact, as are the MPI calls that were
 * kept, whose messages are flows. */
#include <stdlib.h>

#include "passes/timeline/timeline.h"
#include "passes/waits/waits.h"
#include "report/protobuf.h"
#include "report/report.h"

enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_TRACK = 60 };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6, COUNTER_UNIT = 6, COUNTER_SHARED_AXIS };
enum { EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_FLOWS = 36, EVENT_VALUE = 44 };
enum { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };

struct trace {
    FILE *stream;
    const struct analysis *analysis;
    int64_t tracks;
};

static void write_packet(const struct trace *trace, message *packet, int field, message *contents)
{
    message whole = {0};
    message_number(packet, PACKET_SEQUENCE, 1);
    message_nest(packet, field, contents);
    message_nest(&whole, TRACE_PACKET, packet);
    fwrite(whole.items, 1, whole.count, trace->stream);
    free(whole.items);
}

static int64_t add_track(struct trace *trace, message *track)
{
    message_number(track, TRACK_ID, ++trace->tracks);
    write_packet(trace, &(message){0}, PACKET_TRACK, track);
    return trace->tracks;
}

static int64_t add_child(struct trace *trace, int64_t parent, const char *name, bool is_counter)
{
    message track = {0}, counter = {0};
    message_number(&track, TRACK_PARENT, parent);
    message_text(&track, TRACK_NAME, name);
    if (is_counter) {
        message_text(&counter, COUNTER_UNIT, "%");
        message_text(&counter, COUNTER_SHARED_AXIS, "state");
        message_nest(&track, TRACK_COUNTER, &counter);
    }
    return add_track(trace, &track);
}

static void add_event(const struct trace *trace, int64_t track, int type, double time,
                      message *event)
{
    message packet = {0};
    message_number(&packet, PACKET_TIME, llround(time * 1e9));
    message_number(event, EVENT_TYPE, type);
    message_number(event, EVENT_TRACK, track);
    write_packet(trace, &packet, PACKET_EVENT, event);
}

static void add_slice(const struct trace *trace, int64_t track, const char *name, double from,
                      double to)
{
    message event = {0};
    message_text(&event, EVENT_NAME, name);
    add_event(trace, track, SLICE_BEGIN, from, &event);
    add_event(trace, track, SLICE_END, fmax(from, to), &event);
}

static void add_value(const struct trace *trace, int64_t track, double time, double value)
{
    message event = {0};
    message_double(&event, EVENT_VALUE, value);
    add_event(trace, track, COUNTER, time, &event);
}

/* Pids repeat across nodes and after exec, so the trace numbers the processes itself. */
static int64_t add_process(struct trace *trace, int64_t id)
{
    const struct analysis *analysis = trace->analysis;
    const struct result_process *process = &analysis->result->processes.items[id];
    const char *rank =
        process->rank == NONE ? "" : analysis_text(analysis, "rank %ld: ", process->rank);
    message track = {0}, about = {0};
    message_number(&about, PROCESS_PID, id + 1);
    message_text(&about, PROCESS_NAME,
                 result_pool_of(analysis->result, id)
                     ? process->name
                     : analysis_text(analysis, "%s%s (pid %ld on %s)", rank, process->name,
                                     process->pid,
                                     analysis->result->nodes.items[process->node].name));
    message_nest(&track, TRACK_PROCESS, &about);
    int64_t own = add_track(trace, &track), phases = add_child(trace, own, "Phase", false);
    double start = seconds(process->started), end = start + seconds(process->elapsed);
    double begin = start + fmax(seconds(process->startup), 0);
    double finish = end - fmax(seconds(process->shutdown), 0);
    if (begin > start)
        add_slice(trace, phases, "Start-up", start, begin);
    add_slice(trace, phases, "Global", begin, finish);
    if (finish < end)
        add_slice(trace, phases, "Shutdown", finish, end);
    return own;
}

static double end_of(const struct timeline_row *row)
{
    return (double)(row->bucket + 1) * row->length_s;
}

static const char *thread_name(struct trace *trace, const struct timeline_row *row)
{
    int64_t pooled = trace->analysis->result->threads.items[row->id].pooled;
    return pooled ? analysis_text(trace->analysis, "Mean of %ld threads", pooled)
                  : analysis_text(trace->analysis, "Thread %ld", row->tid);
}

static void add_counter(struct trace *trace, int64_t parent, int state,
                        const struct timeline_row *rows, const struct timeline_row *end)
{
    bool occurs = false;
    for (const struct timeline_row *row = rows; row < end; row++)
        occurs |= row->states[state] > 0;
    if (!occurs)
        return;
    const char *name = analysis_text(trace->analysis, "%s: %s", thread_name(trace, rows),
                                     shown_state_name(trace->analysis, state));
    int64_t track = add_child(trace, parent, name, true);
    for (const struct timeline_row *row = rows; row < end; row++) {
        add_value(trace, track, row->start_s, 100 * fmin(row->states[state] / row->length_s, 1));
        if (row + 1 == end || row[1].bucket != row->bucket + 1)
            add_value(trace, track, end_of(row), 0);
    }
}

static void add_thread(struct trace *trace, int64_t process, const struct timeline_row *rows,
                       const struct timeline_row *end)
{
    const struct analysis *analysis = trace->analysis;
    int64_t track = add_child(trace, process, thread_name(trace, rows), false);
    for (const struct timeline_row *first = rows, *last; first < end; first = last + 1) {
        int state = commonest_state(first);
        for (last = first; last + 1 < end && last[1].bucket == last->bucket + 1 &&
                           commonest_state(last + 1) == state;)
            last++;
        add_slice(trace, track,
                  analysis_text(analysis, "Mostly: %s", shown_state_name(trace->analysis, state)),
                  first->start_s, end_of(last));
    }
    for (int state = 0; state < SHOWN_STATE_COUNT; state++)
        add_counter(trace, process, state, rows, end);
}

/* Each end of a message, sorted by call. */
struct flow_end {
    uint64_t call;
    int64_t flow;
};
typedef LIST(struct flow_end) flow_ends;

static flow_ends list_flow_ends(const struct analysis *analysis)
{
    const struct table *table = analysis_get(analysis, &call_messages_view);
    const struct call_message_row *rows = table->rows;
    flow_ends ends = {0};
    for (size_t i = 0; i < table->count; i++) {
        *LIST_ADD(ends) = (struct flow_end){(uint64_t)rows[i].sender, (int64_t)i + 1};
        *LIST_ADD(ends) = (struct flow_end){(uint64_t)rows[i].receiver, (int64_t)i + 1};
    }
    LIST_SORT(ends, list_compare_keys);
    return ends;
}

/* A flow runs in the order of time, and a receive may begin first. So it ends at a mark where the
 * receive does. */
static void add_call(const struct trace *trace, int64_t track, const struct call_row *call,
                     const struct flow_end *first, const struct flow_end *end)
{
    const struct call_message_row *messages =
        analysis_get(trace->analysis, &call_messages_view)->rows;
    message event = {0};
    double ended = call->start_s + call->length_s;
    message_text(&event, EVENT_NAME, call->name);
    for (const struct flow_end *each = first; each < end; each++)
        if (messages[each->flow - 1].sender == call->id)
            message_number(&event, EVENT_FLOWS, each->flow);
    add_event(trace, track, SLICE_BEGIN, call->start_s, &event);
    if (call->late_rank != NONE)
        add_slice(
            trace, track,
            analysis_text(trace->analysis, "Waits for rank %ld (%s)", call->late_rank, call->kind),
            call->start_s, fmin(call->start_s + call->wait_s, ended));
    for (const struct flow_end *each = first; each < end; each++) {
        if (messages[each->flow - 1].receiver != call->id)
            continue;
        message_text(
            &event, EVENT_NAME,
            analysis_text(trace->analysis, "%ld bytes arrive", messages[each->flow - 1].bytes));
        message_number(&event, EVENT_FLOWS, each->flow);
        add_event(trace, track, INSTANT, ended, &event);
    }
    add_event(trace, track, SLICE_END, ended, &event);
}

static void add_calls(struct trace *trace, const int64_t *process_tracks)
{
    const struct table *table = analysis_get(trace->analysis, &calls_view);
    const struct call_row *calls = table->rows;
    flow_ends ends = list_flow_ends(trace->analysis);
    size_t next = 0;
    int64_t track = 0;
    double free_from = 0;
    for (const struct call_row *call = calls; call < calls + table->count; call++) {
        if (call == calls || call->process != call[-1].process) {
            int64_t own = process_tracks[call->process];
            track = add_child(trace, own ? own : add_process(trace, call->process),
                              "MPI calls that were kept", false);
            free_from = 0;
        }
        size_t first = next;
        while (next < ends.count && ends.items[next].call <= (uint64_t)call->id)
            next++;
        if (call->work)
            add_slice(trace, track, call->work, fmax(call->start_s - call->work_s, free_from),
                      call->start_s);
        add_call(trace, track, call, ends.items + first, ends.items + next);
        free_from = call->start_s + call->length_s;
    }
    free(ends.items);
}

void report_perfetto(const struct report *report)
{
    struct trace trace = {report->stream, report->analysis, 0};
    const struct result *result = report->analysis->result;
    int64_t *tracks = NEW(int64_t, result->processes.count);
    for (int64_t process = 0; process < (int64_t)result->processes.count; process++)
        if (selects_process(trace.analysis, process) &&
            (result->processes.items[process].pool == NONE || result_pool_of(result, process)))
            tracks[process] = add_process(&trace, process);
    struct table table = *analysis_get(trace.analysis, &timeline_view);
    const struct timeline_row *rows = table.rows;
    for (size_t first = 0, end = 0; first < table.count && rows->length_s > 0; first = end) {
        while (end < table.count && rows[end].id == rows[first].id)
            end++;
        add_thread(&trace, tracks[result->threads.items[rows[first].id].process], rows + first,
                   rows + end);
    }
    add_calls(&trace, tracks);
    free(tracks);
}
