/* A roof is the best of many short trials. They are spread over the whole measurement, so that a
 * burst of other work on the machine spoils only some of each roof's. */
#include "machine/roofs.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "machine/kernels.h"

#define TRIAL_PART 2000 /* of the whole time, so that a brief measurement has as many */
/* In a shorter one, the last cache would hide much of the writing. */
#define DRAM_TRIAL (3 * MILLISECOND)
#define TRIALS 3 /* in a row; the first fills the cache and lets the clock settle */
#define FEWEST_PASSES 2
#define SMALLEST_DRAM ((size_t)256 << 20)
#define DRAM_SLICE (2048 * STREAM_UNIT)

struct test {
    enum roof roof;
    int stream;
    size_t threads;
    long rounds;
    double best;
};

struct team {
    const struct topology *topology;
    const struct kernels *kernels;
    struct member *members;
    int64_t duration;
    const struct test *test; /* NULL: stop */
    pthread_barrier_t start, end;
    size_t arrived; /* atomic */
};

struct member {
    struct team *team;
    const struct core *core;
    pthread_t thread;
    char *memory;
    size_t size, position;
    int failure;
    double amount;
    int64_t began, ended;
};

static size_t share_of_cache(const struct core *core, int level, size_t threads)
{
    return core->cache_bytes[level] / MAX(MIN(core->sharers[level], threads), 1);
}

/* Well inside one level, and well beyond the level before it. 0 if there is no such cache. */
static size_t working_set(const struct core *core, enum roof roof, size_t threads)
{
    size_t size = 0;
    if (roof == ROOF_DRAM) {
        for (int level = 0; level < CACHE_LEVELS; level++)
            size += 4 * share_of_cache(core, level, threads);
        return roundup(MAX(size, SMALLEST_DRAM / MIN(threads, 8)), DRAM_SLICE);
    }
    int level = (int)roof - ROOF_L1;
    size_t own = share_of_cache(core, level, threads);
    size_t below = level ? share_of_cache(core, level - 1, threads) : 0;
    size = level ? MIN(4 * below, below + own / 2) : own * 3 / 4;
    return own ? MAX(size - size % STREAM_UNIT, STREAM_UNIT) : 0;
}

static double run_kernel(struct member *member, const struct test *test)
{
    const struct kernels *kernels = member->team->kernels;
    if (test->roof < ROOF_L1)
        return kernels->compute[test->roof](test->rounds);
    size_t size = MIN(working_set(member->core, test->roof, test->threads), member->size);
    if (test->roof != ROOF_DRAM)
        return kernels->streams[test->stream](member->memory, size, test->rounds);
    double bytes = 0;
    for (long round = 0; round < test->rounds; round++) {
        member->position = (member->position + DRAM_SLICE) % size;
        bytes += kernels->streams[test->stream](member->memory + member->position, DRAM_SLICE, 1);
    }
    return bytes;
}

