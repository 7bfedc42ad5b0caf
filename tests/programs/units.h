/* Work that shows whether a thread was being counted: each unit is one FLOP in function `work`. */
#pragma once

#include <stdio.h>
#include <string.h>

static __attribute__((noinline, noclone)) void work(long units)
{
    double sum = 0;
    for (long i = 0; i < units; i++)
        __asm__ volatile("addsd %0, %0" : "+x"(sum));
}

struct named_case {
    const char *name;
    long (*run)(void);
};

#define CASE(name)  \
    {               \
#name, name \
    }

/* Runs the case that the first argument names, and prints its answer. */
#define MAIN(...)                                                              \
    int main(int count, char **words)                                          \
    {                                                                          \
        static const struct named_case cases[] = {__VA_ARGS__};                \
        for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) \
            if (!strcmp(words[1], cases[i].name))                              \
                return printf("%ld\n", cases[i].run()) < 0;                    \
        return 2;                                                              \
    }
