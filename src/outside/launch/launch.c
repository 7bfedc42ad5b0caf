#include "launch/launch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "launch/allocation.h"
#include "launch/environment.h"
#include "launch/hang_watch.h"
#include "launch/member.h"
#include "launch/program.h"
#include "launch/supervise.h"
#include "node/revival.h"
#include "result/result.h"
#include "store/spool.h"
#include "store/task.h"

/* Through the folder's real path, so that all tasks spell it alike. */
bool launch_resolve_output(const char *name, struct run *run, struct error *error)
{
    struct stat status;
    char *output = result_name(name), *folder = path_folder(output), *real = realpath(folder, NULL);
    bool resolved = false;
    if (!real)
        fail(error,
             "cannot write the result in %s: %s; create the folder, or choose another place "
             "with -o FILE",
             folder, strerror(errno));
    else if (text_ends_with(name, "/") || (!stat(output, &status) && !S_ISREG(status.st_mode)))
        fail(error, "the output %s is not a file; give -o a file's name", name);
    else if (strlen(real) + strlen(path_base(output)) > sizeof run->output - 128 ||
             strlen(path_base(output)) > NAME_MAX - 16)
        fail(error, "the output's name is too long; choose a shorter one with -o FILE");
    else
        resolved = snprintf(run->output, sizeof run->output, "%s/%s", real[1] ? real : "",
                            path_base(output)) > 0;
    free(real);
    free(folder);
    free(output);
    return resolved;
}

bool launch_check_installation(bool with_mpi, struct error *error)
{
    char *runtime = installation_runtime(with_mpi, ".so");
    bool usable = !access(runtime, R_OK) ||
                  fail(error,
                       "cannot read %s: %s; install eaves again, and keep its bin and lib "
                       "folders together",
                       runtime, strerror(errno));
    if (usable && strchr(runtime, ':'))
        usable =
            fail(error, "the loader cannot preload %s, because of the colon; move eaves", runtime);
    free(runtime);
    return usable;
}

static bool run_task(struct member *member, const struct launch_request *request,
                     struct launch_outcome *outcome, struct error *error)
{
    struct hang_watch watch = {.end_after = request->end_hang};
    bool watches = request->with_mpi && member->task.rank == 0;
    struct supervision supervision = {.watch = watches ? hang_watch_step : NULL,
                                      .argument = &watch};
    environment_export(&member->run, request->with_mpi);
    member->task.started = clock_read(CLOCK_REALTIME);
    if (!supervise_start(&supervision, request->command, error))
        return false;
    member_save(member);
    char *spool = spool_path(&member->run);
    watch.spool = spool;
    outcome->status = member->task.status = supervise_wait(&supervision);
    hang_watch_stop(&watch);
    free(spool);
    member->task.ended = clock_read(CLOCK_REALTIME);
    member->task.user_cpu = clock_usage_nanoseconds(supervision.usage.ru_utime);
    node_note_reaped(member->node.board, supervision.child, outcome->status);
    /* A launcher may take its own end for a success, and ends a job only if a rank is killed. */
    if (watch.ended_at)
        outcome->status = member->task.status =
            member->task.size > 1 ? W_EXITCODE(0, SIGKILL) : W_EXITCODE(HUNG_EXIT_CODE, 0);
    member_save(member);
    member_release(member);
    member_conclude(member, &outcome->publication);
    return true;
}

static bool become(char *const *command, struct error *error)
{
    execvp(command[0], command);
    return fail(error, "cannot run %s: %s; check that it runs without eaves", command[0],
                strerror(errno));
}

static void discard_spool(const struct run *run)
{
    char *spool = spool_path(run);
    spool_remove(spool);
    free(spool);
}

bool launch(const struct launch_request *request, struct launch_outcome *outcome,
            struct error *error)
{
    struct launched_task place =
        request->is_alone ? (struct launched_task){LAUNCHER_NONE, 0, 1} : environment_task();
    struct member member = {.run = {.sample_period = request->sample_period,
                                    .user = geteuid(),
                                    .may_slow = request->may_slow},
                            .finisher = request->finisher,
                            .task = {TASK_MAGIC, place.rank, place.size,
                                     environment_least_size(place),
                                     .started = clock_read(CLOCK_REALTIME)}};
    struct run outer;
    *outcome = (struct launch_outcome){0};
    if (!launch_check_installation(request->with_mpi, error) ||
        !program_check(request->command[0], error) ||
        !launch_resolve_output(request->output, &member.run, error))
        return false;
    const char *inherited = getenv(RUN_VARIABLE);
    if (inherited && run_parse(&outer, inherited) && !strcmp(outer.output, member.run.output))
        return become(request->command, error);
    member.run.id = environment_run_id(place, member.run.output);
    task_describe_command(&member.task, request->command);
    snprintf(member.task.tags, sizeof member.task.tags, "%s", request->tags ? request->tags : "");
    member.task.omits_source = getenv(NO_SOURCE_VARIABLE) != NULL;
    if (place.rank == 0) /* Looking a user up may ask a server. */
        member.task.allocation = allocation_read();
    if (!spool_create(&member.run, place.rank == 0, error))
        return false;
    collectors_revive_all(installation_command());
    if (!member_join(&member)) {
        /* The job may have waited days in a queue, and matters more than its profile. */
        say("cannot use " SHARED_MEMORY ": %s; running without profiling. `eaves doctor` says more",
            strerror(errno));
        char *spool = spool_path(&member.run);
        if (place.rank == 0)
            spool_leave_note(spool, "it ran without profiling");
        free(spool);
        return become(request->command, error);
    }
    if (run_task(&member, request, outcome, error))
        return true;
    STORE(member.node.board->is_called_off, true);
    discard_spool(&member.run);
    member_release(&member);
    member_await_collector(&member);
    return false;
}
