/* loops CASE REPEATS: the kinds of code whose counting has a target. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define IN_L1 1024
#define IN_DRAM (1L << 24)
#define SIDE 256

static double *numbers(long count)
{
    double *memory = aligned_alloc(64, count * sizeof *memory);
    for (long i = 0; i < count; i++)
        memory[i] = 1;
    return memory;
}

static APART void triad(long n, double *restrict a, const double *restrict b,
                        const double *restrict c)
{
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

static APART void jacobi(double *restrict next, const double *restrict old)
{
    for (long i = 1; i < SIDE - 1; i++)
        for (long at = i * SIDE + 1; at < (i + 1) * SIDE - 1; at++)
            next[at] = 0.25 * (old[at - 1] + old[at + 1] + old[at - SIDE] + old[at + SIDE]);
}

static long fibonacci(long n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    long repeats = strtol(words[2], NULL, 10);
    if (!strcmp(words[1], "fibonacci"))
        return printf("%ld\n", fibonacci(repeats)) < 0;
    long n = !strcmp(words[1], "l1") ? IN_L1 : !strcmp(words[1], "dram") ? IN_DRAM : SIDE * SIDE;
    double *memory = numbers(3 * n);
    for (long i = 0; i < repeats; i++) {
        if (n == SIDE * SIDE)
            jacobi(memory + i % 2 * n, memory + (1 - i % 2) * n);
        else
            triad(n, memory, memory + n, memory + 2 * n);
    }
    printf("%g\n", memory[n / 2 + 1]);
    free(memory);
    return 0;
}
