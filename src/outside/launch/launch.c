#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "store/command_line.h"
#include "launch/allocation.h"
#include "launch/environment.h"
#include "launch/hang_watch.h"
#include "launch/program.h"
#include "launch/supervise.h"
#include "node/collector.h"
#include "result/result.h"
#include "store/spool.h"
#include "store/task.h"

#define WAIT_FOR_NODES (5 * SECOND)
#define WAIT_FOR_COLLECTOR (30 * SECOND)
#define WAIT_FOR_FIRST_LOOK SECOND
#define MOST_REVIVALS 3

struct launch {
    struct run run;
    struct node node;
    struct task task;
    int task_file;
    const struct finisher *finisher;
};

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

static bool check_installation(bool with_mpi, struct error *error)
{
    char *runtime = installation_runtime(with_mpi);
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

static void describe_command(struct task *task, char *const *command)
{
    char *line = command_line_describe(command);
    if (snprintf(task->command, sizeof task->command, "%s", line) >= (int)sizeof task->command)
        memcpy(task->command + sizeof task->command - sizeof "...", "...", sizeof "...");
    free(line);
}

static bool save_task(const struct launch *launch)
{
    return pwrite(launch->task_file, &launch->task, sizeof launch->task, 0) == sizeof launch->task;
}

/* Closing alone would not unlock it while the signal witness shares the descriptor. */
static void release_task(const struct launch *launch)
{
    flock(launch->task_file, LOCK_UN);
    close(launch->task_file);
}

/* From then on the collector holds the run's files, even if their names are removed. */
static void await_first_look(const struct board *board)
{
    int64_t deadline = clock_now() + WAIT_FOR_FIRST_LOOK;
    while (!LOAD(board->heartbeat.monotonic) && clock_now() < deadline)
        clock_sleep(MILLISECOND / 4);
}

static bool join_node(struct launch *launch)
{
    if (!node_enter(&launch->node, &launch->run))
        return false;
    char *name = text_format(TASK_PREFIX "%d-%lx", getpid(), clock_now());
    launch->task_file =
        openat(launch->node.folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    free(name);
    bool joined = launch->task_file >= 0 && !flock(launch->task_file, LOCK_SH) && save_task(launch);
    int cause = errno;
    STORE(launch->node.board->supervised, true);
    STORE(launch->node.board->task_finishes, launch->finisher != NULL);
    if (node_leave(&launch->node, installation_command()))
        await_first_look(launch->node.board);
    errno = cause;
    return joined;
}

/* A task's file is locked before it is written, so testing the lock cannot turn its owner away. */
static bool other_tasks_run(const struct node *node)
{
    bool running = false;
    text_list names = folder_names(node->path, TASK_PREFIX);
    LIST_EACH (name, names) {
        char *path = text_format("%s/%s", node->path, *name);
        struct task task;
        int file = running ? -1 : open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (file >= 0) {
            running = read(file, &task, sizeof task) != sizeof task ||
                      (!task.ended && flock(file, LOCK_EX | LOCK_NB));
            close(file);
        }
        free(path);
    }
    text_list_free(&names);
    return running;
}

static void await_collector(const struct node *node)
{
    int64_t deadline = clock_now() + WAIT_FOR_COLLECTOR, next_check = clock_now();
    for (int revivals = 0; LOAD(node->board->phase) != PHASE_DONE && clock_now() < deadline;) {
        if (clock_now() > next_check + 250 * MILLISECOND && revivals < MOST_REVIVALS) {
            next_check = clock_now();
            revivals += collector_revive(node->path, installation_command());
        }
        int32_t collector = LOAD(node->board->collector_pid);
        if (LOAD(node->board->phase) == PHASE_MERGING && !kill(collector, 0))
            deadline = clock_now() + SECOND; /* A large merge may take any time. */
        clock_sleep(MILLISECOND);
    }
}

/* Only a node's last task waits: the launcher must learn of a failed rank at once. */
static void conclude(struct launch *launch, struct publication *publication)
{
    struct board *board = launch->node.board;
    if (launch->task.size > 1 && other_tasks_run(&launch->node))
        return;
    await_collector(&launch->node);
    if (!COMPARE_EXCHANGE(board->summary_claimed, 0, 1))
        return;
    snprintf(publication->path, sizeof publication->path, "%.*s", PATH_MAX - 1, board->result);
    snprintf(publication->id, sizeof publication->id, "%.127s", board->result_id);
    fail(&publication->trouble, "%.1023s", board->message);
    if ((launch->task.size > 1 && !LOAD(board->is_merge_due)) || board->result[0] ||
        board->message[0])
        return;
    char *spool = spool_path(&launch->run);
    spool_await(spool, WAIT_FOR_NODES);
    if (!publish_spool(spool, launch->run.output, launch->finisher, publication))
        fail(&publication->trouble, "another process took over the merge; run `eaves report %s`",
             launch->run.output);
    free(spool);
}

static bool run_task(struct launch *launch, const struct launch_request *request,
                     struct launch_outcome *outcome, struct error *error)
{
    struct hang_watch watch = {.end_after = request->end_hang};
    bool watches = request->with_mpi && launch->task.rank == 0;
    struct supervision supervision = {.watch = watches ? hang_watch_step : NULL,
                                      .argument = &watch};
    environment_export(&launch->run, request->with_mpi);
    launch->task.started = clock_read(CLOCK_REALTIME);
    if (!supervise_start(&supervision, request->command, error))
        return false;
    save_task(launch);
    char *spool = spool_path(&launch->run);
    watch.spool = spool;
    outcome->status = launch->task.status = supervise_wait(&supervision);
    hang_watch_stop(&watch);
    free(spool);
    launch->task.ended = clock_read(CLOCK_REALTIME);
    launch->task.user_cpu = clock_usage_nanoseconds(supervision.usage.ru_utime);
    node_note_reaped(launch->node.board, supervision.child, outcome->status);
    /* A launcher may take its own end for a success, and ends a job only if a rank is killed. */
    if (watch.ended_at)
        outcome->status = launch->task.status =
            launch->task.size > 1 ? W_EXITCODE(0, SIGKILL) : W_EXITCODE(HUNG_EXIT_CODE, 0);
    save_task(launch);
    release_task(launch);
    conclude(launch, &outcome->publication);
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
    struct launch launch = {
        .run.sample_period = request->sample_period,
        .finisher = request->finisher,
        .task = {TASK_MAGIC, place.rank, place.size, environment_least_size(place),
                 .started = clock_read(CLOCK_REALTIME)}};
    struct run outer;
    *outcome = (struct launch_outcome){0};
    if (!check_installation(request->with_mpi, error) ||
        !program_check(request->command[0], error) ||
        !launch_resolve_output(request->output, &launch.run, error))
        return false;
    const char *inherited = getenv(RUN_VARIABLE);
    if (inherited && run_parse(&outer, inherited) && !strcmp(outer.output, launch.run.output))
        return become(request->command, error);
    launch.run.id = environment_run_id(place, launch.run.output);
    describe_command(&launch.task, request->command);
    snprintf(launch.task.tags, sizeof launch.task.tags, "%s", request->tags ? request->tags : "");
    launch.task.omits_source = getenv(NO_SOURCE_VARIABLE) != NULL;
    if (place.rank == 0) /* Looking a user up may ask a server. */
        launch.task.allocation = allocation_read();
    if (!spool_create(&launch.run, place.rank == 0, error))
        return false;
    collectors_revive_all(installation_command());
    if (!join_node(&launch)) {
        /* The job may have waited days in a queue, and matters more than its profile. */
        say("cannot use " SHARED_MEMORY ": %s; running without profiling. `eaves doctor` says more",
            strerror(errno));
        char *spool = spool_path(&launch.run);
        if (place.rank == 0)
            spool_leave_note(spool, "it ran without profiling");
        free(spool);
        return become(request->command, error);
    }
    if (run_task(&launch, request, outcome, error))
        return true;
    STORE(launch.node.board->is_called_off, true);
    discard_spool(&launch.run);
    release_task(&launch);
    await_collector(&launch.node);
    return false;
}
