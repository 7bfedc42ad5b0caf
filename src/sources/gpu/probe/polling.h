/* Fetches the back ends' finished work: ten times a second on a thread of our own, when a region is
 * read, and at exit. From any thread, outside signal handlers. */
#pragma once

#include <stdbool.h>

/* Only one runs at a time, as our own work. None runs after the final one. */
typedef void gpu_poller(bool is_final);

/* Call it once the vendor's runtime is up, so that at exit we come before its end. */
void polling_add(gpu_poller *poller);

/* Keeps errno. */
void polling_run(void);

/* The same, but it leaves the work to a thread that is at it. */
void polling_try(void);
