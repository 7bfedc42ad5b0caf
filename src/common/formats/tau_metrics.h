/* The metrics that TAU's environment asks for. The caller frees the lists. */
#pragma once

#include "base/files.h"

/* From TAU_METRICS, else COUNTER1 and those after it, else PAPI_EVENT. */
text_list tau_metrics_asked(void);

/* From a value of TAU_METRICS. A name that is repeated is kept once. */
text_list tau_metrics_in(const char *list);

bool tau_metric_is_wall_time(const char *name);
