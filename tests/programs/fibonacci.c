/* Recursive tasks above a cut-off. Prints the threads' own CPU time in the leaves. */
#include <stdio.h>
#include <stdlib.h>

#include "clocks.h"

static double leaf_cpu;
static int cut_off;

static long fib(int n, int is_leaf)
{
    long a, b;
    if (n < 2)
        return n;
    if (is_leaf)
        return fib(n - 1, 1) + fib(n - 2, 1);
    if (n <= cut_off) {
        double began = cut_off > 10 ? cpu_now() : 0;
        a = fib(n, 1);
        double took = cut_off > 10 ? cpu_now() - began : 0;
#pragma omp atomic
        leaf_cpu += took;
        return a;
    }
#pragma omp task shared(a)
    a = fib(n - 1, 0);
#pragma omp task shared(b)
    b = fib(n - 2, 0);
#pragma omp taskwait
    return a + b;
}

int main(int count, char **words)
{
    long answer = 0;
    if (count != 3)
        return 2;
    cut_off = (int)strtol(words[2], NULL, 10);
    double began = now();
#pragma omp parallel
#pragma omp single
    answer = fib((int)strtol(words[1], NULL, 10), 0);
    printf("{\"answer\": %ld, \"elapsed\": %.6f, \"leaf_cpu\": %.6f}\n", answer, now() - began,
           leaf_cpu);
    return 0;
}
