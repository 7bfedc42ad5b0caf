/* C++ names with only those template arguments that tell them apart. */
#pragma once

#include "analysis/analysis.h"

/* Replaces the long ones, with "..." for what is left out. Names that differ still do. The new text
 * belongs to the analysis. */
void shorten_names(const struct analysis *analysis, const char **names, size_t count);
