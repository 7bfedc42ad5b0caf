/* The program mostly sleeps, outside MPI and OpenMP: in I/O, on locks or on purpose. */
#include "analysis/conclusions.h"
#include "analysis/culprits.h"
#include "analysis/threads.h"
#include "sources/cpu/cpu.h"

#define MOSTLY 0.5

static const struct finding_kind off_cpu_kind = {"off_cpu", "mostly off the CPU"};

static double time_asleep(const struct analysis *analysis, const struct result_sample *sample,
                          const void *unused)
{
    (void)unused;
    return state_is_useful(sample->state) && is_counted_thread(analysis->result, sample->thread)
               ? seconds(sample->blocked)
               : 0;
}

static double time_awake(const struct analysis *analysis, const struct result_sample *sample,
                         const void *unused)
{
    (void)unused;
    return is_counted_thread(analysis->result, sample->thread) ? seconds(sample->cpu) : 0;
}

/* Other threads and processes count too: a main thread that waits for them is not the problem. */
static double time_running(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    double running = 0;
    LIST_EACH (sample, result->samples) {
        const struct result_thread *thread = &result->threads.items[sample->thread];
        if (state_is_useful(sample->state) && selects_thread(analysis, sample->thread) &&
            is_in_focus(analysis, sample->region_set) && thread->cpu)
            running += seconds(sample->cpu) * (1 + (double)thread->preempted / (double)thread->cpu);
    }
    return running;
}

/* By the threads' own clocks. Samples can miss work that keeps step with the kernel's tick. */
static double most_time_blocked(const struct analysis *analysis)
{
    double blocked = 0;
    LIST_EACH (thread, *threads_of(analysis))
        if (is_counted_thread(analysis->result, thread->id))
            blocked += fmax(thread->off_cpu_s -
                                seconds(analysis->result->threads.items[thread->id].preempted),
                            0);
    return blocked;
}

void rule_off_cpu(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct pop_sums *sums = &analysis_region(analysis)->sums;
    double asleep = fmin(sums->useful - time_running(analysis), most_time_blocked(analysis));
    double share = share_of(asleep, sums->useful);
    double gain = notable_gain(analysis, share_of(asleep, sums->useful + sums->mpi + sums->gpu));
    if (!gain || !(share > MOSTLY))
        return;
    struct culprit culprit = find_culprit(analysis, time_asleep, NULL);
    bool is_placed = culprit.score > asleep / 4;
    add_finding(
        conclusions,
        (struct finding){
            .kind = &off_cpu_kind,
            .detail = analysis_text(analysis, ": %.0f%% of the useful time is spent blocked",
                                    100 * share),
            .place = (is_placed ? culprit : find_culprit(analysis, time_awake, NULL)).place,
            .evidence = analysis_text(
                analysis, "Threads were blocked for %s of %s, outside MPI and OpenMP. %s",
                duration_text(analysis, asleep), duration_text(analysis, sums->useful),
                is_placed ? "This is where they ran next." : "No sample shows where."),
            .action = "Look for file or network I/O, sleeps and contended locks; `strace -f -c -w` "
                      "names the calls.",
            .gain_s = gain,
        });
}
