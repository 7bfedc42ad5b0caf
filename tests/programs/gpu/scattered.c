/* Visits regions, and afterwards feeds random intervals of two devices over that time. It prints
 * each visit with the times before and after both edges, and each interval. Usage: scattered
 * SEED|flood */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "eaves.h"
#include "feeder.h"
#include "model.h"

static void visit(const char *name, int depth)
{
    int64_t edges[4] = {model_now()};
    eaves_region_begin(name);
    edges[1] = model_now();
    usleep(2000);
    if (depth)
        visit("inner", depth - 1);
    edges[2] = model_now();
    eaves_region_end(name);
    edges[3] = model_now();
    printf("%s %ld %ld %ld %ld\n", name, edges[0], edges[1], edges[2], edges[3]);
    usleep(1000);
}

/* More than can be remembered, then 3 from before all those and 2 with no sense. */
static void flood(int64_t began)
{
    for (int64_t i = 1; i <= 100000; i++)
        feeder_add(0, "many", began + 20 * i, began + 20 * i + 10, 0);
    for (int i = 0; i < 3; i++)
        feeder_add(0, "late", began, began + 5, 0);
    feeder_add(0, "untimed", 0, 0, 0);
    feeder_add(0, "untimed", began + 9, began, 0);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"kernel", NULL, "ncclDevKernel_SendRecv"};
    unsigned seed = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    feeder_start();
    int64_t began = model_now();
    for (int i = 0; i < 10; i++)
        visit("outer", i % 2);
    int64_t span = model_now() - began;
    if (!seed)
        flood(began);
    for (int i = 0; seed && i < 3000; i++) {
        int64_t length = rand_r(&seed) % (span / (i % 100 ? 2000 : 30)),
                start = began + rand_r(&seed) % (span - length);
        int device = rand_r(&seed) % 3 == 0, kind = rand_r(&seed) % 3;
        feeder_add(device, names[kind], start, start + length, 0);
        printf("interval %d %d %ld %ld\n", device, kind, start, start + length);
    }
    feeder_flush();
    return 0;
}
