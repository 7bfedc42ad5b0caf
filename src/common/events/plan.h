/* A plan says which events a run measures, and how. `eaves` resolves the names and writes it as
 * text; the runtime, the stand-ins and the merge read that text. Pure, and but for plan_write
 * async-signal-safe.
 *
 * A slot is something with a running total. Each thread has a row of words that holds those of all
 * slots, and an interval is measured by the difference of two rows. An event is a weighted sum of
 * slots. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "metrics/formula.h"
#include "metrics/measures.h"

#define PLAN_VARIABLE "EAVES_EVENTS"
#define LONGEST_PLAN 65535
#define MOST_GROUPS 16
#define MOST_SLOTS 64
#define MOST_EVENTS 128
#define MOST_PLAN_ROWS 256 /* of each other kind */

enum slot_kind {
    SLOT_COUNTED,
    SLOT_CPU_CLOCK,
    SLOT_THREAD, /* from here on, perf events */
    SLOT_SOCKET,
    SLOT_KIND_COUNT
};

/* The words of a perf event. The times are nanoseconds. Other slots have only the first. */
enum { WORD_COUNT, WORD_ENABLED, WORD_RUNNING, PERF_WORDS };
#define MOST_WORDS (MOST_SLOTS * PERF_WORDS)

enum plan_flag {
    PLAN_SWITCHES = 1, /* one group is measured at a time */
    PLAN_SAMPLES = 2,  /* perf events are sampled as they overflow */
    PLAN_MAY_CHANGE = 4
};

/* All members are words or text, which lets one table read and write them. */
struct plan_header {
    uint64_t cpu; /* the hardware events are for this model only */
    uint64_t flags, clock_hz, sockets, numa_nodes;
    uint64_t cycles, instructions; /* slots, or MOST_SLOTS */
};

struct plan_source {
    uint64_t type, config, config1, config2;
    uint64_t cpu;       /* for a socket */
    uint64_t in_kernel; /* it happens there, so the kernel is not left out */
    uint64_t is_pinned; /* never multiplexed */
};

struct plan_slot {
    uint64_t kind, measure;
    uint64_t group; /* only if the plan switches */
    uint64_t first_source, source_count;
    uint64_t word;
};

struct plan_term {
    uint64_t slot;
    uint64_t is_duration; /* the nanoseconds for which the slot was enabled, and not its count */
    double factor;
};

struct plan_event {
    const char *name, *counter;
    const char *reason; /* why it has no terms */
    uint64_t group, first_term, term_count;
};

struct plan_group {
    const char *name, *summary;
};

struct plan_metric {
    const char *label, *formula;
    uint64_t group;
};

#define PLAN_LIST(type, most) \
    struct {                  \
        size_t count;         \
        type items[most];     \
    }
#define PLAN_EACH(item, list)                                                                     \
    for (__typeof__((list).items + 0)(item) = (list).items; (item) < (list).items + (list).count; \
         (item)++)

/* It borrows its text. Each group's events, and its metrics, lie together. */
struct plan {
    struct plan_header header;
    size_t word_count;
    PLAN_LIST(struct plan_slot, MOST_SLOTS) slots;
    PLAN_LIST(struct plan_source, MOST_PLAN_ROWS) sources;
    PLAN_LIST(struct plan_term, MOST_PLAN_ROWS) terms;
    PLAN_LIST(struct plan_group, MOST_GROUPS) groups;
    PLAN_LIST(struct plan_event, MOST_EVENTS) events;
    PLAN_LIST(struct plan_metric, MOST_PLAN_ROWS) metrics;
    PLAN_LIST(const char *, MOST_GROUPS) notes; /* for the user */
};

/* Cuts the text up in place, and trusts nothing in it. */
bool plan_read(struct plan *plan, char *text);

/* False if it does not fit in LONGEST_PLAN. No text may hold a tab or a line's end. */
bool plan_write(const struct plan *plan, char text[LONGEST_PLAN + 1]);

#define CYCLES_SOURCE                                                   \
    {                                                                   \
        PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, .is_pinned = true \
    }

/* As its first two slots. */
void plan_add_ipc(struct plan *plan);

/* Tells CPU models apart. */
uint64_t plan_this_cpu(void);

/* One bit for each measure that is counted. */
uint32_t plan_measures(const struct plan *plan);

/* An event's slots are all of one kind. NULL if it has none. */
static inline const struct plan_slot *plan_first_slot(const struct plan *plan,
                                                      const struct plan_event *event)
{
    return event->term_count ? &plan->slots.items[plan->terms.items[event->first_term].slot] : NULL;
}

/* Why an event has no value in an interval. These values are stored. */
enum doubt {
    DOUBT_NONE,
    DOUBT_UNAVAILABLE, /* see the event's reason */
    DOUBT_NOT_OPEN,
    DOUBT_NEVER_RAN,
    DOUBT_IMPOSSIBLE,
    DOUBT_COUNT
};

struct event_value {
    double count;   /* scaled up if it was multiplexed; NAN if there is a doubt */
    double running; /* the share of the interval in which it was counted */
    enum doubt doubt;
};

struct event_value plan_value(const struct plan *plan, const struct plan_event *event,
                              const uint64_t *words);

/* No CPU retires more than this many instructions in a cycle. */
#define HIGHEST_IPC 16

static inline bool ipc_is_possible(double instructions, double cycles)
{
    return instructions > 0 && instructions <= HIGHEST_IPC * cycles;
}
