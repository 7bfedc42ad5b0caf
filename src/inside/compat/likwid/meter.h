/* What the two meters share. Each measures some of a plan's slots on a list of CPUs, apart from
 * whatever the runtime measures. They are for one thread at a time. */
#pragma once

#include "compat/likwid/library.h"

/* What one CPU of the list has had since it was last read. The meters add to it. */
struct column {
    int cpu;
    uint64_t words[MOST_WORDS];
    uint64_t lost_slots; /* a bit for each whose words lack something */
    int64_t since;
};

/* It borrows. */
struct metering {
    const struct plan *plan;
    struct column *columns;
    int column_count;
    pid_t pid; /* whose threads count, unless whole CPUs do */
};

/* A bit for each slot of that kind. */
static inline uint64_t slots_of_kind(const struct plan *plan, enum slot_kind kind)
{
    uint64_t slots = 0;
    PLAN_EACH (slot, plan->slots)
        slots |= (uint64_t)(slot->kind == kind) << (slot - plan->slots.items);
    return slots;
}

static inline void lose_everywhere(const struct metering *metering, uint64_t slots)
{
    for (int i = 0; i < metering->column_count; i++)
        metering->columns[i].lost_slots |= slots;
}
