/* The formulas of counter groups. Pure; no allocation, and the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct formula_variable {
    const char *name; /* letter case does not matter */
    double value;     /* NAN if it was not measured */
};

#define FORMULA_NO_COUNTER "the EVENTSET has no such counter"

struct formula_outcome {
    double value;      /* NAN, and never infinite, if it is undefined */
    const char *fault; /* NULL if the formula is sound; else what is wrong at `fault_at` */
    const char *fault_at;
    const struct formula_variable *missing; /* the first one used that was not measured */
};

struct formula_outcome formula_evaluate(const char *formula,
                                        const struct formula_variable *variables, size_t count);

/* Of the name that starts there; 0 if none does. */
size_t formula_name_length(const char *at);

/* What every group's formulas may use beside its counters. */
struct formula_setting {
    double seconds, clock_hz, sockets, numa_nodes;
};
#define FORMULA_SETTINGS 6
void formula_set(struct formula_variable variables[FORMULA_SETTINGS],
                 struct formula_setting setting);
