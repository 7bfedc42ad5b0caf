/* What the page shows for one selection. */
#pragma once

#include "analysis/lanes.h"
#include "report/html/document.h"

/* Into the open part. Each table keeps its `rows` heaviest rows. It uses up the analysis. */
void scope_write(struct document *document, struct analysis *analysis, const struct lanes *lanes,
                 size_t rows);
