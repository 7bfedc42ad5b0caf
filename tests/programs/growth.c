/* growth THREADS REGIONS PATHS REPEATS: each thread visits each region and works on each of that
 * many call paths. Prints the memory in use at the end, in kB. */
#include <eaves.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clocks.h"

static long threads, regions, paths, repeats;
static pthread_barrier_t all_done;

/* Each level calls the next from one of two lines, so each number has a path of its own. */
#define LEVEL(name, next)                                 \
    static __attribute__((noinline)) void name(long path) \
    {                                                     \
        if (path & 1) {                                   \
            next(path >> 1);                              \
            __asm__ volatile("nop");                      \
        } else {                                          \
            next(path >> 1);                              \
            __asm__ volatile("nop; nop");                 \
        }                                                 \
    }
#define FOUR_LEVELS(name, next) \
    LEVEL(name##_c, next) LEVEL(name##_b, name##_c) LEVEL(name##_a, name##_b) LEVEL(name, name##_a)

static __attribute__((noinline)) void leaf(long unused)
{
    for (volatile long spin = unused; spin < 20000; spin++)
        continue;
}

FOUR_LEVELS(low, leaf)
FOUR_LEVELS(lower_middle, low)
FOUR_LEVELS(upper_middle, lower_middle)
FOUR_LEVELS(high, upper_middle)

static void *work(void *unused)
{
    char name[32];
    for (long repeat = 0; repeat < repeats; repeat++) {
        for (long region = 0; region < regions; region++) {
            snprintf(name, sizeof name, "region %ld", region);
            eaves_region_begin(name);
            eaves_region_end(name);
        }
        long path = 0;
        for (double until = cpu_now() + 0.2 / (double)threads; cpu_now() < until;)
            high(path++ % paths);
    }
    pthread_barrier_wait(&all_done);
    pthread_barrier_wait(&all_done);
    return unused;
}

int main(int count, char **words)
{
    long *sizes[] = {&threads, &regions, &paths, &repeats};
    for (int i = 0; i < 4 && i + 1 < count; i++)
        *sizes[i] = strtol(words[i + 1], NULL, 10);
    pthread_barrier_init(&all_done, NULL, (unsigned)threads + 1);
    for (long i = 0; i < threads; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, NULL))
            return 1;
    }
    pthread_barrier_wait(&all_done);
    char line[200];
    long memory = 0;
    FILE *status = fopen("/proc/self/smaps_rollup", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "Pss_Anon:", 9) || !strncmp(line, "Pss_Shmem:", 10))
            memory += strtol(strchr(line, ':') + 1, NULL, 10);
    printf("%ld\n", memory);
    return status ? fclose(status) : 1;
}
