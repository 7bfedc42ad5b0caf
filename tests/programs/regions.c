/* regions CASE: the native API. Each case prints what its own clocks and its queries gave. */
#include <eaves.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

#ifdef WITH_MPI
#include <mpi.h>
#endif
#include <omp.h>

static int rank;

static eaves_region_metrics query(const char *name)
{
    eaves_region_metrics metrics = {.size = sizeof metrics};
    eaves_region_query(eaves_region_get(name), &metrics);
    return metrics;
}

#define WORKER(name)                                             \
    static __attribute__((noinline)) double name(double seconds) \
    {                                                            \
        double began = now();                                    \
        BURN(seconds);                                           \
        return now() - began + __LINE__ * 1e-12;                 \
    }
WORKER(set_up)
WORKER(by_ranks)
WORKER(by_threads)

static double synchronise(void)
{
    double began = now();
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    return now() - began;
}

static void tell(const char *name, double elapsed, double useful, double mpi)
{
    eaves_region_metrics metrics = query(name);
    printf("{\"name\": \"%s\", \"rank\": %d, \"elapsed\": %f, \"useful\": %f, \"mpi\": %f, "
           "\"queried\": [%ld, %.9f, %.9f, %.9f]}\n",
           name, rank, elapsed, useful, mpi, metrics.calls, metrics.elapsed_s, metrics.useful_s,
           metrics.parallel);
    fflush(stdout);
}

static void planted(void)
{
    eaves_region *handle = eaves_region_get("ranks");
    double elapsed[2] = {0}, useful[2] = {0}, mpi[2] = {0};
#pragma omp parallel
    set_up(0.1);
    for (int step = 0; step < 4; step++) {
        synchronise();
        double began = now();
        eaves_region_enter(handle);
        useful[0] += by_ranks(0.03 * (1 + 2 * rank));
        mpi[0] += synchronise();
        eaves_region_leave(handle);
        elapsed[0] += now() - began;

        double in_team = 0;
        began = now();
        eaves_region_begin("threads");
#pragma omp parallel reduction(+ : in_team)
        in_team += by_threads(0.03 * (1 + 2 * omp_get_thread_num()));
        mpi[1] += synchronise();
        eaves_region_end("threads");
        elapsed[1] += now() - began;
        useful[1] += in_team;
    }
    tell("ranks", elapsed[0], useful[0], mpi[0]);
    tell("threads", elapsed[1], useful[1], mpi[1]);
}

static void recurse(int depth)
{
    eaves_region_begin("recursive");
    set_up(0.02);
    if (depth > 1)
        recurse(depth - 1);
    eaves_region_end("recursive");
}

static void shapes(void)
{
    double began = now();
    recurse(5);
    tell("recursive", now() - began, 0, 0);

    began = now();
    eaves_region_begin("first");
    set_up(0.1);
    double second_began = now();
    eaves_region_begin("second");
    by_ranks(0.1);
    eaves_region_end("first");
    tell("first", now() - began, 0, 0);
    by_threads(0.1);
    eaves_region_end("second");
    tell("second", now() - second_began, 0, 0);

    char buffer[] = "reset, and more";
    eaves_region_begin(buffer);
    eaves_region_end(buffer);
    buffer[strlen("reset")] = '\0'; /* the same address, with another name */
    eaves_region_begin(buffer);
    set_up(0.1);
    began = now();
    eaves_region_reset(eaves_region_get("reset"));
    set_up(0.05);
    eaves_region_end("reset");
    tell("reset", now() - began, 0, 0);
}

static void own_threads(void)
{
#pragma omp parallel num_threads(4)
    set_up(0.01);
#pragma omp parallel num_threads(4)
    {
        eaves_region_begin("work");
        by_threads(0.1 * (omp_get_thread_num() + 1));
        eaves_region_end("work");
    }
}

static void *leave_open(void *unused)
{
    eaves_region_begin("thread left open");
    return unused;
}

static void misuse(void)
{
    static char longest[EAVES_MAX_NAME + 2];
    pthread_t thread;
    struct {
        size_t size;
        int64_t calls, guard;
    } older = {16, 0, 77};
    errno = 42;
    memset(longest, 'x', EAVES_MAX_NAME + 1);
    printf("%d ", eaves_region_begin(longest));
    longest[EAVES_MAX_NAME] = '\0';
    printf("%d ", eaves_region_begin(longest));
    printf("%d ", eaves_region_end(longest));
    printf("%d %d %d %d ", eaves_region_begin(NULL), eaves_region_end(""), eaves_region_enter(NULL),
           eaves_region_begin("Global"));
    for (int i = 0; i < 3; i++)
        printf("%d ", eaves_region_end("never begun"));
    printf("%d ", eaves_region_query(eaves_region_get(longest), &(eaves_region_metrics){0}));
    printf("%d ", eaves_region_query(eaves_region_get(longest), (eaves_region_metrics *)&older));
    printf("%ld %ld %d\n", older.calls, older.guard, errno);
    pthread_create(&thread, NULL, leave_open, NULL);
    pthread_join(thread, NULL);
    eaves_region_begin("=\"quoted\",\n\xff\x1b[2J");
    set_up(0.1);
}

static void too_many(void)
{
    char name[32];
    int refused = 0;
    for (int i = 0; i < EAVES_MAX_REGIONS + 10; i++) {
        snprintf(name, sizeof name, "region %d", i);
        if (i < 100000) {
            eaves_region_begin(name);
            eaves_region_end(name);
        }
        refused += !eaves_region_get(name);
    }
    printf("%d %d\n", refused, eaves_region_begin("one more"));
}

static void ten_million(void)
{
    for (int i = 0; i < 10000000; i++) {
        eaves_region_begin("tiny");
        for (volatile int spin = 0; spin < 30; spin++)
            continue;
        eaves_region_end("tiny");
    }
    eaves_region_begin("instant");
    eaves_region_end("instant");
}

static void forked(void)
{
    eaves_region *handle = eaves_region_get("both");
    eaves_region_enter(handle);
    eaves_region_leave(handle);
    pid_t child = fork();
    eaves_region_enter(handle);
    set_up(0.05);
    eaves_region_leave(handle);
    if (child)
        waitpid(child, NULL, 0);
}

static void forever(void)
{
    eaves_region_begin("outer");
    for (int step = 0; step < 3000; step++) {
        eaves_region_begin("step");
        by_ranks(0.02 * (1 + 2 * rank));
        synchronise();
        eaves_region_end("step");
        if (step == 5 && rank == 0)
            fclose(fopen("ready", "w"));
    }
}

int main(int count, char **words)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(planted),  CASE(shapes),      CASE(own_threads), CASE(misuse),
                 CASE(too_many), CASE(ten_million), CASE(forked),      CASE(forever)};
#ifdef WITH_MPI
    eaves_region_begin("around MPI");
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
#ifdef WITH_MPI
    MPI_Finalize();
    eaves_region_end("around MPI");
#endif
    return 0;
}