/* Each thread touches its own memory first, so that it lies in the nearest NUMA node. */
static void prepare(struct member *member)
{
    const struct topology *topology = member->team->topology;
    bool runs_alone = member->core == topology->cores.items;
    member->size = working_set(member->core, ROOF_DRAM, runs_alone ? 1 : topology->cores.count);
    member->memory =
        mmap(NULL, member->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (member->memory == MAP_FAILED || !topology_pin(topology, member->core)) {
        member->failure = errno;
        return;
    }
    madvise(member->memory, member->size, MADV_HUGEPAGE);
    /* Some CPUs move zeros faster than data. */
    for (size_t i = 0; i < member->size / sizeof(double); i++)
        ((double *)member->memory)[i] = 1;
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct team *team = member->team;
    prepare(member);
    for (;;) {
        pthread_barrier_wait(&team->end);
        pthread_barrier_wait(&team->start);
        if (!team->test)
            return NULL;
        if ((size_t)(member - team->members) >= team->test->threads)
            continue;
        /* Threads wake from a barrier too far apart. */
        FETCH_ADD(team->arrived, 1);
        while (LOAD(team->arrived) < team->test->threads)
            continue;
        member->began = clock_now();
        member->amount = run_kernel(member, team->test);
        member->ended = clock_now();
    }
}

static void run_trial(struct team *team, struct test *test)
{
    team->test = test;
    team->arrived = 0;
    pthread_barrier_wait(&team->start);
    pthread_barrier_wait(&team->end);
    int64_t began = INT64_MAX, ended = 0;
    double amount = 0;
    for (size_t i = 0; i < test->threads; i++) {
        began = MIN(began, team->members[i].began);
        ended = MAX(ended, team->members[i].ended);
        amount += team->members[i].amount;
    }
    int64_t time = MAX(ended - began, 1);
    int64_t wanted = test->roof == ROOF_DRAM ? DRAM_TRIAL : team->duration / TRIAL_PART;
    if (time > wanted / 4)
        test->best = MAX(test->best, amount * SECOND / (double)time);
    test->rounds = CLAMP(test->rounds * wanted / time, 1, 1000 * test->rounds);
}

typedef LIST(struct test) test_list;

static void add_tests(test_list *tests, const struct team *team, size_t threads)
{
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        bool exists = roof < ROOF_L1 ? team->kernels->compute[roof] != NULL
                                     : working_set(team->members->core, roof, threads) > 0;
        for (int stream = 0; exists && stream < (roof < ROOF_L1 ? 1 : STREAM_KINDS); stream++)
            *LIST_ADD(*tests) = (struct test){roof, stream, threads, 1, 0};
    }
}

static void add_roofs(const test_list *tests, struct result *result)
{
    LIST_EACH (test, *tests) {
        if (!test->stream)
            *LIST_ADD(result->roofs) = (struct result_roof){test->roof, (int64_t)test->threads, 0};
        struct result_roof *roof = &result->roofs.items[result->roofs.count - 1];
        roof->per_second = MAX(roof->per_second, (int64_t)test->best);
    }
}

static void run_tests(struct team *team, struct result *result, int64_t deadline)
{
    test_list tests = {0};
    add_tests(&tests, team, 1);
    if (team->topology->cores.count > 1)
        add_tests(&tests, team, team->topology->cores.count);
    for (size_t turn = 0; turn < FEWEST_PASSES * tests.count || clock_now() < deadline; turn++) {
        int64_t left = MAX(deadline - clock_now(), 0);
        progress("measuring the roofs", (team->duration - left) * 100 / team->duration, 100);
        for (int trial = 0; tests.items && trial < TRIALS; trial++)
            run_trial(team, &tests.items[turn % tests.count]);
    }
    progress(NULL, 0, 0);
    add_roofs(&tests, result);
    free(tests.items);
}

bool roofs_measure(const struct topology *topology, int64_t duration, struct result *result,
                   struct error *error)
{
    size_t count = topology->cores.count;
    int64_t deadline = clock_now() + duration;
    struct team team = {topology, kernels_for_this_cpu(), .members = NEW(struct member, count),
                        .duration = duration};
    pthread_barrier_init(&team.start, NULL, count + 1);
    pthread_barrier_init(&team.end, NULL, count + 1);
    for (size_t i = 0; i < count; i++) {
        team.members[i] = (struct member){&team, .core = &topology->cores.items[i]};
        if (pthread_create(&team.members[i].thread, NULL, serve, &team.members[i]))
            memory_exhausted();
    }
    pthread_barrier_wait(&team.end);
    int failure = 0;
    for (size_t i = 0; i < count; i++)
        failure = MAX(failure, team.members[i].failure);
    if (!failure)
        run_tests(&team, result, deadline);
    team.test = NULL;
    pthread_barrier_wait(&team.start);
    for (size_t i = 0; i < count; i++) {
        pthread_join(team.members[i].thread, NULL);
        if (team.members[i].memory != MAP_FAILED)
            munmap(team.members[i].memory, team.members[i].size);
    }
    free(team.members);
    return !failure || fail(error,
                            "cannot pin threads and give them memory to measure the roofs: %s; "
                            "raise `ulimit -v`, or ask for a whole node",
                            strerror(failure));
}
