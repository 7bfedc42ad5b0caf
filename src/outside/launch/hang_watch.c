#include "launch/hang_watch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "merge/merge.h"
#include "passes/hangs/hangs.h"
#include "store/spool.h"

/* A deadlock is certain. Anything else may be one rank's long piece of work. */
#define TELL_OF_DEADLOCK 3.0
#define TELL_OF_STALL 30.0
#define LOOKS_AFTER_MARK 4 /* other nodes write their checkpoints a little later */
#define REST 20            /* times the CPU time of the last examination */
#define GRACE (10 * SECOND)

enum { TOLD = 16, MUST_END = 32 }; /* in the examiner's exit status */

static int examine(const struct hang_watch *watch)
{
    struct result result = {0};
    struct error ignored;
    int terminal = dup(STDERR_FILENO), outcome = 0;
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); /* for the merge's progress */
    bool has_data = merge_spool(watch->spool, NULL, &result, &ignored);
    dup2(terminal, STDERR_FILENO);
    struct hang hang = has_data ? hang_of(&result) : (struct hang){0};
    if (!hang.summary)
        return 0;
    if (watch->end_after && hang.length_s * SECOND >= (double)watch->end_after)
        outcome |= MUST_END;
    if (!watch->has_told &&
        (outcome || hang.length_s >= (hang.is_deadlock ? TELL_OF_DEADLOCK : TELL_OF_STALL))) {
        say("%s. %s%s", hang.summary, hang.chain,
            watch->end_after ? "" : " The job is left running; --end-hang SECONDS would end it.");
        outcome |= TOLD;
    }
    return outcome;
}

static void start_examiner(struct hang_watch *watch)
{
    pid_t child = fork();
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)!nice(10);
        _exit(examine(watch));
    }
    watch->examiner = MAX(child, 0);
    watch->looks_left = 0;
}

static int hear_examiner(struct hang_watch *watch)
{
    int status = 0;
    struct rusage usage = {0};
    if (!wait4(watch->examiner, &status, WNOHANG, &usage))
        return 0;
    watch->examiner = 0;
    int64_t cpu = clock_usage_nanoseconds(usage.ru_utime) + clock_usage_nanoseconds(usage.ru_stime);
    watch->next_look = clock_now() + REST * cpu;
    int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    watch->has_told |= !!(outcome & TOLD);
    if (!(outcome & MUST_END))
        return 0;
    say("ending the job, as --end-hang asks");
    watch->ended_at = clock_now();
    return SIGTERM;
}

int hang_watch_step(void *argument)
{
    struct hang_watch *watch = argument;
    if (watch->ended_at)
        return clock_now() > watch->ended_at + GRACE ? SIGKILL : 0;
    if (watch->examiner)
        return hear_examiner(watch);
    if ((watch->has_told && !watch->end_after) || clock_now() < watch->next_look)
        return 0;
    watch->looks_left =
        spool_take_stall(watch->spool) ? LOOKS_AFTER_MARK : MAX(watch->looks_left - 1, 0);
    if (watch->looks_left && !spool_survey(watch->spool).is_moving)
        start_examiner(watch);
    return 0;
}

void hang_watch_stop(struct hang_watch *watch)
{
    if (!watch->examiner)
        return;
    kill(watch->examiner, SIGKILL);
    waitpid(watch->examiner, NULL, 0);
}
