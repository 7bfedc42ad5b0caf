#include "collect/collector.h"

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
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "collect/gather.h"
#include "collect/merge.h"
#include "collect/publish.h"
#include "collect/spool.h"

/* How long to wait: for the program that an exec starts; for processes that outlive their command,
 * as daemons do and as ranks do while they are being killed; and for other nodes. */
#define WAIT_FOR_EXEC SECOND
#define WAIT_FOR_DAEMONS SECOND
#define WAIT_FOR_DYING (5 * SECOND)
#define WAIT_FOR_NODES (5 * SECOND)
#define WAIT_FOR_UNSUPERVISED (2 * SECOND)

struct collector {
    struct gathering gathering;
    struct board *board;
    struct run run;
    char *spool, *node_file;
    struct pollfd events[2];
    int64_t pause;
    int64_t periodic_due, earliest_checkpoint;
    int64_t tasks_ended_at;
    bool is_hurried;  /* told to terminate; SIGKILL will follow */
    bool is_too_late; /* started by a daemon, after the run was merged */
    bool is_rescued;  /* writing to the temporary folder */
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

static void publish_topology(struct board *board)
{
    long cpus = MIN(sysconf(_SC_NPROCESSORS_CONF), (long)LENGTH(board->core_of));
    for (long cpu = 0; cpu < cpus; cpu++) {
        char *path =
            text_format("/sys/devices/system/cpu/cpu%ld/topology/thread_siblings_list", cpu);
        char first[16];
        if (file_first_line(path, first, sizeof first))
            board->core_of[cpu] = (uint16_t)(strtol(first, NULL, 10) + 1);
        free(path);
    }
}

static void name_files(struct collector *collector)
{
    free(collector->spool);
    free(collector->node_file);
    collector->spool = spool_path(&collector->run);
    collector->node_file =
        text_format("%s/" NODE_FILE_PREFIX "%016lx", collector->spool, collector->board->nonce);
}

static bool checkpoint(struct collector *collector, struct error *error)
{
    struct node_summary *summary = &collector->gathering.file.summary;
    struct cpu_count count = node_count_cpus(collector->board);
    int64_t began = clock_now();
    summary->cores = count.cores;
    summary->cpus = count.cpus;
    summary->unmeasured = LOAD(collector->board->unmeasured);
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
        inotify_add_watch(changes, collector->gathering.path, IN_CLOSE_WRITE | IN_ATTRIB);
    collector->events[0] = (struct pollfd){.fd = changes, .events = POLLIN};
    collector->events[1] =
        (struct pollfd){.fd = signalfd(-1, &termination, SFD_NONBLOCK), .events = POLLIN};
}

/* A lock is released just after its file's event, so looks follow an event closely at first. */
static void await_change(struct collector *collector)
{
    char discarded[4096];
    int64_t longest = collector->events[0].fd < 0 ? 20 * MILLISECOND : 500 * MILLISECOND;
    if (poll(collector->events, 2, (int)(collector->pause / MILLISECOND)) <= 0) {
        collector->pause = MIN(4 * collector->pause + MILLISECOND, longest);
        return;
    }
    collector->pause = MILLISECOND;
    if (collector->events[1].revents) {
        collector->is_hurried = true;
        collector->periodic_due = 0;
    }
    for (size_t i = 0; i < LENGTH(collector->events); i++)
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
        return !seen->live_tasks && !seen->live_segments && now - seen->last_exec > WAIT_FOR_EXEC;
    if (seen->live_tasks || !collector->tasks_ended_at)
        collector->tasks_ended_at = seen->live_tasks ? 0 : now;
    return !seen->live_tasks && (!seen->live_segments ||
                                 now - collector->tasks_ended_at >
                                     (seen->ended_abnormally ? WAIT_FOR_DYING : WAIT_FOR_DAEMONS));
}

/* Returns with the folder locked, so that no process can join any more. */
static void collect_until_over(struct collector *collector)
{
    struct gathering *gathering = &collector->gathering;
    for (struct error ignored;; await_change(collector)) {
        bool periodic = clock_now() >= collector->periodic_due;
        size_t waiting = gathering->folded.count;
        gather(gathering, periodic);
        if (is_over(collector) && !flock(gathering->folder, LOCK_EX | LOCK_NB)) {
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
    }
}

/* The output folder has filled up or gone. Whoever waits for us can tell the user another place. */
static bool rescue(struct collector *collector, const struct error *cause)
{
    struct error error;
    char *folder = text_format("%s/eaves-XXXXXX", temporary_folder());
    char *name = text_copy(path_base(collector->run.output));
    if (mkdtemp(folder)) {
        snprintf(collector->run.output, sizeof collector->run.output, "%s/%s", folder, name);
        name_files(collector);
        collector->is_rescued =
            spool_create(&collector->run, false, &error) && checkpoint(collector, &error);
    }
    if (collector->is_rescued)
        snprintf(collector->board->message, sizeof collector->board->message,
                 "%.600s; the result is in %.300s", cause->message, collector->run.output);
    else
        folder_remove(folder);
    free(name);
    free(folder);
    return collector->is_rescued;
}

/* No disk took the data, so the folder waits for a revived collector. That one is unsupervised and
 * tries only once. The new name keeps a job's next command from joining. */
static bool set_aside(const struct collector *collector, const struct run *run,
                      const struct error *cause)
{
    struct board *board = collector->board;
    char *spool = spool_path(run);
    char *aside = text_format("%s-%016lx", collector->gathering.path, board->nonce);
    STORE(board->supervised, false);
    bool is_kept = !access(spool, F_OK) && !rename(collector->gathering.path, aside);
    if (is_kept)
        snprintf(board->message, sizeof board->message,
                 "%.500s; fix that, then run `eaves report %.300s` on %s", cause->message,
                 run->output, collector->gathering.file.summary.host);
    else
        snprintf(board->message, sizeof board->message, "%.600s; the profile is lost",
                 cause->message);
    flock(COLLECTOR_BOARD_DESCRIPTOR, LOCK_UN); /* the next command may come before our exit */
    free(aside);
    free(spool);
    return is_kept;
}

static bool must_merge(const struct collector *collector, bool is_announced)
{
    const struct gathering *seen = &collector->gathering;
    if (collector->is_rescued)
        return true;
    if (!seen->file.summary.tasks || (seen->has_outer_task && !seen->lost_a_task))
        return false; /* the outer `eaves run` will */
    if (is_announced && !seen->has_outer_task &&
        spool_awaits_others(collector->spool, seen->file.summary.expected_tasks))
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
    struct error error;
    struct publication publication;
    struct run as_asked = collector->run; /* a rescue changes its output */
    collector->gathering.file.summary.is_final = true;
    bool is_supervised = LOAD(board->supervised);
    bool saved = checkpoint(collector, &error) || (is_supervised && rescue(collector, &error));
    bool is_announced = saved && spool_announce_end(collector->spool, board->nonce,
                                                    collector->gathering.file.summary.tasks);
    if (saved || !is_supervised || !set_aside(collector, &as_asked, &error))
        folder_remove(collector->gathering.path);
    close(collector->gathering.folder);
    STORE(board->phase, PHASE_MERGING);
    if (saved && must_merge(collector, is_announced) &&
        publish_spool(collector->spool, collector->run.output, &publication)) {
        memcpy(board->result, publication.path, sizeof board->result);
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
    collector.run = board->run;
    collector.run.output[sizeof collector.run.output - 1] = '\0';
    struct node_summary *summary = &collector.gathering.file.summary;
    *summary = (struct node_summary){.nonce = board->nonce,
                                     .sample_period = board->run.sample_period,
                                     .available_cpus = use_any_cpu()};
    memcpy(summary->host, board->host, sizeof board->host);
    cpu_model_read(summary->cpu_model);
    publish_topology(board);
    name_files(&collector);
    gather_resume(&collector.gathering, collector.node_file);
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

/* With the folder locked, no joiner is half way through creating the board. */
static bool has_board(int folder)
{
    uint64_t magic = 0;
    int file = openat(folder, BOARD_NAME, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, &magic, sizeof magic);
        close(file);
    }
    return magic != 0;
}

bool collector_revive(const char *folder, const char *eaves_command)
{
    struct node node = {.folder = node_open_folder(folder)};
    if (node.folder < 0)
        return false;
    snprintf(node.path, sizeof node.path, "%s", folder);
    int board = node_claim_collection(node.folder);
    bool is_collected = board < 0 && errno == EWOULDBLOCK;
    if (board >= 0)
        close(board);
    if (!is_collected && !flock(node.folder, LOCK_EX | LOCK_NB)) {
        if (has_board(node.folder))
            return node_leave(&node, eaves_command);
        folder_remove(folder);
    }
    close(node.folder);
    return false;
}

void collectors_revive_all(const char *eaves_command)
{
    char prefix[32];
    node_name_prefix(prefix);
    text_list names = folder_names(SHARED_MEMORY, prefix);
    LIST_EACH (name, names) {
        char *folder = text_format(SHARED_MEMORY "/%s", *name);
        collector_revive(folder, eaves_command);
        free(folder);
    }
    text_list_free(&names);
}

bool collector_has_work_for(const char *spool)
{
    char prefix[32];
    node_name_prefix(prefix);
    char *of_run = text_format("%s%s-", prefix, path_base(spool));
    text_list names = folder_names(SHARED_MEMORY, of_run);
    bool has_folder = names.count > 0;
    text_list_free(&names);
    free(of_run);
    return has_folder;
}
