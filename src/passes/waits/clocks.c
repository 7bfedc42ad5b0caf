/* Puts the times of all nodes of a job on one clock, from the traffic itself.
 *
 * No message arrives before it is sent, which bounds the offset between two nodes from each side.
 * The members of a small collective leave it at about the same time, which points at the offset.
 * It is found for several epochs of the run, and so follows drift. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "passes/waits/trace.h"

#define EPOCHS 8
#define POINTS 9 /* of each epoch */
#define ROUNDS 3 /* drift blurs an epoch's bounds until the round before has taken it out */
#define MOST_DRIFT 1e-4
#define SMALL_BYTES 4096
#define BLOCKED (100e3)       /* a small receive that took this long has waited for its message */
#define UNSYNCHRONISED (50e6) /* clocks differ by more than ranks do in leaving MPI_Init */
#define LEAST_DOUBT (1e6)     /* of clocks that only messages in one direction join */
#define NOTABLE_DOUBT (100e3)

/* What must be added to the second clock of a link, to have the first. */
struct sighting {
    double offset, time;
    double length; /* of the call that gave a bound. The longer, the likelier that it is tight */
};

struct epoch {
    struct sighting low, high, points[POINTS];
    unsigned count; /* of points ever seen */
};

enum quality { HAS_POINTS, HAS_BOTH_BOUNDS, HAS_ONE_BOUND, QUALITY_COUNT };

struct link {
    uint32_t clocks[2];
    enum quality quality;
    struct epoch epochs[EPOCHS];
};

struct shift {
    bool is_set;
    double doubt, start;   /* the latter of a lane */
    double at[EPOCHS + 1]; /* at the epochs' ends */
};

struct alignment {
    struct trace *trace;
    double from, width; /* of an epoch */
    LIST(struct link) links;
    struct map link_ids;
    struct shift *shifts;
};

static int epoch_at(const struct alignment *alignment, double time)
{
    return (int)CLAMP((time - alignment->from) / alignment->width, 0, EPOCHS - 1);
}

static struct link new_link(uint32_t first, uint32_t second)
{
    struct link link = {{first, second}, .quality = HAS_ONE_BOUND};
    for (int i = 0; i < EPOCHS; i++) {
        link.epochs[i].low.offset = -INFINITY;
        link.epochs[i].high.offset = INFINITY;
    }
    return link;
}

static struct link *link_between(struct alignment *alignment, uint32_t a, uint32_t b)
{
    return LIST_AT(alignment->links, &alignment->link_ids, KEY(MIN(a, b), MAX(a, b)),
                   new_link(MIN(a, b), MAX(a, b)));
}

/* How long a call went on after all that its own node's clock knows of. */
static double unexplained_length(const struct trace *trace, const struct call *call)
{
    int64_t since = call->began;
    EACH_ACTION (action, trace, call) {
        const struct call *sender = action->of.kind == OP_RECEIVE && action->partner != NO_CALL
                                        ? call_at(trace, action->partner)
                                        : NULL;
        if (sender && lane_of(trace, sender)->clock == lane_of(trace, call)->clock)
            since = MAX(since, sender->began);
    }
    return (double)MAX(call->ended - since, 0);
}

/* `after` cannot have ended before `before` began. */
static void add_order(struct alignment *alignment, const struct call *before,
                      const struct call *after, bool is_small)
{
    uint32_t from = lane_of(alignment->trace, before)->clock,
             to = lane_of(alignment->trace, after)->clock;
    if (from == to)
        return;
    struct link *link = link_between(alignment, from, to);
    double time = (double)(from < to ? after->ended : before->began),
           flight = (double)(after->ended - before->began);
    struct epoch *epoch = &link->epochs[epoch_at(alignment, time)];
    if (from < to && -flight > epoch->low.offset)
        epoch->low = (struct sighting){-flight, time,
                                       is_small ? unexplained_length(alignment->trace, after) : 0};
    if (from > to && flight < epoch->high.offset)
        epoch->high = (struct sighting){flight, time,
                                        is_small ? unexplained_length(alignment->trace, after) : 0};
    if (isfinite(epoch->low.offset) && isfinite(epoch->high.offset))
        link->quality = MIN(link->quality, HAS_BOTH_BOUNDS);
}

static void add_coincidence(struct alignment *alignment, const struct call *a, const struct call *b)
{
    uint32_t of_a = lane_of(alignment->trace, a)->clock, of_b = lane_of(alignment->trace, b)->clock;
    if (of_a == of_b)
        return;
    const struct call *first = of_a < of_b ? a : b, *second = of_a < of_b ? b : a;
    struct link *link = link_between(alignment, of_a, of_b);
    struct epoch *epoch = &link->epochs[epoch_at(alignment, (double)second->ended)];
    unsigned seen = epoch->count++,
             place = seen < POINTS ? seen : (hash_word(seen) >> 32) % (seen + 1);
    if (place < POINTS)
        epoch->points[place] =
            (struct sighting){(double)(first->ended - second->ended), (double)second->ended, 0};
    link->quality = HAS_POINTS;
}

