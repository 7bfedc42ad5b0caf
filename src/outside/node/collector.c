#include "node/collector.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/merge.h"
#include "merge/publish.h"
#include "node/containers.h"
#include "node/gather.h"
#include "node/limits.h"
#include "node/neighbours.h"
#include "result/result.h"
#include "store/spool.h"

/* How long to wait: for the program that an exec starts; for processes that outlive their command,
 * as daemons do and as ranks do while they are being killed; and for other nodes. */
#define WAIT_FOR_EXEC SECOND
#define WAIT_FOR_DAEMONS SECOND
#define WAIT_FOR_DYING (5 * SECOND)
#define WAIT_FOR_NODES (5 * SECOND)
#define WAIT_FOR_UNSUPERVISED (2 * SECOND)
#define LEAST_PAUSE (25 * MILLISECOND) /* for the sake of readings of memory alone */
/* Ranks that have not communicated for this long get a checkpoint, and more at growing intervals.
 */
#define FIRST_STALL (2 * SECOND)
#define LONGEST_STALL_STEP (300 * SECOND)

struct collector {
    struct gathering gathering;
    struct board *board;
    struct run run;
    char *spool, *node_file;
    struct pollfd events[3]; /* changes in the folder, SIGTERM, and containers */
    int64_t pause;
    int64_t periodic_due, earliest_checkpoint;
    int64_t tasks_ended_at;
    struct neighbour_watch neighbours;
    int64_t stall; /* how long the ranks had been quiet at the last checkpoint for that; or 0 */
    struct node_limits limits_at_start;
    bool is_successor; /* of one that died; it may be in another cgroup than the run */
    bool is_hurried;   /* told to terminate; SIGKILL will follow */
    bool is_too_late;  /* started by a daemon, after the run was merged */
    bool is_rescued;   /* writing to the temporary folder */
};

/* It must not hold the program's pipes open, nor its working folder busy. */
static void leave_program_behind(void)
{
    text_list descriptors = folder_names("/proc/self/fd", "");
    LIST_EACH (name, descriptors) {
        int descriptor = (int)strtol(*name, NULL, 10);
        if (descriptor != COLLECTOR_BOARD_DESCRIPTOR)
            close(descriptor);
    }
    text_list_free(&descriptors);
    for (int standard = 0; standard < 3; standard++)
        open("/dev/null", O_RDWR);
    (void)!chdir("/");
    struct rlimit files; /* It holds a file for each live process and each library. */
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A rank's pinning is inherited, and would put the collector on that rank's core. */
static uint32_t use_any_cpu(void)
{
    uint64_t mask[CPU_MASK_WORDS];
    memset(mask, 0xff, sizeof mask);
    sched_setaffinity(0, sizeof mask, (cpu_set_t *)mask);
    return sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask)
               ? 0
               : (uint32_t)CPU_COUNT_S(sizeof mask, (cpu_set_t *)mask);
}

/* Returns how many CPUs a core has. */
static uint32_t publish_topology(struct board *board)
{
    uint32_t of_first_core = 0;
    long cpus = MIN(sysconf(_SC_NPROCESSORS_CONF), (long)LENGTH(board->core_of));
    for (long cpu = 0; cpu < cpus; cpu++) {
        char *path =
            text_format("/sys/devices/system/cpu/cpu%ld/topology/thread_siblings_list", cpu);
        char first[16];
        if (file_first_line(path, first, sizeof first))
            board->core_of[cpu] = (uint16_t)(strtol(first, NULL, 10) + 1);
        of_first_core += board->core_of[cpu] == 1;
        free(path);
    }
    return MAX(of_first_core, 1);
}

static void name_files(struct collector *collector)
{
    free(collector->spool);
    free(collector->node_file);
    collector->spool = spool_path(&collector->run);
    collector->gathering.binaries.spool = collector->run.sample_period ? collector->spool : NULL;
    collector->node_file =
        text_format("%s/" NODE_FILE_PREFIX "%016lx", collector->spool, collector->board->nonce);
}

/* The launcher's own node may never have ranks. */
static bool may_be_moving(const struct collector *collector)
{
    const struct gathering *seen = &collector->gathering;
    return !collector->stall && (seen->quiet != INT64_MAX || !seen->has_outer_task);
}

