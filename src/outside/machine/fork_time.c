/* The threads spin between tasks, as those of OpenMP runtimes do for a while. */
#include "machine/fork_time.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/clock.h"

#define MEASURING_TIME (30 * MILLISECOND)
#define MOST_FORKS 10000
/* One that took longer waited for a core, and tells only how busy the machine is. */
#define LONGEST_FORK (MILLISECOND / 2)

struct team {
    const struct topology *topology;
    alignas(64) uint64_t task; /* UINT64_MAX: stop */
    alignas(64) uint64_t finished;
    id_list times;
};

struct member {
    struct team *team;
    const struct core *core;
    pthread_t thread;
};

static void lead(struct team *team)
{
    uint64_t others = team->topology->cores.count - 1;
    int64_t deadline = clock_now() + MEASURING_TIME;
    for (uint64_t task = 1; task < 4 || (task < MOST_FORKS && clock_now() < deadline); task++) {
        int64_t began = clock_now();
        STORE(team->task, task);
        while (LOAD(team->finished) < task * others)
            continue;
        int64_t time = clock_now() - began;
        if (time < LONGEST_FORK)
            *LIST_ADD(team->times) = time;
    }
    STORE(team->task, UINT64_MAX);
}

static void follow(struct team *team)
{
    for (uint64_t done = 0, task; (task = LOAD(team->task)) != UINT64_MAX; done = task)
        if (task != done)
            FETCH_ADD(team->finished, 1);
}

static void *serve(void *argument)
{
    struct member *member = argument;
    const struct topology *topology = member->team->topology;
    topology_pin(topology, member->core);
    (member->core == topology->cores.items ? lead : follow)(member->team);
    return NULL;
}

int64_t fork_time_measure(const struct topology *topology)
{
    size_t count = topology->cores.count;
    if (count < 2)
        return NONE;
    struct team team = {topology, .task = 0};
    struct member *members = NEW(struct member, count);
    for (size_t i = count; i--;) {
        members[i] = (struct member){&team, .core = &topology->cores.items[i]};
        if (pthread_create(&members[i].thread, NULL, serve, &members[i]))
            memory_exhausted();
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(members[i].thread, NULL);
    LIST_SORT(team.times, list_compare_keys);
    int64_t median = team.times.items ? team.times.items[team.times.count / 2] : NONE;
    free(team.times.items);
    free(members);
    return median;
}
