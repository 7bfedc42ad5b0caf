/* rates CASE: work whose rate is easy to get wrong. Each case prints what it counted or timed. */
#include <immintrin.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "clocks.h"

#define APART __attribute__((noipa))

static double numbers[64];

/* Two FLOPs a trip, which wait for each other, so that counting costs them nothing. */
static APART double chain(long trips)
{
    double value = 1;
    for (long i = 0; i < trips; i++)
        value = value / 3 + 1;
    return value;
}

static int steady(void)
{
    double began = cpu_now();
    chain(200000000);
    return printf("%f\n", 0.4 / (cpu_now() - began)) < 0;
}

static void *brief_work(void *spent)
{
    double began = cpu_now();
    chain(50000);
    *(double *)spent += cpu_now() - began;
    return NULL;
}

static int brief_threads(void)
{
    double spent = 0;
    for (int step = 0; step < 4000; step++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_work, &spent);
        pthread_join(thread, NULL);
    }
    return printf("%f\n", 0.4 / spent) < 0;
}

static APART double halve(double value)
{
    return value / 2 + 1;
}

static int budget(void)
{
    double (*volatile step)(double) = halve;
    while (cpu_now() < 0.8)
        for (int i = 0; i < 640000; i++)
            numbers[i % 64] = step(numbers[i % 64]);
    return 0;
}

/* The lanes that are active change from phase to phase, and from trip to trip. */
static APART __attribute__((target("avx2"))) long store_some(int phase, long trips)
{
    static const long long edges[] = {-1, -1, -1, -1, 0, 0, 0, 0};
    long lanes = 0;
    for (long i = 0; i < trips; i++) {
        long active = phase % 4 + (i % 3 == 0);
        _mm256_maskstore_pd(numbers, _mm256_loadu_si256((const __m256i *)(edges + 4 - active)),
                            _mm256_set1_pd(1));
        lanes += active;
    }
    return lanes;
}

static int masked(void)
{
    long lanes = 0;
    for (int phase = 0; phase < 6; phase++)
        lanes += store_some(phase, 15000000);
    return printf("%ld\n", 8 * lanes) < 0;
}

/* One lane of eight, a million times. */
static APART __attribute__((target("avx512f"))) int one_lane(void)
{
    __m512d sum = _mm512_set1_pd(0);
    for (int i = 0; i < 1000000; i++)
        __asm__("vaddpd %0, %0, %0%{%1%}" : "+v"(sum) : "Yk"((__mmask8)4));
    _mm512_storeu_pd(numbers, sum);
    return 0;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {{"steady", steady},
                 {"brief_threads", brief_threads},
                 {"budget", budget},
                 {"masked", masked},
                 {"one_lane", one_lane}};
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            return cases[i].run();
    return 2;
}
