/* The time that counting and tracing added to a run. docs/roofline.md has the method. Not
 * thread-safe. */
#pragma once

#include "result/result.h"

/* Sets `added` and `doubt` in each sample of a counted run. A cycle is that many nanoseconds. */
void added_time_estimate(struct result *result, double cycle);

/* After that, turns it into a corrected run. */
void added_time_take_out(struct result *result);
