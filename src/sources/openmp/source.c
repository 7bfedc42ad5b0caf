/* OpenMP: parallel regions, tasks, and their threads' waiting. */
#include "analysis/sites.h"
#include "segment/layout.h"
#include "sources/openmp/openmp.h"

#define ROW struct site_row
static struct table openmp_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Kind", TEXT, NULL),
        SITE_COLUMNS,
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(threads, "Team", COUNT, MEASURED),
        COLUMN(time_s, "Time", SECONDS, MEASURED),
        COLUMN(mean_call_s, "Each", SECONDS, MEASURED),
        COLUMN(imbalance_s, "Imbalance", SECONDS, MEASURED),
        COLUMN(scheduling_s, "Scheduling", SECONDS, MEASURED),
        {0},
    };
    return TABLE_OF("openmp", sites_of(analysis)->openmp, columns,
                    "Time is a region's elapsed time, or a task's useful time. Imbalance and "
                    "Scheduling are summed over the team.",
                    "No OpenMP region was seen.");
}

static const struct view openmp_view = {"openmp", "parallel regions and tasks",
                                        .build = openmp_table};

const struct source openmp_source = {
    .losses = LOSSES(
        LOSS_KIND(TASK_FUNCTION,
                  "The program has over 2000 kinds of OpenMP task. The time of the rest cannot be "
                  "told from waiting.",
                  .unseen = UNSEEN_OPENMP),
        LOSS_KIND(OTHER_OMPT_TOOL,
                  "Another OMPT tool is attached, and a runtime takes only one. Remove it, or "
                  "unset OMP_TOOL_LIBRARIES, to measure OpenMP.",
                  .unseen = UNSEEN_OPENMP),
        LOSS_KIND(OPENMP_EVENTS,
                  "An OpenMP runtime started threads and told eaves nothing of its regions. Leave "
                  "OMP_TOOL enabled; with NVIDIA's compilers, build with -mp=ompt.",
                  .unseen = UNSEEN_OPENMP),
        LOSS_KIND(OPENMP_WAITS,
                  "The OpenMP runtime does not tell when its threads wait. Regions are timed, but "
                  "waiting cannot be told from work. Use a newer compiler, or GCC or LLVM.",
                  .unseen = UNSEEN_OPENMP),
        LOSS_KIND(OMPT_TARGET, "OpenMP's offloading told eaves nothing. That needs LLVM 19 or "
                               "newer, with the folder of its libomp.so in LD_LIBRARY_PATH.")),
    .call_context = openmp_call_context,
    .review = review_openmp,
    .rules = RULES({rule_serial, 0}, {rule_fine_grain, 0}, {rule_thread_imbalance, 0}),
    .views = VIEWS(&openmp_view),
};
