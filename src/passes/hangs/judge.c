/* Finds whom each rank waits for, from the counts of messages and collectives. A deadlock is a
 * closed cycle, or a wait for a rank that is gone. Anything else may yet go on, and is only a
 * stall. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "passes/hangs/hangs.h"

#define SHORTEST_DEADLOCK (SECOND / 2) /* a send or a broadcast that is briefer may yet return */
#define SHORTEST_STALL (2 * SECOND)
#define TIMES_THE_USUAL 2

struct join {
    uint32_t label, collectives;
    const struct party *party;
};

struct job {
    const struct result *result;
    struct party *parties; /* by rank */
    size_t count;
    struct map unreceived; /* by rank and label, or NONE for any: a message is on its way */
    struct map members;    /* by label: the first in `joins`, which are by label and then count */
    LIST(struct join) joins;
};

static int compare_parties(const void *left, const void *right)
{
    const struct result_stall *a = &((const struct party *)left)->row,
                              *b = &((const struct party *)right)->row;
    return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->rank, b->rank);
}

static struct party *party_of(const struct job *job, int64_t rank)
{
    struct party wanted = {.row = {.job = job->parties->row.job, .rank = rank}};
    return bsearch(&wanted, job->parties, job->count, sizeof wanted, compare_parties);
}

static uint32_t posted(const struct party *party, int64_t peer, uint32_t label, unsigned kind)
{
    struct segment_channel wanted = {.peer = (uint32_t)peer, .label = label % CHANNELS_TO_PEER};
    const struct segment_channel *found =
        party->channels.count ? bsearch(&wanted, party->channels.items, party->channels.count,
                                        sizeof wanted, compare_channels)
                              : NULL;
    return found ? found->posted[kind] : 0;
}

/* The counts wrap. */
static bool is_past(uint32_t count, uint32_t number)
{
    return (int32_t)(count - number) > 0;
}

static int compare_joins(const void *left, const void *right)
{
    const struct join *a = left, *b = right;
    return a->label != b->label               ? COMPARE(a->label, b->label)
           : a->collectives != b->collectives ? COMPARE(a->collectives, b->collectives)
                                              : COMPARE(a->party, b->party);
}

static void index_job(struct job *job)
{
    for (const struct party *party = job->parties; party < job->parties + job->count; party++) {
        LIST_EACH (channel, party->channels) {
            const struct party *peer = party_of(job, channel->peer);
            if (peer && is_past(channel->posted[OP_SEND],
                                posted(peer, party->row.rank, channel->label, OP_RECEIVE))) {
                *map_at(&job->unreceived, KEY(channel->peer, channel->label)) = true;
                *map_at(&job->unreceived, KEY(channel->peer, NONE)) = true;
            }
        }
        LIST_EACH (on, party->communicators)
            *LIST_ADD(job->joins) = (struct join){on->label, on->collectives, party};
    }
    LIST_SORT(job->joins, compare_joins);
    for (size_t i = job->joins.count; i--;)
        *map_at(&job->members, KEY(job->joins.items[i].label)) = (int64_t)i;
}

/* The name of the blocking collective that it is in, if that is this one. */
static const char *name_of_collective(const struct job *job, const struct party *party,
                                      const struct log_operation *of)
{
    const struct segment_transfer *own = party->awaits.items;
    bool is_in_it = party->row.site != NONE && party->awaits.count == 1 && !own->is_used &&
                    !is_message(own->operation.kind) && own->operation.label == of->label &&
                    own->operation.number == of->number;
    return is_in_it ? job->result->sites.items[party->row.site].name : NULL;
}

/* A member that has not come; or if all have, one that made another call in its place. */
static int64_t absent_member(const struct job *job, const struct party *party,
                             const struct log_operation *of)
{
    enum { FEW = 64 };
    int64_t first = map_get(&job->members, KEY(of->label));
    if (first == NONE || !job->joins.items)
        return NONE;
    const struct join *joins = job->joins.items + first;
    if (!is_past(joins->collectives, of->number))
        return joins->party->row.rank;
    const char *name = name_of_collective(job, party, of);
    for (size_t i = 0;
         name && i < FEW && (size_t)first + i < job->joins.count && joins[i].label == of->label;
         i++) {
        const char *other = name_of_collective(job, joins[i].party, of);
        if (other && strcmp(name, other) != 0)
            return joins[i].party->row.rank;
    }
    return NONE;
}

static bool has_not_come(const struct party *party, const struct log_operation *of)
{
    for (size_t i = 0; party && i < party->communicators.count; i++)
        if (party->communicators.items[i].label == of->label)
            return !is_past(party->communicators.items[i].collectives, of->number);
    return false;
}

/* Whether it cannot end without that rank. A small send among other requests may be complete. */
static bool needs(const struct party *party, const struct segment_transfer *transfer, int64_t rank)
{
    unsigned kind = transfer->operation.kind;
    return rank != ANY_PEER && !party->needs_only_one &&
           (kind == OP_RECEIVE || kind == OP_ALL || kind == OP_GATHERS ||
            (kind == OP_GETS && rank == transfer->root) ||
            (kind == OP_SEND && party->awaits.count == 1));
}

