/* The stored rows of timers, and of what the program reported. The rules of result/result.h hold.
 */
#pragma once

#include "result/result.h"

struct result_timer {
    char *name, *groups;
    int64_t function; /* if the compiler put it there */
};

/* See struct segment_path. Only the inclusive figures of a path without a parent are whole. */
struct result_timer_path {
    int64_t thread, parent, timer;
    int64_t calls, subroutines, exclusive, inclusive;
};

struct result_timer_count {
    int64_t path, event;
    double exclusive, inclusive;
};

struct result_statistic {
    char *name;
    int64_t thread, path, count;
    double least, most, sum, squares;
};

struct result_note {
    char *key, *value;
    int64_t process;
};

/* The value of a note of any process, or NULL. */
const char *result_note(const struct result *result, const char *key);
