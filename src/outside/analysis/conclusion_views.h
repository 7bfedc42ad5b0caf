/* The verdict, the findings and the warnings, as tables and as text. */
#pragma once

#include "analysis/conclusions.h"
#include "screen/screen.h"

/* The first has one row, with the verdict. The last has a row for each warning. */
extern const struct view run_view, findings_view, warnings_view, warning_codes_view;

/* The finding in that place. Each of its paragraphs has at most `most_lines`. */
void screen_finding(struct screen *screen, const struct analysis *analysis, size_t finding,
                    size_t most_lines);
/* All of them, each after `lead`. */
void screen_warnings(struct screen *screen, const struct analysis *analysis, const char *lead);
