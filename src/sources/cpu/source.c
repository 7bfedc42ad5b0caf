/* CPU time, from samples of each thread's stack. */
#include "segment/layout.h"
#include "sources/cpu/cpu.h"

const struct source cpu_source = {
    .losses = LOSSES(
        LOSS_KIND(TIMER, "Some threads got no sampling timer, so their CPU time is under [not "
                         "sampled]. Raise `ulimit -i` to 256 more than the threads on a node.")),
    .fold = fold_samples,
    .rules = RULES({rule_quota, BEARS_ALL}, {rule_placement, 0}, {rule_idle_cores, 0},
                   {rule_measurement, BEARS_ALL}),
    .views = VIEWS(&functions_view, &modules_view, &lines_view, &top_down_view, &bottom_up_view,
                   &top_down_loops_view, &bottom_up_loops_view, &top_down_wall_view,
                   &bottom_up_wall_view, &utilisation_view, &quality_view, &moments_view,
                   &moment_paths_view),
};
