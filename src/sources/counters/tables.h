/* The stored rows of what events counted. The rules of result/result.h hold. */
#pragma once

#include "events/plan.h"
#include "result/result.h"

/* The values of enumerations are stored. Only ever add to their ends. */

/* Which of a thread's time a meter stands for. */
enum meter_kind {
    METER_LIFE,
    METER_COVERED, /* the visits to a region that covered its process */
    METER_OWN,     /* its own visits */
    METER_MARKER,  /* its finished visits to one of LIKWID's markers, in one group */
    METER_KIND_COUNT
};

struct result_metric {
    char *label, *formula;
    int64_t group;
};

struct result_meter {
    int64_t thread, kind, region, group;
    int64_t cpu;          /* on which the thread was last seen */
    int64_t calls, began; /* of a marker; the first visit began this long after the run did */
    int64_t time;
};

/* See struct event_value. Those of one meter lie together. */
struct result_event_count {
    int64_t meter, event, doubt;
    double count, running;
};

/* What an event counted before the overflows that fell in a context. */
struct result_event_sample {
    int64_t thread, context, region_set, event;
    double count;
};
