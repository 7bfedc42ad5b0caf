/* OpenMP's own costs outweigh the pieces of work that it hands out. */
#include "analysis/conclusions.h"
#include "analysis/sites.h"
#include "sources/openmp/openmp.h"

/* Creating, queueing and running a task costs up to a microsecond or two. */
#define FINE_TASK 10e-6
#define TASK_COST 2e-6
#define BRIEF_REGION 100e-6

const struct finding_kind fine_tasks_kind = {"fine_tasks", "tasks are too fine"};
static const struct finding_kind scheduling_kind = {"scheduling", "OpenMP overhead"};

static double team_losses(const struct analysis *analysis)
{
    const struct pop_sums *sums = &analysis_region(analysis)->sums;
    return sums->imbalance + sums->scheduling;
}

static const struct site_row *too_fine_tasks(const struct analysis *analysis)
{
    const struct site_row *finest = NULL;
    double tasks = 0;
    LIST_EACH (site, sites_of(analysis)->openmp) {
        if (site->threads != NONE || !(site->mean_call_s < FINE_TASK))
            continue;
        tasks += (double)site->calls;
        finest = !finest || site->calls > finest->calls ? site : finest;
    }
    const struct region_row *region = analysis_region(analysis);
    double team = (double)region->threads / (double)region->processes;
    return tasks * TASK_COST * team >= team_losses(analysis) / 2 ? finest : NULL;
}

/* Threads that wait for a producer of tiny tasks look imbalanced, so that loss counts here too. */
static bool blame_tasks(const struct analysis *analysis, struct conclusions *conclusions)
{
    double share = share_of(team_losses(analysis), analysis_region(analysis)->sums.capacity);
    double gain = notable_gain(analysis, share);
    const struct site_row *site = gain ? too_fine_tasks(analysis) : NULL;
    if (!site)
        return false;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &fine_tasks_kind,
            .detail = analysis_text(
                analysis, ": the OpenMP runtime takes %.0f%% of the threads' time", 100 * share),
            .place = site->place,
            .evidence = analysis_text(
                analysis,
                "%ld tasks from here do %s of work each. Measuring them adds to their cost.",
                site->calls, duration_text(analysis, site->mean_call_s)),
            .action = "Give each task 50 us of work or more: add a cut-off, a final clause or a "
                      "grainsize.",
            .gain_s = gain,
        });
    return true;
}

void rule_fine_grain(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_sums *sums = &analysis_region(analysis)->sums;
    double share = share_of(sums->scheduling, sums->capacity), gain = notable_gain(analysis, share);
    const struct site_row *worst = NULL;
    LIST_EACH (site, sites_of(analysis)->openmp)
        if (site->scheduling_s > (worst ? worst->scheduling_s : 0))
            worst = site;
    if (blame_tasks(analysis, conclusions) || !gain || !worst)
        return;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &scheduling_kind,
            .detail = analysis_text(
                analysis, ": forks, barriers and scheduling take %.0f%% of the threads' time",
                100 * share),
            .place = worst->place,
            .evidence = analysis_text(
                analysis,
                "This region runs %ld time%s for %s each, and its threads lose %s in the runtime.",
                worst->calls, worst->calls == 1 ? "" : "s",
                duration_text(analysis, worst->mean_call_s),
                duration_text(analysis, worst->scheduling_s)),
            .action =
                worst->mean_call_s < BRIEF_REGION
                    ? "Move the parallel region outwards, so that each visit does more work."
                    : "Use larger chunks or a static schedule, and drop barriers with nowait.",
            .gain_s = gain,
        });
}
