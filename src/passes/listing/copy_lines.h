/* Keeps the text of a run's hot lines in its result. Not thread-safe. */
#pragma once

#include "merge/review.h"

/* Copies them, and the lines around them, from the source files that are still there. */
void copy_hot_lines(const struct review *review, void *unused);
