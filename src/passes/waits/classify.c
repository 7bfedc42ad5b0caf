/* Says of each call whether it waited, for which other call, and for how long. */
#include "passes/waits/trace.h"

#define SLACK 2000         /* nanoseconds by which two ranks' times may disagree */
#define SHORTEST_WAIT 1000 /* for a receiver; a send that is briefer went without it */
#define FEW_MEMBERS 16     /* among whom the latest so far is no mere coincidence */
#define LARGE_MESSAGE 4096 /* bytes; no MPI holds back a smaller one */
#define MOST_CALLS_AHEAD 256

struct verdict {
    const struct call *late; /* the latest that began during the call */
    enum wait_kind kind;
    uint8_t lack; /* WAIT_UNKNOWN or WAIT_UNSEEN, if there may have been a later one */
};

static void lack(struct verdict *verdict, uint8_t kind)
{
    verdict->lack = verdict->lack == WAIT_UNKNOWN ? WAIT_UNKNOWN : kind;
}

static int64_t slack_between(const struct trace *trace, const struct call *a, const struct call *b)
{
    const struct lane *first = lane_of(trace, a), *second = lane_of(trace, b);
    int64_t rounding = (a->ended - a->began) >> 20;
    return first->clock == second->clock
               ? rounding
               : rounding + SLACK + (int64_t)MAX(first->doubt, second->doubt);
}

static bool came_in_time(const struct trace *trace, const struct call *call,
                         const struct call *other)
{
    return other->began <= call->ended + slack_between(trace, call, other);
}

static bool consider(const struct trace *trace, struct verdict *verdict, const struct call *call,
                     const struct call *other, enum wait_kind kind)
{
    bool is_during =
        other->lane != call->lane && other->began > call->began && came_in_time(trace, call, other);
    if (is_during && (!verdict->late || other->began > verdict->late->began)) {
        verdict->late = other;
        verdict->kind = kind;
    }
    return is_during;
}

/* Whether the lane's log has every call that began in that time. */
static bool covers(const struct trace *trace, const struct lane *lane, int64_t from, int64_t to)
{
    uint32_t low = lane->first_call, high = lane->end_call;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (call_at(trace, middle)->began <= from)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint32_t id = low; id < MIN(lane->end_call, low + MOST_CALLS_AHEAD); id++) {
        const struct call *call = call_at(trace, id);
        if (!call->follows && (id > low || gap_start(call) > from))
            return false;
        if (call->began > to)
            return true;
    }
    return false;
}

/* A partner that is not in its log matters only if it may have come during the call. */
static void judge_absence(const struct trace *trace, struct verdict *verdict,
                          const struct call *call, const struct log_operation *of)
{
    const struct lane *peer = trace_peer(trace, lane_of(trace, call), of->peer);
    if (peer && peer->is_cut && !covers(trace, peer, call->began, call->ended))
        lack(verdict, WAIT_UNSEEN);
    else if (!peer || (!peer->is_cut && of->kind == OP_RECEIVE))
        lack(verdict, WAIT_UNKNOWN);
}

static bool completes(const struct log_operation *of)
{
    return of->completes;
}

/* A large message moves only once its receiver is in a call that drives MPI, which may be long
 * after it was posted. */
static const struct call *first_driving(const struct trace *trace, const struct call *posted,
                                        int64_t since)
{
    const struct call *call = posted;
    while (call->ended < since || !has_action(trace, call, completes))
        if (!(++call)->follows || call - posted > MOST_CALLS_AHEAD)
            return posted;
    return call;
}

static void judge_message(const struct trace *trace, struct verdict *verdict,
                          const struct call *call, const struct action *action)
{
    const struct call *other = action->partner == NO_CALL ? NULL : call_at(trace, action->partner);
    bool is_receive = action->of.kind == OP_RECEIVE;
    if (!is_receive && call->ended - call->began < SHORTEST_WAIT)
        return;
    if (!other)
        judge_absence(trace, verdict, call, &action->of);
    else if (is_receive && !came_in_time(trace, call, other))
        lack(verdict, WAIT_UNKNOWN);
    else if (is_receive)
        consider(trace, verdict, call, other, WAIT_LATE_SENDER);
    else if (action->of.bytes < LARGE_MESSAGE ||
             !consider(trace, verdict, call, first_driving(trace, other, call->began),
                       WAIT_LATE_RECEIVER))
        consider(trace, verdict, call, other, WAIT_LATE_RECEIVER);
}

/* With members missing, the last who is seen was as good as the last if the first left soon after.
 */
