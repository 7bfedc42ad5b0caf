/* The segment's records of timers: part of segment/layout.h, whose rules hold here. */
#pragma once

#include "segment/layout.h"

enum timer_kind {
    TIMER_NAMED,
    TIMER_FUNCTION,
    TIMER_MPI,
    TIMER_PARAMETER, /* ends with the timer beneath it */
    TIMER_KIND_COUNT
};

/* The innermost few of a thread's open timers. A path of one timer describes it, and has its
 * inclusive figures however it was reached. While a figure runs, the clock or the thread's words
 * at its start have been taken off it, and a reader adds the present ones. */
struct segment_path {
    uint64_t calls, subroutines;
    uint64_t exclusive, inclusive; /* run while it is the thread's path, and while it is `active` */
    uint32_t active;
    uint32_t words;  /* two rows: exclusive and inclusive */
    uint32_t timer;  /* the path of only its innermost timer */
    uint32_t prefix; /* without its innermost timer; both lie before it */
    uint32_t suffix; /* without its outermost timer */
    uint16_t length;
    uint8_t kind, is_phase;
    union {
        struct code code;
        struct {
            struct segment_text name, groups;
        };
    };
};

/* The numbers that a thread has reported under one name. */
struct segment_statistic {
    struct segment_text name;
    uint32_t path, reserved;
    uint64_t count;
    double least, most, sum, squares;
};

/* Something that the program said about itself. Of those with one key, the latest holds. */
struct segment_note {
    struct segment_text key, value;
    uint64_t written;
    uint64_t room; /* for the writer */
};
