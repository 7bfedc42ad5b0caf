#include "machine/clock_rate.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/files.h"

#if defined(__x86_64__)
/* The reading that an interrupt disturbed least. */
static void read_both_clocks(uint64_t *tick, int64_t *time)
{
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = clock_ticks(true);
        int64_t now = clock_now();
        uint64_t length = clock_ticks(true) - before;
        if (length < shortest) {
            shortest = length;
            *tick = before;
            *time = now;
        }
    }
}

static double measure_clock(void)
{
    uint64_t ticks[2] = {0};
    int64_t times[2] = {0};
    read_both_clocks(&ticks[0], &times[0]);
    clock_sleep(20 * MILLISECOND);
    read_both_clocks(&ticks[1], &times[1]);
    return (double)(ticks[1] - ticks[0]) * SECOND / (double)MAX(times[1] - times[0], 1);
}
#else
static double measure_clock(void)
{
    char text[32];
    file_first_line("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", text, sizeof text);
    return 1000 * strtod(text, NULL);
}
#endif

double nominal_clock_hz(void)
{
    static double rate;
    return rate ? rate : (rate = measure_clock());
}
