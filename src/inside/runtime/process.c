#include "runtime/process.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_WAIT (3 * SECOND)
#define LONGEST_WAIT (60 * SECOND)

struct process process = {.life = 1};
struct plan event_plan;

bool process_is_measured(void)
{
    return process.active && getpid() == process.pid;
}

void process_tell_client(enum client_event event)
{
    KEEP_ERRNO;
    for (size_t i = 0; i < LENGTH(process.listeners); i++) {
        client_listener *listener = LOAD(process.listeners[i]);
        if (listener && process_is_measured())
            listener(event);
    }
}

void process_await_collector(bool (*is_done)(const struct board *board))
{
    const struct board *board = process.node.board;
    if (is_done(board) || utimensat(AT_FDCWD, process.segment_path, NULL, AT_SYMLINK_NOFOLLOW))
        return;
    int64_t now = clock_now(), deadline = now + USUAL_WAIT, latest = now + LONGEST_WAIT;
    for (; !is_done(board) && now < deadline; now = clock_now()) {
        if (node_is_held_up(board))
            deadline = MIN(now + USUAL_WAIT, latest);
        clock_sleep(MILLISECOND);
    }
}

const char *environment_value(char *const *environment, const char *name_and_sign)
{
    for (; environment && *environment; environment++)
        if (!strncmp(*environment, name_and_sign, strlen(name_and_sign)))
            return *environment + strlen(name_and_sign);
    return NULL;
}

/* The runtime would take the markers that are meant for the real likwid-perfctr. */
bool process_is_declined(char *const *environment)
{
    return process.run.is_step && (environment_value(environment, OFF_VARIABLE "=") ||
                                   environment_value(environment, "LIKWID_FILEPATH="));
}
