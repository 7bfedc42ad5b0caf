/* Spends known times on each cause, partly in a region, and prints them. With an argument it then
 * stays blocked, in `linger`, or grows without end, in `hoard`. */
#include <eaves.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clocks.h"

#define NAMED __attribute__((noinline))
#define SIZE (16 << 20)

static NAMED void save(void)
{
    static char data[SIZE];
    for (int i = 0; i < 4; i++) {
        int file = creat("data.bin", 0600);
        if (write(file, data, SIZE) != SIZE || close(file))
            exit(1);
    }
}

static NAMED void touch(void)
{
    for (double until = cpu_now() + 0.5; cpu_now() < until;) {
        char *pages = mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < SIZE; i += 4096)
            pages[i] = 1;
        munmap(pages, SIZE);
    }
}

static NAMED void nap(void)
{
    if (usleep(200000))
        exit(1);
}

static NAMED void compute(void)
{
    BURN(0.3);
}

static NAMED void linger(void)
{
    while (!sleep(1000))
        ;
}

static NAMED void hoard(void)
{
    static char *volatile kept;
    for (; (kept = malloc(1 << 20)); usleep(1000))
        memset(kept, 1, 1 << 20);
}

static double time_of(void (*part)(void))
{
    double began = now();
    part();
    return now() - began;
}

int main(int count, char **words)
{
    if (count > 1 && !strcmp(words[1], "hoard"))
        hoard();
    touch();
    eaves_region_begin("inside");
    double slept = time_of(nap);
    compute();
    eaves_region_end("inside");
    double saved = time_of(save);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%f %f %f %ld\n", slept, saved,
           (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6,
           usage.ru_maxrss * 1024);
    fflush(stdout);
    if (count > 1)
        linger();
    return 0;
}
