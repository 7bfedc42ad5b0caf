/* The regions as tables and as text. */
#pragma once

#include "analysis/regions.h"
#include "screen/screen.h"

extern const struct view regions_view;

/* The view's table, of any rows. */
struct table region_table(const struct region_rows *rows);
/* Where that table's efficiencies are, in the order of their tree. The caller frees the list. */
id_list efficiency_columns(const struct table *table);
/* All but the first, in brief. */
struct table region_list_table(const struct analysis *analysis);

/* The efficiency tree and the time split of the region in focus. */
void screen_efficiencies(struct screen *screen, const struct analysis *analysis);
