/* What any source may ask of a run's events. Pure. */
#pragma once

#include "events/plan.h"
#include "result/result.h"

/* How its values were got; NULL if it has none. */
const char *source_of_event(const struct result_event *event, const char *if_measured);
/* Why an event has no value. */
const char *doubt_text(enum doubt doubt);

/* The event with that name that has values; or NULL, with the reason. */
const struct result_event *metric_named(const struct result *result, const char *name,
                                        const char **reason);
