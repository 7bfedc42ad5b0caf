/* One screen: the verdict, the efficiencies, the hotspots, and what to do first. */
#pragma once

#include "analysis/analysis.h"
#include "screen/screen.h"

void screen_summary(struct screen *screen, const struct analysis *analysis, const char *path);

/* The verdict, the command and the run's size. */
void screen_heading(struct screen *screen, const struct analysis *analysis, const char *verdict);

/* Of a query that is cut to a function or a stretch of time. */
void screen_cut_summary(struct screen *screen, const struct analysis *analysis, const char *path);