/* NONE if its partner has done its part, or is not known. */
static int64_t awaited_by(const struct job *job, const struct party *party,
                          const struct segment_transfer *transfer)
{
    const struct log_operation *of = &transfer->operation;
    if (of->kind >= OP_FINALIZE || of->peer == UNKNOWN_PEER)
        return NONE;
    if (!is_message(of->kind))
        return of->kind == OP_GETS && has_not_come(party_of(job, transfer->root), of)
                   ? transfer->root
                   : absent_member(job, party, of);
    if (transfer->is_wild) {
        int64_t label = transfer->takes_any_tag ? NONE : of->label % CHANNELS_TO_PEER;
        return map_get(&job->unreceived, KEY(party->row.rank, label)) == NONE ? of->peer : NONE;
    }
    const struct party *peer = party_of(job, of->peer);
    return peer && is_past(posted(peer, party->row.rank, of->label, !of->kind), of->number)
               ? NONE
               : of->peer;
}

/* A rank that it needs comes first, and then one that cannot go on itself. */
static void choose_awaited(const struct job *job, struct party *party)
{
    int best = 0;
    bool has_one_under_way = false;
    LIST_EACH (transfer, party->awaits) {
        int64_t rank = awaited_by(job, party, transfer);
        const struct party *other = party_of(job, rank);
        int worth = rank == NONE ? 0
                                 : 1 + 4 * needs(party, transfer, rank) +
                                       2 * (transfer->operation.kind != OP_SEND) +
                                       (other && other->row.standing != STANDING_OUTSIDE);
        has_one_under_way |= rank == NONE && transfer->operation.kind != OP_NOTHING;
        if (worth > best) {
            party->row.awaited = rank;
            party->has_choice = !needs(party, transfer, rank);
            best = worth;
        }
    }
    party->is_sure &= !(party->has_choice && has_one_under_way);
    party->row.takes_any =
        party->row.awaited == ANY_PEER || (party->needs_only_one && party->row.awaited != NONE);
    if (party->row.awaited == ANY_PEER)
        party->row.awaited =
            job->count > 1 ? job->parties[party == job->parties].row.rank : party->row.rank;
}

static bool is_stuck(const struct party *party)
{
    return party->row.standing == STANDING_BLOCKED && party->row.awaited != NONE &&
           party->is_sure && party->row.length >= SHORTEST_DEADLOCK;
}

/* Each rank has one arrow, so a walk along them ends, or closes a cycle. */
static void find_deadlocks(const struct job *job)
{
    enum { ON_WALK = 1, DECIDED };
    uint8_t *marks = NEW(uint8_t, job->count);
    bool all_are_stuck = job->count == (size_t)job->parties->world_size;
    for (size_t i = 0; i < job->count; i++)
        all_are_stuck &=
            is_stuck(&job->parties[i]) || job->parties[i].row.standing == STANDING_GONE;
    for (struct party *start = job->parties; start < job->parties + job->count; start++) {
        struct party *at = start;
        for (;
             at && !marks[at - job->parties] && is_stuck(at) && (!at->has_choice || all_are_stuck);
             at = party_of(job, at->row.awaited))
            marks[at - job->parties] = ON_WALK;
        bool is_dead =
            at && (marks[at - job->parties] == ON_WALK || at->row.outlook == OUTLOOK_DEADLOCKED ||
                   at->row.standing == STANDING_GONE);
        for (at = start; at && marks[at - job->parties] == ON_WALK;
             at = party_of(job, at->row.awaited)) {
            marks[at - job->parties] = DECIDED;
            at->row.outlook = is_dead ? OUTLOOK_DEADLOCKED : OUTLOOK_OPEN;
        }
    }
    free(marks);
}

static void find_stall(const struct job *job)
{
    int64_t quiet = INT64_MAX, usual = 0;
    for (size_t i = 0; i < job->count; i++) {
        quiet = MIN(quiet, job->parties[i].quiet);
        usual = MAX(usual, job->parties[i].longest_pause);
    }
    if (quiet < MAX(SHORTEST_STALL, TIMES_THE_USUAL * usual))
        return;
    for (struct party *party = job->parties; party < job->parties + job->count; party++) {
        bool waits =
            party->row.standing == STANDING_BLOCKED || party->row.standing == STANDING_POLLING;
        if (!party->row.outlook)
            party->row.length = MIN(party->row.length, quiet);
        if (waits && !party->row.outlook && party->row.length >= SHORTEST_STALL)
            party->row.outlook = OUTLOOK_STALLED;
    }
}

static void judge_job(struct party *parties, size_t count, struct result *result, bool has_crashed)
{
    struct job job = {result, parties, .count = count};
    bool has_ended = true;
    for (size_t i = 0; i < count; i++) {
        has_ended &= parties[i].row.standing == STANDING_GONE;
        if (i && parties[i].row.rank == parties[i - 1].row.rank)
            return;
    }
    if (has_ended)
        return;
    index_job(&job);
    for (size_t i = 0; i < count; i++)
        choose_awaited(&job, &parties[i]);
    if (!has_crashed) {
        find_deadlocks(&job);
        find_stall(&job);
    }
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(result->stalls) = parties[i].row;
    map_free(&job.unreceived);
    map_free(&job.members);
    free(job.joins.items);
}

void judge_parties(party_list *parties, struct result *result, bool has_crashed)
{
    LIST_SORT(*parties, compare_parties);
    for (size_t first = 0, end = 0; first < parties->count; first = end) {
        while (end < parties->count && parties->items[end].row.job == parties->items[first].row.job)
            end++;
        judge_job(parties->items + first, end - first, result, has_crashed);
    }
    LIST_EACH (party, *parties) {
        free(party->awaits.items);
        free(party->channels.items);
        free(party->communicators.items);
    }
    free(parties->items);
    *parties = (party_list){0};
}
