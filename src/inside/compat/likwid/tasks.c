#include "compat/likwid/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_TEXT 1024

/* Of /proc/PID/stat, counted from 1. */
enum { NAME_FIELD = 2, BLOCKED_FIELD = 32, CPU_FIELD = 39 };

/* Empty if the thread has ended. */
static char *read_file(char text[LONGEST_TEXT], pid_t pid, pid_t tid, const char *name)
{
    snprintf(text, LONGEST_TEXT, "/proc/%d/task/%d/%s", pid, tid, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, LONGEST_TEXT - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
    return text;
}

/* -1 if the thread has ended. */
static long read_field(pid_t pid, pid_t tid, int wanted)
{
    char text[LONGEST_TEXT];
    const char *at = strrchr(read_file(text, pid, tid, "stat"), ')');
    for (int field = NAME_FIELD; at && field < wanted; field++)
        at = strchr(at + 1, ' ');
    return at ? strtol(at, NULL, 10) : -1;
}

struct task *tasks_of(pid_t pid, size_t *count)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    struct task *tasks = NULL;
    *count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        int cpu = tid > 0 ? (int)read_field(pid, tid, CPU_FIELD) : -1;
        if (cpu < 0)
            continue;
        struct task *more = reallocarray(tasks, *count + 1, sizeof *tasks);
        if (!more) {
            free(tasks);
            tasks = NULL;
            *count = 0;
            break;
        }
        tasks = more;
        tasks[(*count)++] = (struct task){tid, cpu};
    }
    if (folder)
        closedir(folder);
    return tasks;
}

struct mask task_allowed(pid_t tid)
{
    struct mask mask = {0};
    sched_getaffinity(tid, sizeof mask, (cpu_set_t *)&mask);
    return mask;
}

/* The kernel restarts a wait on a futex that has no timeout, which is how workers wait. */
bool task_bears_signal(pid_t tid, int signal)
{
    enum { CALL, TIMEOUT = 4, FIELD_COUNT };
    char text[LONGEST_TEXT], *rest = text;
    unsigned long words[FIELD_COUNT];
    if (read_field(getpid(), tid, BLOCKED_FIELD) & 1L << (signal - 1))
        return false;
    read_file(text, getpid(), tid, "syscall");
    for (int i = 0; i < FIELD_COUNT; i++)
        words[i] = strtoul(rest, &rest, 0);
    return !strcmp(text, "running\n") || (words[CALL] == SYS_futex && !words[TIMEOUT]);
}
