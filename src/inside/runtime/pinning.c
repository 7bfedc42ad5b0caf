#include "runtime/pinning.h"

#include <sched.h>
#include <stdlib.h>

#include "runtime/process.h"

static uint16_t cpus[CPU_MASK_WORDS * 64];
static unsigned cpu_count, created, placed;
static uint64_t skipped;

bool pinning_bind(int cpu)
{
    uint64_t mask[CPU_MASK_WORDS] = {0};
    if (cpu < 0 || cpu >= (int)LENGTH(cpus))
        return false;
    mask[cpu / 64] = UINT64_C(1) << cpu % 64;
    return !sched_setaffinity(0, sizeof mask, (cpu_set_t *)mask);
}

void pinning_start(void)
{
    char *list = getenv(PIN_VARIABLE);
    if (!list)
        return;
    skipped = strtoull(list, &list, 16);
    while (*list == ',' && cpu_count < LENGTH(cpus))
        cpus[cpu_count++] = (uint16_t)strtoul(list + 1, &list, 10);
    if (cpu_count && !pinning_bind(cpus[0]))
        process_count_loss(LOSS_PINNING);
}

int pinning_next_cpu(void)
{
    unsigned number = cpu_count ? FETCH_ADD(created, 1) : 0;
    if (!cpu_count || (number < 64 && skipped >> number & 1))
        return NO_CPU;
    return cpus[(FETCH_ADD(placed, 1) + 1) % cpu_count];
}
