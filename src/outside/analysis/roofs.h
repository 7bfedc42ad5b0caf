/* The machine's roofs. Pure. */
#pragma once

#include "analysis/analysis.h"

const char *roof_name(enum roof roof);
/* Operations or bytes each second; NAN if it was not measured. */
double roof_for(const struct result *result, enum roof roof, int64_t threads, int64_t nodes);
