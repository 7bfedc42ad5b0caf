/* phases KEY=SECONDS...: burns fixed CPU times in `assemble`, `solve` and `output`, and in `share`
 * divided among the threads. `pause` and `rest` sleep instead: alone, and divided among them.
 * Prints its elapsed time and its threads' times asleep. MOVED builds it with its lines moved. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clocks.h"

#ifdef MOVED
#line 500
#endif

/* The steps are long, because the time spent on reading the clock is not fixed. */
#define PHASE(name)                                                  \
    static __attribute__((noinline, noclone)) void name(double time) \
    {                                                                \
        BURN_IN_STEPS(time, 1000000);                                \
    }

PHASE(assemble)
PHASE(solve)
PHASE(output)
PHASE(share)

static double asked(char **words, const char *key)
{
    for (; *words; words++)
        if (!strncmp(*words, key, strlen(key)))
            return strtod(*words + strlen(key), NULL);
    return 0;
}

static double sleep_for(double time)
{
    double began = now();
    usleep((useconds_t)(time * 1e6));
    return now() - began;
}

int main(int count, char **words)
{
    double began = now(), asleep = sleep_for(asked(words, "pause="));
    assemble(asked(words, "assemble="));
    solve(asked(words, "solve="));
    output(asked(words, "output="));
#pragma omp parallel reduction(+ : asleep)
    {
        share(asked(words, "share=") / omp_get_num_threads());
        asleep += sleep_for(asked(words, "rest=") / omp_get_num_threads());
    }
    printf("%f %f\n", now() - began, asleep);
    return count < 2;
}
