/* perfmon CASE EVENTS CPU CPU: measures itself through LIKWID's library. Each line of figures is a
 * label, and then all events of the first CPU and all of the second. */
#include <likwid.h>
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

#define LENGTH 6400
#define PAGES 500

static float x[LENGTH], y[2][LENGTH];
static int cpus[2], group;
static const char *events;

static __attribute__((noinline, noclone)) void saxpy(const float *restrict in, float *restrict out)
{
    for (long i = 0; i < LENGTH; i++)
        out[i] = 3 * in[i] + out[i];
}

/* Each pass is 2 * LENGTH operations and PAGES page faults. */
static void work(int thread, int passes)
{
    size_t page = (size_t)getpagesize();
    for (int pass = 0; pass < passes; pass++) {
        saxpy(x, y[thread]);
        char *memory =
            mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
        for (size_t i = 0; i < PAGES; i++)
            memory[i * page] = 1;
        munmap(memory, PAGES * page);
    }
}

static void must(int status)
{
    if (status)
        exit(3);
}

static void show(const char *label, double (*figure)(int, int, int))
{
    printf("%s", label);
    for (int thread = 0; thread < perfmon_getNumberOfThreads(); thread++)
        for (int event = 0; event < perfmon_getNumberOfEvents(group); event++)
            printf(" %.0f", figure(group, event, thread));
    putchar('\n');
}

static void set_up(void)
{
    must(perfmon_init(2, cpus));
    must((group = perfmon_addEventSet(events)) < 0);
    must(perfmon_setupCounters(group));
}

static void pin_team(void)
{
#pragma omp parallel num_threads(2)
    likwid_pinThread(cpus[omp_get_thread_num()]);
}

/* The second thread does twice as much. */
static void work_in_team(int passes)
{
#pragma omp parallel num_threads(2)
    work(omp_get_thread_num(), passes << omp_get_thread_num());
}

static void intervals(void)
{
    set_up();
    pin_team();
    work_in_team(7);
    must(perfmon_startCounters());
    work_in_team(1);
    must(perfmon_readCounters());
    show("first", perfmon_getLastResult);
    work_in_team(2);
    must(perfmon_stopCounters());
    show("second", perfmon_getLastResult);
    work_in_team(7);
    must(perfmon_startCounters());
    work_in_team(4);
    must(perfmon_stopCounters());
    show("all", perfmon_getResult);
}

/* The second time, its threads have been counted before. */
static void older_team(void)
{
    pin_team();
    for (int passes = 1; passes <= 2; passes++) {
        set_up();
        must(perfmon_startCounters());
        work_in_team(passes);
        must(perfmon_stopCounters());
        show(passes == 1 ? "first" : "second", perfmon_getResult);
        perfmon_finalize();
        work_in_team(1);
    }
}

static void *work_on_second(void *unused)
{
    likwid_pinThread(cpus[1]);
    work(1, 2);
    return unused;
}

static _Atomic pid_t sleeping_tid;

static int is_asleep(pid_t tid)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", tid);
    FILE *file = fopen(text, "r");
    int sleeps = file && fgets(text, sizeof text, file) && strstr(text, ") S ");
    if (file)
        fclose(file);
    return sleeps;
}

/* A signal would make its `poll` fail. */
static void *work_when_woken(void *descriptor)
{
    likwid_pinThread(cpus[1]);
    sleeping_tid = gettid();
    must(poll(&(struct pollfd){*(int *)descriptor, POLLIN, 0}, 1, -1) != 1);
    work(1, 2);
    return NULL;
}

static void sleeper(void)
{
    pthread_t thread;
    int ends[2] = {0};
    must(pipe(ends) || pthread_create(&thread, NULL, work_when_woken, ends));
    likwid_pinThread(cpus[0]);
    while (!is_asleep(sleeping_tid))
        usleep(1000);
    set_up();
    must(perfmon_startCounters());
    must(write(ends[1], "", 1) != 1 || pthread_join(thread, NULL));
    must(perfmon_stopCounters());
    show("all", perfmon_getResult);
}

