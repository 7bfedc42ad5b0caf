/* LIKWID's markers. The first argument chooses a case. */
#include <likwid.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clocks.h"

#define MOST_THREADS 4
#define LONGEST 8192

static float x[LONGEST] __attribute__((aligned(64))),
    y[MOST_THREADS][LONGEST] __attribute__((aligned(64)));

static __attribute__((noinline, noclone)) void saxpy(long count, float factor,
                                                     const float *restrict in, float *restrict out)
{
    for (long i = 0; i < count; i++)
        out[i] = factor * in[i] + out[i];
}

/* Thread t does t + 1 passes. */
static void in_threads(long count)
{
#pragma omp parallel
    for (int pass = 0; pass <= omp_get_thread_num(); pass++) {
        LIKWID_MARKER_START("saxpy");
        saxpy(count, 3, x, y[omp_get_thread_num()]);
        LIKWID_MARKER_STOP("saxpy");
    }
}

static void around_threads(long count)
{
    LIKWID_MARKER_START("saxpy");
#pragma omp parallel
    saxpy(count, 3, x, y[omp_get_thread_num()]);
    LIKWID_MARKER_STOP("saxpy");
#pragma omp parallel
    saxpy(count, 3, x, y[omp_get_thread_num()]);
}

/* With no pinning, and a team before the first marker. */
static void burn(long milliseconds)
{
#pragma omp parallel num_threads(MOST_THREADS)
    saxpy(LONGEST, 3, x, y[omp_get_thread_num()]);
#pragma omp parallel num_threads(MOST_THREADS)
    {
        LIKWID_MARKER_START("burn");
        double began = cpu_now();
        while (cpu_now() - began < (omp_get_thread_num() + 1) * (double)milliseconds / 1e3)
            saxpy(LONGEST, 3, x, y[omp_get_thread_num()]);
        double used = cpu_now() - began;
        LIKWID_MARKER_STOP("burn");
        printf("used %f\n", used);
    }
}

static void many(long pairs)
{
    for (long pair = 0; pair < pairs; pair++) {
        LIKWID_MARKER_START("short");
        saxpy(64, 3, x, y[0]);
        LIKWID_MARKER_STOP("short");
    }
}

static void show(const char *tag)
{
    double events[16], seconds = -1;
    int count = 16, calls = -1;
    LIKWID_MARKER_GET(tag, &count, events, &seconds, &calls);
    printf("%s: %d calls, %s,", tag, calls, seconds > 0 ? "timed" : "untimed");
    for (int i = 0; i < count; i++)
        printf(" %.0f", events[i]);
    printf("\n");
}

static void rules(long count)
{
    printf("%d", likwid_markerRegisterRegion("a"));
    printf(" %d", likwid_markerStartRegion("a"));
    saxpy(count, 3, x, y[0]);
    printf(" %d", likwid_markerStartRegion("=b,c"));
    saxpy(count, 3, x, y[0]);
    printf(" %d", likwid_markerResetRegion("a") < 0);
    printf(" %d", likwid_markerStopRegion("a"));
    saxpy(2 * count, 3, x, y[0]);
    printf(" %d", likwid_markerStopRegion("=b,c"));
    printf(" %d\n", likwid_markerStopRegion("a") < 0);
    show("a");
    show("=b,c");
    LIKWID_MARKER_RESET("a");
    show("a");
    for (int start = 0; start < 2; start++) {
        LIKWID_MARKER_START("a");
        saxpy(count, 3, x, y[0]);
    }
    LIKWID_MARKER_STOP("a");
    show("a");
    LIKWID_MARKER_START("never stopped");
    LIKWID_MARKER_WRITE_FILE("markers.txt");
}

static void switches(long count)
{
    for (long pass = 1; pass <= 3; pass++) {
        LIKWID_MARKER_START("saxpy");
        saxpy(pass * count, 3, x, y[0]);
        LIKWID_MARKER_STOP("saxpy");
        LIKWID_MARKER_SWITCH;
    }
}

static void *say_place(void *unused)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("on %d of %d\n", likwid_getProcessorId(), CPU_COUNT(&cpus));
    return unused;
}

static void places(long threads)
{
    say_place(NULL);
    for (pthread_t thread; threads-- && !pthread_create(&thread, NULL, say_place, NULL);)
        pthread_join(thread, NULL);
}

static void killed(long pairs)
{
    many(pairs);
    raise(SIGKILL);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(long size);
    } cases[] = {{"in", in_threads}, {"around", around_threads}, {"burn", burn},
                 {"many", many},     {"rules", rules},           {"switch", switches},
                 {"places", places}, {"killed", killed}};
    if (count > 3)
        LIKWID_MARKER_INIT;
    for (size_t i = 0; count > 2 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run(strtol(words[2], NULL, 10));
    if (count > 3)
        LIKWID_MARKER_CLOSE;
    return 0;
}
