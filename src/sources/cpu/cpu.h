/* The parts of this source; see model/source.h. */
#pragma once

#include "model/view.h"

void fold_samples(struct fold *fold, void *unused);
void fold_moments(struct fold *fold);

extern const struct view functions_view, modules_view, lines_view, utilisation_view, top_down_view,
    bottom_up_view, top_down_loops_view, bottom_up_loops_view, top_down_wall_view,
    bottom_up_wall_view, quality_view, moments_view, moment_paths_view;

extern const struct finding_kind cpu_quota_kind;

void rule_placement(const struct analysis *analysis, struct conclusions *conclusions);
void rule_idle_cores(const struct analysis *analysis, struct conclusions *conclusions);
void rule_quota(const struct analysis *analysis, struct conclusions *conclusions);
void rule_measurement(const struct analysis *analysis, struct conclusions *conclusions);

/* Also adds each function's part to `by_function`. */
double useful_time_without_lines(const struct analysis *analysis, double *by_function);

/* Of the CPU time, with a stack that has no root; and how much of that is worth a word. */
double incomplete_share(const struct analysis *analysis);
#define MOST_INCOMPLETE 0.05
