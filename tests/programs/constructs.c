/* constructs NAME: one OpenMP construct with planted work. Prints its answer, and the wall time
 * that all threads spent working. */
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "clocks.h"

static double worked;
static long answer;

static __attribute__((noinline)) int work(int milliseconds)
{
    double began = now();
    BURN(milliseconds / 1000.0);
    double took = now() - began;
#pragma omp atomic
    worked += took;
    return milliseconds;
}

static void loops(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(static) reduction(+ : answer)
        for (int i = 0; i < 8; i++)
            answer += work(i < 4 ? 5 : 30);
#pragma omp for schedule(dynamic) reduction(+ : answer)
        for (int i = 0; i < 3; i++)
            answer += work(60);
#pragma omp for schedule(guided) reduction(+ : answer) nowait
        for (unsigned long long i = 0; i < 5; i++)
            answer += work(20);
    }
#pragma omp parallel for schedule(runtime) reduction(+ : answer)
    for (int i = 0; i < 3; i++)
        answer += work(30);
}

static void barriers(void)
{
#pragma omp parallel reduction(+ : answer)
    for (int step = 0; step < 6; step++) {
        int shared = 0;
        answer += work(step % 2 == omp_get_thread_num() ? 50 : 10);
#pragma omp barrier
#pragma omp single copyprivate(shared)
        shared = work(20);
        answer += shared;
    }
}

static void sections(void)
{
#pragma omp parallel sections reduction(+ : answer)
    {
#pragma omp section
        answer += work(100);
#pragma omp section
        answer += work(400);
    }
}

static void tasks(void)
{
    int first = 0, second = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskgroup task_reduction(+ : answer)
        for (int i = 0; i < 20; i++) {
#pragma omp task in_reduction(+ : answer) /* TWENTY TASKS */
            answer += work(10);
        }
#pragma omp task depend(out : first) shared(first)
        first = work(100);
#pragma omp task depend(in : first) shared(first, second) untied
        second = first + work(100);
#pragma omp taskwait
#pragma omp taskloop num_tasks(4) reduction(+ : answer)
        for (int i = 0; i < 8; i++)
            answer += work(20);
    }
    answer += second;
}

static void dependences(void)
{
    int result = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : result) shared(result)
        result = work(400);
        int own = work(100);
#pragma omp taskwait depend(in : result)
        answer = result + own + work(50);
    }
}

static void nesting(void)
{
    omp_set_max_active_levels(2);
    for (int step = 0; step < 3; step++) {
#pragma omp parallel num_threads(2) reduction(+ : answer)
        {
            int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2) reduction(+ : answer)
            answer += work(30 + 20 * outer + 20 * omp_get_thread_num());
        }
    }
}

static void locks(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    for (int step = 0; step < 4; step++) {
#pragma omp critical
        answer += work(40);
#pragma omp barrier
        omp_set_lock(&lock);
        answer += work(30);
        omp_unset_lock(&lock);
#pragma omp barrier
    }
#pragma omp parallel for ordered schedule(static, 1)
    for (int i = 0; i < 4; i++) {
#pragma omp ordered
        answer += work(30);
    }
}

static void tiny_regions(void)
{
    for (int step = 0; step < 200000; step++) {
#pragma omp parallel reduction(+ : answer)
        answer++;
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"loops", loops}, {"barriers", barriers},        {"sections", sections},
                 {"tasks", tasks}, {"dependences", dependences},  {"nesting", nesting},
                 {"locks", locks}, {"tiny_regions", tiny_regions}};
    for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
    printf("{\"answer\": %ld, \"worked\": %.6f}\n", answer, worked);
    return 0;
}
