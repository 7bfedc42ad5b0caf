/* The roofline as a small plot, its table and a few sentences. */
#pragma once

#include "analysis/analysis.h"
#include "screen/screen.h"

void show_roofline(struct screen *screen, const struct analysis *analysis,
                   const struct table *table);
