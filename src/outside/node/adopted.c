#include "node/adopted.h"

#include <stddef.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/processes.h"
#include "segment/launchers.h"
#include "segment/node.h"
#include "store/task.h"

/* A node's epilogs run one after another. */
#define WAIT_FOR_EPILOG (10 * SECOND)

/* One field at a time, because the epilog writes another. */
#define SAVE(file, task, field) \
    (void)!pwrite(file, &(task).field, sizeof(task).field, offsetof(struct task, field))

/* Until its exec, the process is the batch system's, and lacks the prolog's variables. */
static void read_command(struct task *task)
{
    text_list environment = process_words(task->pid, "environ");
    text_list words = process_words(task->pid, "cmdline");
    if (process_variable(&environment, RUN_VARIABLE) && words.count &&
        !is_launcher(path_base(words.items[0])))
        task_describe_command(task, words.items);
    text_list_free(&words);
    text_list_free(&environment);
}

bool adopted_follow(int task_file, int64_t *gone_at)
{
    struct task task;
    if (pread(task_file, &task, sizeof task, 0) != sizeof task || task.ended)
        return false;
    struct process_status status = process_status_of(task.pid);
    if (status.is_alive && status.birth == task.birth) {
        task.user_cpu = status.user_cpu + status.waited_cpu;
        SAVE(task_file, task, user_cpu);
        if (task.rank == 0 && !*task.command) {
            read_command(&task);
            SAVE(task_file, task, command);
        }
        return true;
    }
    int64_t now = clock_read(CLOCK_REALTIME);
    *gone_at = *gone_at ? *gone_at : now;
    if (now - *gone_at < WAIT_FOR_EPILOG)
        return true;
    task.is_abandoned = true;
    task.ended = *gone_at;
    SAVE(task_file, task, is_abandoned);
    SAVE(task_file, task, ended);
    return false;
}
