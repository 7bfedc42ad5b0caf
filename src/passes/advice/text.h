/* The advice as a screen of text. */
#pragma once

#include "analysis/analysis.h"
#include "screen/screen.h"

/* The table of verdicts, and the first few in full. */
void screen_advice(struct screen *screen, const struct analysis *analysis, size_t most_details);