static bool checkpoint(struct collector *collector, struct error *error)
{
    struct node_summary *summary = &collector->gathering.file.summary;
    struct cpu_count count = node_count_cpus(collector->board);
    int64_t began = clock_now();
    summary->is_moving = !summary->is_final && may_be_moving(collector);
    summary->cores = count.cores;
    summary->cpus = count.cpus;
    summary->unmeasured = LOAD(collector->board->unmeasured);
    summary->vanished = summary->is_final ? gather_count_vanished(&collector->gathering) : 0;
    summary->launchers_cpu =
        LOAD(collector->board->launchers_cpu) + gather_cpu_of_starters(&collector->gathering);
    if (!collector->is_successor) {
        summary->limits = node_limits_since(node_limits_read(""), &collector->limits_at_start);
        summary->limits.peak_memory = collector->gathering.peak_memory;
    }
    summary->is_job_shared |= LOAD(collector->board->has_steps);
    binaries_save_replaced(&collector->gathering.binaries);
    bool written = !collector->run.sample_period ||
                   node_file_write(&collector->gathering.file, collector->node_file, error);
    if (written)
        gather_remove_folded(&collector->gathering);
    else
        collector->is_too_late = publish_is_done(&collector->run);
    collector->earliest_checkpoint = clock_now() + MAX(SECOND, 50 * (clock_now() - began));
    return written;
}

/* Every signal stays blocked, as at birth: only SIGKILL stops a collector. */
static void watch(struct collector *collector)
{
    sigset_t termination;
    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (changes >= 0)
        inotify_add_watch(changes, collector->gathering.path,
                          IN_CREATE | IN_CLOSE_WRITE | IN_ATTRIB);
    collector->events[0] = (struct pollfd){.fd = changes, .events = POLLIN};
    collector->events[1] =
        (struct pollfd){.fd = signalfd(-1, &termination, SFD_NONBLOCK), .events = POLLIN};
    collector->events[2] =
        (struct pollfd){.fd = containers_open(&collector->gathering), .events = POLLIN};
}

/* A lock is released just after its file's event, so looks follow an event closely at first. */
static void await_change(struct collector *collector)
{
    char discarded[4096];
    bool hears_events = collector->events[0].fd >= 0 && gather_owns_path(&collector->gathering);
    int64_t longest = !hears_events ? 20 * MILLISECOND : 500 * MILLISECOND;
    int64_t pause = MIN(collector->pause, MAX(collector->gathering.until_reading, LEAST_PAUSE));
    STORE(collector->board->busy_since, 0);
    int ready =
        poll(collector->events, LENGTH(collector->events), (int)howmany(pause, MILLISECOND));
    STORE(collector->board->busy_since, clock_now());
    if (ready <= 0) {
        collector->pause = MIN(4 * collector->pause + MILLISECOND, longest);
        return;
    }
    collector->pause = MILLISECOND;
    if (collector->events[1].revents) {
        collector->is_hurried = true;
        collector->periodic_due = 0;
    }
    for (size_t i = 0; i < 2; i++)
        while (collector->events[i].revents &&
               read(collector->events[i].fd, discarded, sizeof discarded) > 0)
            continue;
}

static bool is_over(struct collector *collector)
{
    const struct gathering *seen = &collector->gathering;
    int64_t now = clock_now();
    if (collector->is_too_late && !seen->live_tasks)
        return true;
    if (!seen->file.summary.tasks)
        return !seen->live_tasks && !seen->live_segments && now - seen->last_exec > WAIT_FOR_EXEC &&
               !gather_awaits_container(seen);
    if (seen->live_tasks || !collector->tasks_ended_at)
        collector->tasks_ended_at = seen->live_tasks ? 0 : now;
    return !seen->live_tasks && (!seen->live_segments ||
                                 now - collector->tasks_ended_at >
                                     (seen->ended_abnormally ? WAIT_FOR_DYING : WAIT_FOR_DAEMONS));
}

/* Whether a stall has begun, grown or ended. Pauses as long as the program's usual ones are none.
 */
static bool has_stall_changed(struct collector *collector)
{
    const struct gathering *seen = &collector->gathering;
    int64_t stall = collector->stall, quiet = seen->quiet == INT64_MAX ? 0 : seen->quiet;
    int64_t due = stall ? stall + MIN(stall / 2, LONGEST_STALL_STEP)
                        : CLAMP(2 * seen->usual_pause, FIRST_STALL, CHECKPOINT_PERIOD);
    if (clock_now() < collector->earliest_checkpoint)
        return false;
    if (quiet >= stall && quiet < due)
        return may_be_moving(collector) && !seen->file.summary.is_moving;
    collector->stall = quiet < stall ? 0 : quiet;
    return true;
}