static void judge_partial_meeting(const struct trace *trace, struct verdict *verdict,
                                  const struct call *call, const struct meeting *meeting,
                                  unsigned kind)
{
    bool is_sampled = trace->is_cut && call->spent < lane_of(trace, call)->heavy;
    const struct call *last = meeting->last == NO_CALL ? NULL : call_at(trace, meeting->last);
    bool is_sure = last && kind == OP_ALL && !is_sampled && meeting->members < meeting->size &&
                   meeting->first_exit != INT64_MAX &&
                   10 * (meeting->first_exit - last->began) < last->began - call->began;
    if (!is_sure || !consider(trace, verdict, call, last, WAIT_COLLECTIVE))
        lack(verdict, trace->is_cut && !trace->lacks_ranks ? WAIT_UNSEEN : WAIT_UNKNOWN);
}

/* Trees and rings pass a late member's delay on to some that do not depend on it by definition. So
 * the last to come counts wherever the call ended soon after. */
static void judge_meeting(const struct trace *trace, struct verdict *verdict,
                          const struct call *call, const struct action *action)
{
    const struct meeting *meeting = &trace->meetings.items[action->partner];
    unsigned kind = action->of.kind;
    bool is_whole = meeting->members == meeting->size && meeting->size;
    bool has_root = (kind == OP_GETS || kind == OP_GIVES) && meeting->root != NO_CALL &&
                    meeting->members <= meeting->size;
    if (has_root &&
        consider(trace, verdict, call, call_at(trace, meeting->root), WAIT_COLLECTIVE) && !is_whole)
        return;
    if (!is_whole) {
        judge_partial_meeting(trace, verdict, call, meeting, kind);
        return;
    }
    const struct call *last = call_at(trace, meeting->last);
    bool is_rooted = kind == OP_SPREADS || kind == OP_GETS || kind == OP_GIVES;
    if (!is_rooted || call->ended - last->began < last->began - call->began)
        consider(trace, verdict, call, last, WAIT_COLLECTIVE);
    if (kind != OP_LOOSE || came_in_time(trace, call, last))
        return;
    if (meeting->size > FEW_MEMBERS)
        lack(verdict, WAIT_UNKNOWN);
    for (uint32_t i = 0; i < meeting->members && meeting->size <= FEW_MEMBERS; i++)
        consider(trace, verdict, call,
                 call_at(trace, trace->members[meeting->first_member + i].posted), WAIT_COLLECTIVE);
}

/* The clocks of two nodes may not tell who came first. */
static bool is_doubtful(const struct trace *trace, const struct call *call, const struct call *late)
{
    const struct lane *own = lane_of(trace, call), *other = lane_of(trace, late);
    return own->clock != other->clock &&
           (float)(late->began - call->began) < MAX(own->doubt, other->doubt) &&
           MAX(own->doubt, other->doubt) > 10 * SLACK;
}

/* A missing partner cannot have been much later than one who came just before the end. */
static void classify(const struct trace *trace, struct call *call)
{
    struct verdict verdict = {.kind = WAIT_TRANSFER, .lack = call->is_vague ? WAIT_UNKNOWN : 0};
    EACH_ACTION (action, trace, call)
        if (action->of.completes)
            (is_message(action->of.kind) ? judge_message : judge_meeting)(trace, &verdict, call,
                                                                          action);
    int64_t length = call->ended - call->began;
    int64_t wait = verdict.late ? MIN(verdict.late->began - call->began, length) : 0;
    bool is_settled =
        !verdict.lack || (call->spent >= lane_of(trace, call)->heavy && 10 * wait > 9 * length);
    call->kind = !is_settled                                              ? verdict.lack
                 : verdict.late && is_doubtful(trace, call, verdict.late) ? WAIT_UNKNOWN
                                                                          : verdict.kind;
    call->cause = call_has_waited(call) ? id_of_call(trace, verdict.late) : NO_CALL;
    call->wait = call_has_waited(call) ? (float)wait : 0;
}

static void survey_meeting(const struct trace *trace, struct meeting *meeting)
{
    const struct member *members = trace->members + meeting->first_member;
    for (const struct member *member = members; member < members + meeting->members; member++) {
        if (meeting->last == NO_CALL ||
            call_at(trace, member->posted)->began > call_at(trace, meeting->last)->began)
            meeting->last = member->posted;
        if (member->completed != NO_CALL)
            meeting->first_exit =
                MIN(meeting->first_exit, call_at(trace, member->completed)->ended);
    }
    /* MPI_Finalize counts up to the last rank's arrival, where region Global ends. */
    for (const struct member *member = members; member < members + meeting->members; member++) {
        struct call *call = call_at(trace, member->posted);
        if (call_is_finalize(trace, call) && meeting->members == meeting->size &&
            !call[1].follows) {
            call->ended = call_at(trace, meeting->last)->began;
            call->spent = (float)(call->ended - call->began);
        }
    }
}

void trace_classify(struct trace *trace)
{
    LIST_EACH (meeting, trace->meetings)
        survey_meeting(trace, meeting);
    LIST_EACH (call, trace->calls)
        classify(trace, call);
}
