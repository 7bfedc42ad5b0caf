/* TAU's table: for each metric, thread and timer, and as the mean of all threads. */
#pragma once

#include "sources/timers/timer_listing.h"

/* They belong to the analysis. */
timer_list timer_rows(const struct analysis *analysis, const struct timer_query *query);

/* Fails if the query names a metric or a timer that the run lacks. */
bool timers_check_query(const struct analysis *analysis, const struct timer_query *query,
                        struct error *error);
