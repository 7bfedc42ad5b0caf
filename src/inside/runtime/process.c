#include "runtime/process.h"

#include <unistd.h>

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
