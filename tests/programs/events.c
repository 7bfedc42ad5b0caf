/* Regions with known events. Prints what its own clocks saw. */
#include <eaves.h>
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

#define PAGE 4096
#define THREADS 600
#define FILES 200

static __attribute__((noinline)) void touch(size_t pages)
{
    volatile char *memory =
        mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * PAGE, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        memory[page * PAGE] = 1;
    munmap((void *)memory, pages * PAGE);
}

/* It changes its CPU half way. */
static __attribute__((noinline)) double compute(double seconds)
{
    cpu_set_t allowed, other;
    double began = cpu_now();
    BURN(seconds / 2);
    sched_getaffinity(0, sizeof allowed, &allowed);
    other = allowed;
    CPU_CLR(sched_getcpu(), &other);
    sched_setaffinity(0, sizeof other, &other);
    BURN(seconds / 2);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return cpu_now() - began;
}

static void regions(void)
{
    double used = 0;
    eaves_region_begin("touch");
    for (int pass = 0; pass < 20; pass++)
        touch(2000);
    eaves_region_end("touch");
    eaves_region_begin("team");
#pragma omp parallel num_threads(2) reduction(+ : used)
    used += compute(0.1 + 0.2 * omp_get_thread_num());
    eaves_region_end("team");
    eaves_region_begin("instant");
    eaves_region_end("instant");
    printf("%f\n", used);
}

static pthread_barrier_t barrier;

static void *stay(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static int crowd(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &small, stay, NULL))
            return 1;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < FILES; i++)
        if (open("/dev/null", O_RDONLY) != 3 + i)
            return 2;
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

/* Every number is then a pipe, from which nobody else may read. */
static int reuse_descriptors(void)
{
    char text[32] = "";
    int ends[2];
    syscall(SYS_close_range, 3, ~0U, 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2048, 2048});
    if (pipe(ends) || write(ends[1], "the program's own 24 bytes", 24) != 24)
        return 1;
    while (dup(ends[0]) >= 0)
        continue;
    eaves_region_begin("after");
    BURN(0.02);
    eaves_region_end("after");
    close(ends[1]);
    return read(ends[0], text, sizeof text) != 24;
}

static int forks(void)
{
    if (!fork()) {
        eaves_region_begin("child");
        touch(1000);
        eaves_region_end("child");
        exit(0);
    }
    wait(NULL);
    return 0;
}

int main(int count, char **words)
{
    if (count > 1)
        return !strcmp(words[1], "crowd")  ? crowd()
               : !strcmp(words[1], "fork") ? forks()
                                           : reuse_descriptors();
    regions();
    return 0;
}
