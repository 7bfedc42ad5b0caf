#include "runtime/team.h"

#include "base/pages.h"
#include "segment/totals.h"

#define MOST_REPORTERS 16

/* The process's threads are the most that were ever in teams at once, not all that were created:
 * libgomp makes new ones for every nested region. The usual team, led by the main thread, is kept
 * apart so that it needs no atomic operation. */
static struct {
    unsigned in_main_team;
    unsigned in_other_teams;
} occupied = {1, 0};

struct team_census team_census;

void teams_forget(void)
{
    team_census = (struct team_census){0};
    occupied.in_main_team = 1;
    occupied.in_other_teams = 0;
}

/* All atomic. 0 is a free place, so each is kept inverted. */
static uintptr_t reporters[MOST_REPORTERS];

void teams_note_reporter(const struct link_map *runtime)
{
    for (size_t i = 0; i < MOST_REPORTERS && !teams_have_reporter(runtime); i++)
        COMPARE_EXCHANGE(reporters[i], 0, ~(uintptr_t)runtime);
}

bool teams_have_reporter(const struct link_map *runtime)
{
    for (size_t i = 0; i < MOST_REPORTERS; i++)
        if (LOAD(reporters[i]) == ~(uintptr_t)runtime)
            return true;
    return false;
}

static unsigned threads_added_by(const struct team *team)
{
    return team->is_outermost ? team->size : team->size - 1;
}

static void count_in(const struct team *team)
{
    if (team->is_main)
        STORE(occupied.in_main_team, team->size);
    else if (threads_added_by(team))
        FETCH_ADD(occupied.in_other_teams, threads_added_by(team));
    unsigned threads = LOAD(occupied.in_main_team) + LOAD(occupied.in_other_teams);
    RAISE_TO(process.segment.header->peak_threads, threads);
}

static void count_out(const struct team *team)
{
    if (team->is_main)
        STORE(occupied.in_main_team, 1);
    else if (threads_added_by(team))
        FETCH_ADD(occupied.in_other_teams, -threads_added_by(team));
}

static void join(struct thread *thread)
{
    struct segment_thread *record = thread->record;
    record->wait_before_team = record->totals.ticks[STATE_OMP_WAIT];
    thread->scheduling_before_team = record->totals.ticks[STATE_OMP_SCHEDULING];
    record->in_team = true;
}

void team_leave(struct thread *thread)
{
    thread->record->in_team = false;
    thread->works_for = NULL;
    thread->task = NULL;
    if (thread->record->team_end)
        STORE(thread->record->team_end, 0);
}

static __attribute__((noinline)) struct team *new_team(void)
{
    KEEP_ERRNO;
    struct team *team = pages_new(sizeof *team);
    if (!team)
        process_count_loss(LOSS_THREAD);
    return team;
}

static __attribute__((noinline)) void note_body(struct segment_site *site, uintptr_t body)
{
    KEEP_ERRNO;
    site->body = unwind_look_up(body).code;
}

/* One return address can stand for several regions, when they are opened by tail calls. */
static struct segment_site *region_site(struct thread *leader, uintptr_t body,
                                        struct caller opened_by)
{
    struct segment_site *site =
        site_find(&leader->sites, leader->record, opened_by.return_address - 1,
                  (struct site_type){SITE_PARALLEL, PARALLEL_CALL | (uint32_t)body, "parallel"});
    if (UNLIKELY(!site->calls++) && body)
        note_body(site, body);
    return site;
}