/* Returns with the folder locked, so that no process can join any more. */
static void collect_until_over(struct collector *collector)
{
    struct gathering *gathering = &collector->gathering;
    for (struct error ignored;; await_change(collector)) {
        bool periodic = clock_now() >= collector->periodic_due;
        size_t waiting = gathering->folded.count;
        containers_serve(gathering, collector->events[2].fd);
        gathering->spares_logs = !collector->is_hurried;
        gather(gathering, periodic);
        gathering->file.summary.is_job_shared |=
            neighbours_look(&collector->neighbours, gathering, &collector->run);
        bool is_for_stall = collector->run.sample_period && has_stall_changed(collector);
        if (is_for_stall && !periodic)
            gather(gathering, periodic = true);
        if (is_over(collector) && !flock(gathering->folder, LOCK_EX | LOCK_NB)) {
            gathering->spares_logs = false;
            gather(gathering, true);
            if (is_over(collector))
                return;
            flock(gathering->folder, LOCK_UN);
        }
        if (periodic)
            collector->periodic_due = clock_now() + CHECKPOINT_PERIOD;
        if (periodic || (collector->is_hurried && gathering->folded.count > waiting) ||
            (gathering->folded.count && clock_now() > collector->earliest_checkpoint))
            checkpoint(collector, &ignored);
        if (is_for_stall && collector->stall && gathering->is_waiting)
            spool_mark_stall(collector->spool);
    }
}

/* From here on, the node's data make a result of their own. */
static bool save_as(struct collector *collector, const char *output)
{
    struct error error;
    snprintf(collector->run.output, sizeof collector->run.output, "%s", output);
    name_files(collector);
    collector->is_rescued =
        spool_create(&collector->run, false, &error) && checkpoint(collector, &error);
    return collector->is_rescued;
}

/* The output folder has filled up or gone. Whoever waits for us can tell the user another place. */
static bool rescue(struct collector *collector, const struct run *asked, const struct error *cause)
{
    char *folder = text_format("%s/eaves-XXXXXX", temporary_folder()), *spool = spool_path(asked);
    char *output = mkdtemp(folder) ? text_format("%s/%s", folder, path_base(asked->output)) : NULL;
    if (output && save_as(collector, output)) {
        snprintf(collector->board->message, sizeof collector->board->message,
                 "%.600s; the result is in %.300s", cause->message, output);
        spool_leave_note(spool, collector->board->message);
    } else {
        folder_remove(folder);
    }
    free(output);
    free(spool);
    free(folder);
    return collector->is_rescued;
}

/* The run was merged without waiting any longer for this node. */
static bool save_late(struct collector *collector, const struct run *asked)
{
    const struct node_summary *summary = &collector->gathering.file.summary;
    char *output = text_format("%.*s.late-%s" RESULT_SUFFIX,
                               (int)(strlen(asked->output) - strlen(RESULT_SUFFIX)), asked->output,
                               summary->host);
    bool is_saved = save_as(collector, output);
    free(output);
    return is_saved;
}

/* No disk took the data, so the folder waits for a revived collector. The new name keeps a job's
 * next command from joining. */
static void set_aside(const struct collector *collector, const struct run *asked,
                      const struct error *cause)
{
    struct board *board = collector->board;
    char *aside = text_format("%s-%016lx", collector->gathering.path, board->nonce);
    STORE(board->supervised, false);
    if (!board->is_set_aside && gather_owns_path(&collector->gathering))
        board->is_set_aside = !rename(collector->gathering.path, aside);
    if (board->is_set_aside)
        snprintf(board->message, sizeof board->message,
                 "%.500s; fix that, then run `eaves report %.300s` on %s", cause->message,
                 asked->output, collector->gathering.file.summary.host);
    else
        snprintf(board->message, sizeof board->message, "%.600s; the profile is lost",
                 cause->message);
    flock(COLLECTOR_BOARD_DESCRIPTOR, LOCK_UN); /* the next command may come before our exit */
    free(aside);
}

/* Only its owner removes the spool of a run that is not merged. A folder that is missing too may
 * just be out of this process's sight. */
static bool is_given_up(const struct collector *collector)
{
    char *folder = path_folder(collector->run.output);
    bool is_gone = access(collector->spool, F_OK) && errno == ENOENT && !access(folder, F_OK);
    free(folder);
    return is_gone && !collector->is_too_late &&
           (collector->board->is_set_aside || LOAD(collector->board->is_called_off));
}

enum saving { SAVED, UNWANTED, SET_ASIDE };

static enum saving save(struct collector *collector)
{
    const struct node_summary *summary = &collector->gathering.file.summary;
    const struct board *board = collector->board;
    struct run asked = collector->run;
    struct error error, ignored;
    if (checkpoint(collector, &error))
        return SAVED;
    bool is_only_daemons = collector->is_too_late && !summary->tasks && !summary->saw_mpi;
    /* Nobody waits for a site's run, and what every job left behind would fill the node. */
    if (is_only_daemons || is_given_up(collector) || asked.is_step)
        return UNWANTED;
    bool lacks_spool = access(collector->spool, F_OK) && errno == ENOENT;
    if (collector->is_too_late
            ? save_late(collector, &asked)
            : lacks_spool && spool_create(&asked, false, &ignored) && checkpoint(collector, &error))
        return SAVED;
    if ((LOAD(board->supervised) || (lacks_spool && !board->is_set_aside)) &&
        rescue(collector, &asked, &error))
        return SAVED;
    set_aside(collector, &asked, &error);
    return SET_ASIDE;
}

