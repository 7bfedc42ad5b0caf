/* Each program here has one planted loss, and its first line says "KIND FUNCTION:", as the finding
 * should. With any argument it runs the fix. A healthy one says "healthy:".
 *
 * A fix touches little memory: a virtual machine may take 4 ms for each megabyte that is new. */
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../clocks.h"

#define NAMED __attribute__((noinline, noclone))

/* Keeps the compiler from dropping what was written there. */
static inline void use(const void *data)
{
    __asm__ volatile("" : : "r"(data) : "memory");
}

/* Each gets its number. The main thread only waits. */
static inline void run_two_threads(void *(*routine)(void *))
{
    static int numbers[] = {0, 1};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, routine, &numbers[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static inline void wait_for_children(void)
{
    while (wait(NULL) > 0)
        continue;
}
