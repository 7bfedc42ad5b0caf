/* The job was given more cores than the run had threads for. */
#include "analysis/culprits.h"
#include "analysis/gains.h"
#include "base/text.h"
#include "sources/cpu/cpu.h"

static const struct finding_kind idle_cores_kind = {"idle_cores", "idle cores"};

/* A job that reached its time limit is partial too, but lacks none. */
static bool lacks_processes(const struct result *result)
{
    LIST_EACH (warning, result->warnings)
        if (warning->code &&
            text_matches(warning->code,
                         "@(missing_ranks|damaged_files|no_shared_memory|removed_files)", 0))
            return true;
    return false;
}

static const char *remedy(const struct analysis *analysis, int64_t used)
{
    const struct run_row *run = run_of(analysis);
    bool has_openmp = isfinite(analysis_region(analysis)->efficiency.omp_parallel);
    return analysis_text(analysis, "Ask for %ld core%s, unless you need the others' memory%s.",
                         used, text_plural(used),
                         run->ranks == 1 && used == 1 ? "; or start the program with srun or mpirun"
                         : has_openmp                 ? "; or raise OMP_NUM_THREADS"
                         : run->ranks                 ? "; or start a rank for each core"
                                      : "; or run several such programs in the job at once");
}

void rule_idle_cores(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct run_row *run = run_of(analysis);
    if (run->own_cores == NONE || analysis->region != NONE || analysis->rank != NONE ||
        analysis_region(analysis)->devices || !run->processes || lacks_processes(analysis->result))
        return;
    int64_t used = cores_in_use(analysis);
    double gain = notable_gain(analysis, 1 - (double)used / (double)run->own_cores);
    if (!gain)
        return;
    int64_t idle = run->own_cores - used;
    double hours = (double)idle * run->elapsed_s / 3600;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &idle_cores_kind,
            .detail = analysis_text(analysis, ": the run uses %ld of the %ld that its job holds",
                                    used, run->own_cores),
            .place = find_culprit(analysis, useful_cpu, NULL).place,
            .evidence = analysis_text(
                analysis, "%ld core%s had no thread of this run for %s%s.", idle, text_plural(idle),
                duration_text(analysis, run->elapsed_s),
                hours < 0.1 ? "" : analysis_text(analysis, ", which is %.1f core-hours", hours)),
            .action = remedy(analysis, used),
            .gain_s = gain,
        });
}