static void ended_thread(void)
{
    pthread_t thread;
    likwid_pinThread(cpus[0]);
    set_up();
    must(perfmon_startCounters());
    must(pthread_create(&thread, NULL, work_on_second, NULL));
    work(0, 1);
    must(pthread_join(thread, NULL));
    must(perfmon_stopCounters());
    show("all", perfmon_getResult);
}

static void switched(void)
{
    likwid_pinThread(cpus[0]);
    set_up();
    int other = perfmon_addEventSet(events);
    must(perfmon_startCounters());
    work(0, 1);
    must(perfmon_switchActiveGroup(other));
    work(0, 2);
    must(perfmon_switchActiveGroup(group));
    work(0, 4);
    must(perfmon_stopCounters());
    show("first", perfmon_getResult);
    group = other;
    show("second", perfmon_getResult);
    perfmon_finalize();
    set_up();
    must(perfmon_startCounters());
    work(0, 3);
    must(perfmon_stopCounters());
    show("anew", perfmon_getResult);
}

/* The child can measure too, and leaves the parent's counters alone. */
static void forked(void)
{
    likwid_pinThread(cpus[0]);
    set_up();
    must(perfmon_startCounters());
    work(0, 1);
    if (!fork()) {
        perfmon_finalize();
        set_up();
        must(perfmon_startCounters());
        work(0, 2);
        must(perfmon_stopCounters());
        show("child", perfmon_getResult);
        exit(0);
    }
    int status = 1;
    wait(&status);
    must(status);
    work(0, 4);
    must(perfmon_stopCounters());
    show("parent", perfmon_getResult);
}

/* The first CPU is busy, and the second idle. */
static void burning(void)
{
    likwid_pinThread(cpus[0]);
    set_up();
    double before = now();
    must(perfmon_startCounters());
    double began = now(), cpu = cpu_now();
    BURN(0.05);
    double used = cpu_now() - cpu, inner = now() - began;
    must(perfmon_stopCounters());
    printf("seconds %.9f %.9f %.9f\n", inner, perfmon_getTimeOfGroup(group), now() - before);
    printf("used %.0f\n", used * 1e9);
    show("all", perfmon_getResult);
    for (int i = 0; i < perfmon_getNumberOfMetrics(group); i++)
        printf("metric%d %.9g\n", i, perfmon_getMetric(group, i, 0));
}

static void out_of_order(void)
{
    int absent = 100000;
    printf("uninitialised %d %d %d %d\n", perfmon_addEventSet(events), perfmon_setupCounters(0),
           perfmon_startCounters(), perfmon_stopCounters());
    printf("cpus %d %d\n", perfmon_init(0, cpus), perfmon_init(1, &absent));
    must(perfmon_init(2, cpus));
    printf("requests %d %d\n", perfmon_addEventSet("FLOPS_SQ"), perfmon_addEventSet(NULL));
    printf("empty %d %d %d\n", perfmon_setupCounters(0), perfmon_startCounters(),
           perfmon_getIdOfActiveGroup());
    set_up();
    printf("stopped %d %d %d\n", perfmon_readCounters(), perfmon_stopCounters(), group);
    must(perfmon_startCounters());
    printf("started %d %d %d\n", perfmon_startCounters(), perfmon_readCountersCpu(absent),
           perfmon_readGroupThreadCounters(group, 2));
    printf("absent %f %f %f\n", perfmon_getResult(1, 0, 0), perfmon_getResult(0, 99, 0),
           perfmon_getResult(0, 0, 2));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"intervals", intervals}, {"older", older_team},     {"sleeper", sleeper},
                 {"ended", ended_thread},  {"switched", switched},    {"forked", forked},
                 {"burning", burning},     {"disorder", out_of_order}};
    if (count != 5)
        return 2;
    events = words[2];
    for (int i = 0; i < 2; i++)
        cpus[i] = (int)strtol(words[3 + i], NULL, 10);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
    perfmon_finalize();
    return 0;
}