/* A node's last arrival and first exit. Only a blocking call's exit is the collective's. */
struct presence {
    const struct call *last, *first_out;
};

static struct presence next_presence(const struct trace *trace, const struct member **member,
                                     const struct member *end)
{
    struct presence presence = {call_at(trace, (*member)->posted), NULL};
    for (uint32_t clock = lane_of(trace, presence.last)->clock;
         *member < end && lane_of(trace, call_at(trace, (*member)->posted))->clock == clock;
         ++*member) {
        const struct call *call = call_at(trace, (*member)->posted);
        presence.last = call->began > presence.last->began ? call : presence.last;
        if ((*member)->completed == (*member)->posted &&
            (!presence.first_out || call->ended < presence.first_out->ended))
            presence.first_out = call;
    }
    return presence;
}

static void sight_meeting(struct alignment *alignment, const struct meeting *meeting)
{
    const struct trace *trace = alignment->trace;
    const struct member *member = trace->members + meeting->first_member,
                        *end = member + meeting->members;
    struct presence first = next_presence(trace, &member, end);
    const struct log_operation *of = &trace->actions.items[first.last->first_operation].of;
    while (member < end && of->kind == OP_ALL && first.first_out) {
        struct presence other = next_presence(trace, &member, end);
        if (!other.first_out)
            continue;
        bool is_small = of->bytes <= SMALL_BYTES;
        add_order(alignment, first.last, other.first_out, is_small);
        add_order(alignment, other.last, first.first_out, is_small);
        if (is_small)
            add_coincidence(alignment, first.first_out, other.first_out);
    }
}

static void sight_all(struct alignment *alignment)
{
    const struct trace *trace = alignment->trace;
    LIST_EACH (meeting, trace->meetings)
        if (meeting->members > 1 && meeting->members <= meeting->size)
            sight_meeting(alignment, meeting);
    LIST_EACH (call, trace->calls) {
        EACH_ACTION (action, trace, call) {
            const struct log_operation *of = &action->of;
            uint32_t source = of->kind == OP_RECEIVE ? action->partner
                              : of->kind == OP_GETS && of->completes && of->bytes > 0
                                  ? trace->meetings.items[action->partner].root
                                  : NO_CALL;
            if (source != NO_CALL)
                add_order(alignment, call_at(trace, source), call, of->bytes <= SMALL_BYTES);
        }
    }
}

static int compare_offsets(const void *a, const void *b)
{
    return COMPARE(((const struct sighting *)a)->offset, ((const struct sighting *)b)->offset);
}

/* Its length is the doubt, and NAN if the epoch says nothing. */
static struct sighting judge_epoch(struct epoch *epoch, enum quality quality, double guess,
                                   bool may_clamp)
{
    struct sighting low = epoch->low, high = epoch->high;
    if (quality == HAS_POINTS) {
        size_t count = MIN(epoch->count, POINTS);
        list_sort(epoch->points, count, sizeof *epoch->points, compare_offsets);
        struct sighting middle = epoch->points[count / 2];
        if (may_clamp && low.offset <= high.offset)
            middle.offset = CLAMP(middle.offset, low.offset, high.offset);
        return (struct sighting){middle.offset, middle.time, count ? 0 : NAN};
    }
    if (quality == HAS_BOTH_BOUNDS) {
        double share = (low.length + 1) / (low.length + high.length + 2);
        return (struct sighting){share * low.offset + (1 - share) * high.offset,
                                 share * low.time + (1 - share) * high.time,
                                 isfinite(high.offset - low.offset)
                                     ? fabs(high.offset - low.offset) * MIN(share, 1 - share)
                                     : NAN};
    }
    struct sighting bound = isfinite(low.offset) ? low : high;
    bool is_tight = bound.length >= BLOCKED;
    return (struct sighting){is_tight ? bound.offset : CLAMP(guess, low.offset, high.offset),
                             bound.time,
                             !isfinite(bound.offset) ? NAN
                             : is_tight              ? 0
                                                     : LEAST_DOUBT};
}

/* Between sightings it follows them, and beyond them their drift, if they lie far enough apart. */
static double offset_at(const struct sighting *seen, size_t count, double time, double width)
{
    const struct sighting *a = seen, *b = seen + count - 1;
    if (time > a->time && time < b->time) {
        for (b = seen + 1; b->time < time;)
            b++;
        a = b - 1;
    } else if (b->time - a->time < width / 2) {
        return time <= a->time ? a->offset : b->offset;
    }
    return a->offset + (b->offset - a->offset) * (time - a->time) / MAX(b->time - a->time, 1);
}

