/* A group's metrics from its events. Pure. */
#pragma once

#include "events/plan.h"

/* `counts` has one for each of the plan's events. NAN if the metric is undefined. */
static inline double plan_metric_value(const struct plan *plan, const struct plan_metric *metric,
                                       const double *counts, double seconds)
{
    struct formula_variable variables[FORMULA_SETTINGS + MOST_EVENTS];
    size_t count = FORMULA_SETTINGS;
    formula_set(variables, (struct formula_setting){seconds, (double)plan->header.clock_hz,
                                                    (double)plan->header.sockets,
                                                    (double)plan->header.numa_nodes});
    PLAN_EACH (event, plan->events)
        if (event->group == metric->group)
            variables[count++] =
                (struct formula_variable){event->counter, counts[event - plan->events.items]};
    return formula_evaluate(metric->formula, variables, count).value;
}
