/* Binds the main thread, and then each that the program creates, to the next CPU of a list. Without
 * PIN_VARIABLE these do nothing. They may change errno. */
#pragma once

#include <stdbool.h>

#define NO_CPU (-1)

/* From the main thread, at the start. */
void pinning_start(void);

/* For a thread that is being created; or NO_CPU. From any thread. */
int pinning_next_cpu(void);

/* The calling thread. */
bool pinning_bind(int cpu);
