/* What the page shows for one selection. */
#pragma once

#include "passes/timeline/lanes.h"
#include "report/html/document.h"

/* Into the open part. Each table keeps its `rows` heaviest rows. */
void scope_write(struct document *document, const struct analysis *analysis,
                 const struct lanes *lanes, size_t rows);