struct team *team_begin(struct thread *leader, uintptr_t body, struct caller opened_by)
{
    if (UNLIKELY(!leader->first_team))
        process_tell_client(CLIENT_OPENMP_STARTED);
    struct team **storage = leader->leads ? &leader->leads->inner : &leader->first_team;
    if (UNLIKELY(!*storage))
        *storage = new_team();
    struct team *team = *storage;
    if (UNLIKELY(!team))
        return NULL;
    struct segment_thread *record = leader->record;
    team->opened_by = opened_by;
    team->leader_stack = leader->stack;
    team->leader_works_for = leader->works_for;
    team->outer = leader->leads;
    team->site = region_site(leader, body, opened_by);
    team->size = 0;
    team->is_outermost = !record->in_team;
    team->is_main = team->is_outermost && leader == process.main_thread;
    record->totals.calls[SITE_PARALLEL]++;
    if (team->is_main)
        team_census.led_by_main++;
    else if (team->is_outermost)
        FETCH_ADD(team_census.others_begun, 1);
    if (team->is_outermost)
        join(leader);
    leader->leads = team;
    team->previous_state = state_switch(leader, STATE_OMP_SCHEDULING);
    team->began = leader->since;
    return team;
}

void team_enter_as_leader(struct thread *leader, struct team *team, unsigned size)
{
    team->size = size;
    team->site->threads = MAX(team->site->threads, size);
    count_in(team);
    state_switch(leader, STATE_TEAM_USEFUL);
}

void team_enter_as_worker(struct thread *worker, struct team *team, unsigned number)
{
    prefetch_for_writing(&worker->record->team_end);
    team_leave_if_ended(worker);
    if (UNLIKELY(!worker->record->is_worker))
        worker->record->is_worker = true;
    if (UNLIKELY(number >= MOST_TEAM_MEMBERS)) {
        process_count_loss(LOSS_THREAD);
        return;
    }
    join(worker);
    if (UNLIKELY(team->members[number] != worker->record))
        team->members[number] = worker->record;
    worker->works_for = team;
    state_switch(worker, STATE_TEAM_USEFUL);
}

struct waiting {
    uint64_t members, total, least, scheduling;
};

static void add_member(struct waiting *waiting, uint64_t waited, uint64_t scheduling)
{
    waiting->least = waiting->members++ ? MIN(waiting->least, waited) : waited;
    waiting->total += waited;
    waiting->scheduling += scheduling;
}

/* As in TALP, the leader of an inner team settles its waiting with the outer one. */
static struct waiting dismiss_members(struct thread *leader, const struct team *team, uint64_t now)
{
    struct waiting waiting = {0};
    const struct segment_thread *record = leader->record;
    if (team->is_outermost)
        add_member(&waiting, record->totals.ticks[STATE_OMP_WAIT] - record->wait_before_team,
                   record->totals.ticks[STATE_OMP_SCHEDULING] - leader->scheduling_before_team);
    for (unsigned number = 1; number < MIN(team->size, MOST_TEAM_MEMBERS); number++) {
        struct segment_thread *worker = team->members[number];
        /* A worker that is not measured leaves its place as an earlier team had it. */
        if (!worker || worker->seat.team != (uintptr_t)team ||
            worker->seat.wait_origin < team->began)
            continue;
        add_member(&waiting, ticks_between(worker->seat.wait_origin, now), worker->seat.scheduling);
        STORE(worker->team_end, now);
    }
    return waiting;
}

void team_end(struct thread *leader)
{
    struct team *team = leader->leads;
    for (unsigned number = 1; number < MIN(team->size, MOST_TEAM_MEMBERS) && team->members[number];
         number++)
        prefetch_for_writing(&team->members[number]->team_end);
    state_switch(leader, team->previous_state);
    struct waiting waiting = dismiss_members(leader, team, leader->since);
    uint64_t common = waiting.members * waiting.least;
    leader->record->totals.common_wait += common;
    team->site->ticks += leader->since - team->began;
    team->site->imbalance_ticks += waiting.total - common;
    team->site->scheduling_ticks += waiting.scheduling + common;
    if (team->size)
        count_out(team);
    if (team->is_outermost)
        leader->record->in_team = false;
    if (team->is_outermost && !team->is_main)
        FETCH_ADD(team_census.others_ended, 1);
    leader->leads = team->outer;
}
