/* What belongs to no one source. */
#include "analysis/conclusion_views.h"
#include "analysis/processes.h"
#include "analysis/region_views.h"
#include "analysis/threads.h"
#include "merge/review.h"

const struct source core_source = {
    .losses = core_losses,
    .views = VIEWS(&run_view, &regions_view, &findings_view, &warnings_view, &warning_codes_view,
                   &threads_view, &causes_view, &ranks_view, &endings_view, &tags_view),
};
