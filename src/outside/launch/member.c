#include "launch/member.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/installation.h"
#include "base/text.h"
#include "node/revival.h"
#include "store/spool.h"

#define WAIT_FOR_NODES (5 * SECOND)
#define WAIT_FOR_COLLECTOR (30 * SECOND)
#define WAIT_FOR_FIRST_LOOK SECOND
#define MOST_REVIVALS 3

bool member_save(const struct member *member)
{
    return pwrite(member->task_file, &member->task, sizeof member->task, 0) == sizeof member->task;
}

/* Closing alone would not unlock it while the signal witness shares the descriptor. */
void member_release(const struct member *member)
{
    flock(member->task_file, LOCK_UN);
    close(member->task_file);
}

/* From then on the collector holds the run's files, even if their names are removed. */
static void await_first_look(const struct board *board)
{
    int64_t deadline = clock_now() + WAIT_FOR_FIRST_LOOK;
    while (!LOAD(board->heartbeat.monotonic) && clock_now() < deadline)
        clock_sleep(MILLISECOND / 4);
}

/* An epilog is another process, and must find the file that its prolog made. */
static char *task_name(const struct member *member)
{
    return member->run.is_step ? text_format(TASK_PREFIX "%d", member->task.rank)
                               : text_format(TASK_PREFIX "%d-%lx", getpid(), clock_now());
}

bool member_join(struct member *member)
{
    if (!node_enter(&member->node, &member->run))
        return false;
    char *name = task_name(member);
    member->task_file =
        openat(member->node.folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    free(name);
    bool joined =
        member->task_file >= 0 && !flock(member->task_file, LOCK_SH) && member_save(member);
    int cause = errno;
    STORE(member->node.board->supervised, true);
    STORE(member->node.board->task_finishes, member->finisher != NULL);
    if (node_leave(&member->node, installation_command()))
        await_first_look(member->node.board);
    errno = cause;
    return joined;
}

bool member_rejoin(struct member *member)
{
    if (!node_visit(&member->node, &member->run))
        return false;
    char *name = task_name(member), *path = text_format("%s/%s", member->node.path, name);
    member->task_file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    free(name);
    return read(member->task_file, &member->task, sizeof member->task) == sizeof member->task;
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
                      (!task.ended && (task.pid || flock(file, LOCK_EX | LOCK_NB)));
            close(file);
        }
        free(path);
    }
    text_list_free(&names);
    return running;
}

void member_await_collector(const struct member *member)
{
    const struct node *node = &member->node;
    int64_t deadline = clock_now() + WAIT_FOR_COLLECTOR, next_check = clock_now();
    for (int revivals = 0; LOAD(node->board->phase) != PHASE_DONE && clock_now() < deadline;) {
        if (clock_now() > next_check + 250 * MILLISECOND && revivals < MOST_REVIVALS) {
            next_check = clock_now();
            revivals += collector_revive(node->path, installation_command());
        }
        int32_t collector = LOAD(node->board->collector_pid);
        if (LOAD(node->board->phase) == PHASE_MERGING && !kill(collector, 0))
            deadline = clock_now() + SECOND; /* A large merge may take any time. */
        else if (node_is_held_up(node->board))
            deadline = MAX(deadline, clock_now() + SECOND);
        clock_sleep(MILLISECOND);
    }
}

void member_conclude(struct member *member, struct publication *publication)
{
    struct board *board = member->node.board;
    if (member->task.size > 1 && other_tasks_run(&member->node))
        return;
    member_await_collector(member);
    if (!COMPARE_EXCHANGE(board->summary_claimed, 0, 1))
        return;
    snprintf(publication->path, sizeof publication->path, "%.*s", PATH_MAX - 1, board->result);
    snprintf(publication->id, sizeof publication->id, "%.127s", board->result_id);
    fail(&publication->trouble, "%.1023s", board->message);
    if ((member->task.size > 1 && !LOAD(board->is_merge_due)) || board->result[0] ||
        board->message[0])
        return;
    char *spool = spool_path(&member->run);
    spool_await(spool, WAIT_FOR_NODES);
    if (!publish_spool(spool, member->run.output, member->finisher, publication))
        fail(&publication->trouble, "another process took over the merge; run `eaves report %s`",
             member->run.output);
    free(spool);
}
