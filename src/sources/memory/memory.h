/* The parts of this source; see model/source.h. */
#pragma once

#include "analysis/analysis.h"

/* For each context: whether it is in the allocator, or in a call that maps or unmaps memory. */
struct memory_calls {
    const bool *allocates, *maps;
};
const struct memory_calls *memory_calls_of(const struct analysis *analysis);

extern const struct view memory_view, resident_view, nodes_view;

void rule_memory(const struct analysis *analysis, struct conclusions *conclusions);
void rule_kernel(const struct analysis *analysis, struct conclusions *conclusions);

/* For rules: the seconds that a row spent on page faults, and on giving pages back. */
double time_on_pages(const struct analysis *analysis, const struct result_sample *sample,
                     const void *unused);

extern const struct finding_kind memory_growth_kind;