static void follow_link(struct alignment *alignment, struct link *link, bool may_clamp)
{
    struct shift *first = &alignment->shifts[link->clocks[0]],
                 *second = &alignment->shifts[link->clocks[1]];
    struct shift *known = first->is_set ? first : second, *found = first->is_set ? second : first;
    double apart = first->start - second->start,
           guess = !may_clamp && fabs(apart) > UNSYNCHRONISED ? apart : 0;
    struct sighting seen[EPOCHS];
    size_t count = 0;
    double least = INFINITY, drift = MOST_DRIFT * EPOCHS * alignment->width;
    for (int i = 0; i < EPOCHS; i++) {
        seen[i] = judge_epoch(&link->epochs[i], link->quality, guess, may_clamp);
        least = fmin(least, seen[i].length);
    }
    /* The better epochs say more about a vague one than it does itself. */
    for (int i = 0; i < EPOCHS; i++) {
        found->doubt =
            fmax(found->doubt, isnan(seen[i].length) ? 0 : fmin(seen[i].length, least + drift));
        if (seen[i].length <= least + drift)
            seen[count++] = seen[i];
    }
    for (int i = 0; count && i <= EPOCHS; i++)
        found->at[i] =
            known->at[i] +
            (found == second ? 1 : -1) *
                offset_at(seen, count, alignment->from + i * alignment->width, alignment->width);
    found->is_set = true;
}

/* Returns whether any clock was set. */
static bool follow_links(struct alignment *alignment, enum quality quality, bool may_clamp)
{
    bool has_set = false;
    LIST_EACH (link, alignment->links) {
        if (link->quality == quality && alignment->shifts[link->clocks[0]].is_set !=
                                            alignment->shifts[link->clocks[1]].is_set) {
            follow_link(alignment, link, may_clamp);
            has_set = true;
        }
    }
    return has_set;
}

static int64_t shifted(const struct alignment *alignment, const struct shift *shift, int64_t time)
{
    int epoch = epoch_at(alignment, (double)time);
    double along = ((double)time - alignment->from) / alignment->width - epoch;
    double offset = shift->at[epoch] + (shift->at[epoch + 1] - shift->at[epoch]) * along;
    return (int64_t)CLAMP((double)time + offset, -0x1p59, 0x1p59);
}

static void apply_shifts(const struct alignment *alignment)
{
    LIST_EACH (lane, alignment->trace->lanes) {
        const struct shift *shift = &alignment->shifts[lane->clock];
        int64_t latest = lane->started = shifted(alignment, shift, lane->started);
        lane->doubt = (float)shift->doubt;
        EACH_CALL (call, alignment->trace, lane) {
            call->began = MAX(shifted(alignment, shift, call->began), latest);
            latest = call->ended = MAX(shifted(alignment, shift, call->ended), call->began);
        }
    }
}

static void align_once(struct trace *trace, uint32_t clocks, bool may_clamp)
{
    struct alignment alignment = {trace, INFINITY, .shifts = NEW(struct shift, clocks)};
    double to = -INFINITY;
    LIST_EACH (lane, trace->lanes) {
        alignment.shifts[lane->clock].start = (double)lane->started;
        alignment.from = fmin(alignment.from, (double)lane->started);
        if (lane->end_call > lane->first_call)
            to = fmax(to, (double)call_at(trace, lane->end_call - 1)->ended);
    }
    alignment.width = fmax((to - alignment.from) / EPOCHS, 1);
    sight_all(&alignment);
    for (uint32_t root = 0; root < clocks; root++) {
        if (alignment.shifts[root].is_set)
            continue;
        alignment.shifts[root].is_set = true;
        for (int quality = 0; quality < QUALITY_COUNT;)
            quality = follow_links(&alignment, quality, may_clamp) ? 0 : quality + 1;
    }
    apply_shifts(&alignment);
    free(alignment.shifts);
    free(alignment.links.items);
    map_free(&alignment.link_ids);
}

void trace_align_clocks(struct trace *trace)
{
    uint32_t clocks = 0;
    float doubt = 0;
    LIST_EACH (lane, trace->lanes)
        clocks = MAX(clocks, lane->clock + 1);
    for (int round = 0; round < ROUNDS && trace->result->nodes.count > 1; round++)
        align_once(trace, clocks, round > 0);
    LIST_EACH (lane, trace->lanes)
        doubt = MAX(doubt, lane->doubt);
    if (doubt >= NOTABLE_DOUBT)
        result_warn(trace->result, WARNING("clocks"),
                    "The messages align the nodes' clocks only to about %.1f ms, so shorter waits "
                    "between nodes are of unknown kind.",
                    doubt / 1e6);
}
