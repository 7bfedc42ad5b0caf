/* Which loops to vectorize, thread or offload, and why. docs/advice.md has the method. */
#pragma once

#include "passes/advice/advice_rows.h"

#define NOT_ANALYSED "No loop was analysed; use `eaves advise`."

const struct advice *advice_of(const struct analysis *analysis);

extern const struct view loops_view, loop_listing_view, loop_parts_view, advice_view,
    dependences_view, accesses_view, offload_view, plan_view, build_view;
