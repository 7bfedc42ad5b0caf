/* timers CASE BATCHES: nanoseconds for a start and a stop, as the median of that many batches; and
 * the peak of resident memory after them, over that after the first million. */
#include <TAU.h>
#include <likwid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "batches.h"

#define BATCH 100000

static void markers(void)
{
    for (int i = 0; i < BATCH; i++) {
        LIKWID_MARKER_START("pressure");
        LIKWID_MARKER_STOP("pressure");
    }
}

static void named_timers(void)
{
    for (int i = 0; i < BATCH; i++) {
        TAU_START("pressure");
        TAU_STOP("pressure");
    }
}

static void static_timers(void)
{
    for (int i = 0; i < BATCH; i++) {
        TAU_PROFILE_TIMER(timer, "pressure", "", TAU_USER)
        TAU_PROFILE_START(timer)
        TAU_PROFILE_STOP(timer)
    }
}

/* The only function that the compiler instruments. */
static __attribute__((noinline)) void hooked(void)
{
    __asm__ volatile("");
}

static void calls(void)
{
    for (int i = 0; i < BATCH; i++)
        hooked();
}

static void (*chosen)(void);

static double time_chosen(void)
{
    double began = now();
    chosen();
    return (now() - began) / BATCH * 1e9;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    chosen = !strcmp(words[1], "marker")   ? markers
             : !strcmp(words[1], "named")  ? named_timers
             : !strcmp(words[1], "static") ? static_timers
                                           : calls;
    median_of(time_chosen, 1000000 / BATCH);
    peak_megabytes();
    double before = peak_megabytes();
    double nanoseconds = median_of(time_chosen, strtoul(words[2], NULL, 10));
    printf("%.3f %.3f\n", nanoseconds, peak_megabytes() / before);
    return 0;
}