static bool must_merge(const struct collector *collector, bool is_announced)
{
    const struct gathering *seen = &collector->gathering;
    if (collector->is_rescued)
        return true;
    if (!seen->file.summary.tasks || (seen->has_outer_task && !seen->lost_a_task))
        return false; /* the outer `eaves run` will */
    const struct node_summary *summary = &seen->file.summary;
    if (is_announced && !seen->has_outer_task &&
        spool_awaits_others(collector->spool,
                            summary->may_have_more_tasks ? UINT_MAX : summary->expected_tasks))
        return false;
    struct spool_state state =
        spool_await(collector->spool, seen->has_outer_task ? WAIT_FOR_NODES : 0);
    if (seen->has_outer_task || state.tasks >= state.expected_tasks)
        return true;
    /* Perhaps only some ranks are under eaves. After MPI_Init, all of those have announced
     * themselves; the pause lets a file system's caches show it. */
    if (state.unfinished_files || !state.saw_mpi)
        return false;
    clock_sleep(WAIT_FOR_UNSUPERVISED);
    state = spool_survey(collector->spool);
    return state.files && !state.unfinished_files;
}

static void finish(struct collector *collector)
{
    struct board *board = collector->board;
    struct publication publication;
    collector->gathering.file.summary.is_final = true;
    enum saving saving = save(collector);
    bool is_announced =
        saving == SAVED &&
        spool_announce_end(collector->spool, board->nonce, collector->gathering.file.summary.tasks);
    if (saving != SET_ASIDE && gather_owns_path(&collector->gathering))
        folder_remove(collector->gathering.path);
    close(collector->gathering.folder);
    STORE(board->phase, PHASE_MERGING);
    bool merges = saving == SAVED && must_merge(collector, is_announced);
    /* After a failure the launcher may kill the task that would have merged. */
    STORE(board->is_merge_due, merges && LOAD(board->task_finishes) && !collector->is_rescued &&
                                   !collector->gathering.ended_abnormally);
    if (merges && !board->is_merge_due &&
        publish_spool(collector->spool, collector->run.output, NULL, &publication)) {
        memcpy(board->result, publication.path, sizeof board->result);
        memcpy(board->result_id, publication.id, sizeof board->result_id);
        if (publication.trouble.message[0])
            memcpy(board->message, publication.trouble.message, sizeof board->message);
    }
    STORE(board->phase, PHASE_DONE);
}

/* The folder serves as the spool, for the one node file. */
static void finish_for_stand_in(struct collector *collector, report_rescuer *rescuer)
{
    struct gathering *gathering = &collector->gathering;
    char *path = text_format("%s/" NODE_FILE_PREFIX "0", gathering->path);
    struct result result = {0};
    struct error error;
    gathering->file.summary.is_final = true;
    if ((gathering->debt.owes_report || gathering->owes_profiles) &&
        node_file_write(&gathering->file, path, &error) &&
        merge_spool(gathering->path, NULL, &result, &error))
        rescuer(&result, collector->run.output, gathering->debt, gathering->owes_profiles);
    folder_remove(gathering->path);
    STORE(collector->board->phase, PHASE_DONE);
    result_free(&result);
    free(path);
}

bool collector_run(const char *folder, report_rescuer *rescuer)
{
    leave_program_behind();
    struct board *board = node_map_board(COLLECTOR_BOARD_DESCRIPTOR);
    struct collector collector = {
        .gathering = {folder, node_open_folder(folder), board, .last_exec = -WAIT_FOR_EXEC},
        .board = board};
    if (!board || collector.gathering.folder < 0 || LOAD(board->magic) != BOARD_MAGIC)
        return false;
    STORE(board->collector_pid, getpid());
    STORE(board->busy_since, clock_now());
    collector.run = board->run;
    collector.run.output[sizeof collector.run.output - 1] = '\0';
    struct node_summary *summary = &collector.gathering.file.summary;
    *summary = (struct node_summary){.nonce = board->nonce,
                                     .sample_period = board->run.sample_period,
                                     .available_cpus = use_any_cpu()};
    memcpy(summary->host, board->host, sizeof board->host);
    cpu_model_read(summary->cpu_model);
    summary->cpus_per_core = publish_topology(board);
    name_files(&collector);
    collector.limits_at_start = node_limits_read("");
    gather_resume(&collector.gathering, collector.node_file);
    collector.is_successor = collector.gathering.file.entries.count;
    watch(&collector);
    collect_until_over(&collector);
    if (collector.run.sample_period)
        finish(&collector);
    else
        finish_for_stand_in(&collector, rescuer);
    gathering_free(&collector.gathering);
    free(collector.spool);
    free(collector.node_file);
    return true;
}
