#include "passes/roofline/efforts.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/loops.h"

/* A thread works on something if it runs this share of the busiest thread's instructions there. */
#define WORKING_SHARE 0.05

struct effort {
    int64_t subject, id, thread;
    double instructions;
};

static void add_effort(struct efforts *efforts, enum subject subject, int64_t id,
                       const struct result_work *row)
{
    LIST_AT(efforts->list, &efforts->places, KEY(subject, id, row->thread),
            {subject, id, row->thread, 0})
        ->instructions += (double)row->work.of[WORK_INSTRUCTIONS];
}

static int compare_efforts(const void *left, const void *right)
{
    const struct effort *a = left, *b = right;
    if (a->subject != b->subject)
        return COMPARE(a->subject, b->subject);
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(b->instructions, a->instructions);
}

/* A main thread's such time is that of threads which were never seen. */
static double *find_unsampled(const struct result *result)
{
    double *shares = NEW(double, result->threads.count);
    LIST_EACH (sample, result->samples) {
        const struct result_thread *thread = &result->threads.items[sample->thread];
        int64_t function = result->contexts.items[sample->context].function;
        if (thread->role != ROLE_MAIN && !sample->count && thread->cpu > 0 &&
            !strcmp(result->functions.items[function].name, NOT_SAMPLED_NAME))
            shares[sample->thread] += (double)sample->cpu / (double)thread->cpu;
    }
    return shares;
}

struct efforts efforts_find(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct efforts efforts = {.unsampled = find_unsampled(result)};
    LIST_EACH (row, result->work) {
        if (!selects_thread(analysis, row->thread) || !is_program_work(result, row))
            continue;
        EACH_MEMBER (member, counts_of(analysis)->members, row->region_set)
            add_effort(&efforts, SUBJECT_REGION, member->region, row);
        if (!selects(analysis, row->thread, row->region_set))
            continue;
        add_effort(&efforts, SUBJECT_FUNCTION, result->contexts.items[row->context].function, row);
        add_effort(&efforts, SUBJECT_LOOP, loop_of_context(result, row->context), row);
    }
    LIST_SORT(efforts.list, compare_efforts);
    for (size_t i = efforts.list.count; i--;)
        *map_at(&efforts.first, KEY(efforts.list.items[i].subject, efforts.list.items[i].id)) =
            (int64_t)i;
    return efforts;
}

/* Of one process's threads, no more work at once than were alive, less a main one that does not. Of
 * a node's, no more than it has CPUs. */
static void join_crew(const struct result *result, int64_t thread, bool main_works,
                      struct map *seats, struct crew *crew)
{
    int64_t process = result->threads.items[thread].process;
    const struct result_process *owner = &result->processes.items[process];
    int64_t cpus = result->nodes.items[owner->node].cpus;
    if (++*map_at(seats, KEY(process)) >= MAX(owner->most_threads - !main_works, 1) &&
        owner->most_threads)
        return;
    int64_t seat = ++*map_at(seats, KEY(NONE, owner->node));
    crew->nodes += !seat;
    crew->threads += cpus <= 0 || seat < cpus;
}

struct crew efforts_crew(const struct result *result, const struct efforts *efforts,
                         enum subject subject, int64_t id)
{
    struct crew crew = {0, 0, 0};
    int64_t place = map_get(&efforts->first, KEY(subject, id));
    if (place == NONE)
        return crew;
    const struct effort *first = efforts->list.items + place, *end = first;
    struct map seats = {0}, mains = {0};
    double all = 0, unsampled = 0;
    for (; end < efforts->list.items + efforts->list.count && end->subject == subject &&
           end->id == id;
         end++) {
        const struct result_thread *thread = &result->threads.items[end->thread];
        all += end->instructions;
        unsampled += end->instructions * efforts->unsampled[end->thread];
        if (thread->role == ROLE_MAIN && end->instructions >= WORKING_SHARE * first->instructions)
            *map_at(&mains, KEY(thread->process)) = true;
    }
    for (const struct effort *effort = first;
         effort < end && effort->instructions >= WORKING_SHARE * first->instructions; effort++)
        join_crew(result, effort->thread,
                  map_get(&mains, KEY(result->threads.items[effort->thread].process)) != NONE,
                  &seats, &crew);
    crew.sampled_share = all > 0 ? 1 - unsampled / all : 1;
    map_free(&seats);
    map_free(&mains);
    return crew;
}

void efforts_free(struct efforts *efforts)
{
    map_free(&efforts->places);
    map_free(&efforts->first);
    free(efforts->list.items);
    free(efforts->unsampled);
}
