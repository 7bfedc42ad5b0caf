#include "sources/counters/probe/requests.h"

#include "base/spawn.h"
#include "runtime/counting.h"
#include "sources/counters/probe/events.h"

void events_ask_for(const char *const *words)
{
    static char text[LONGEST_PLAN + 1];
    KEEP_ERRNO;
    KEEP_COUNTING;
    const char *arguments[8] = {process.eaves_command, PLAN_VERB};
    for (size_t i = 0; words[i] && i + 3 < LENGTH(arguments); i++)
        arguments[i + 2] = words[i];
    if (!process.active || (process.events_epoch && !(event_plan.header.flags & PLAN_MAY_CHANGE)))
        return;
    /* An empty text is unsound, and ends the plan before it. */
    spawn_and_read(arguments, text, sizeof text);
    if (text[0] || process.events_epoch)
        events_use_plan(text);
}

bool events_measure_ipc(void)
{
    static const struct plan_source cycles = CYCLES_SOURCE;
    static char text[LONGEST_PLAN + 1];
    static struct plan only_ipc;
    KEEP_ERRNO;
    int trial = process.events_epoch ? -1 : perf_open(&cycles, (struct perf_target){0, -1, 0});
    if (trial >= 0) {
        close(trial);
        only_ipc.header.cpu = plan_this_cpu();
        only_ipc.groups.items[only_ipc.groups.count++] = (struct plan_group){"TALP", ""};
        plan_add_ipc(&only_ipc);
        plan_write(&only_ipc, text);
        events_use_plan(text);
    }
    return process.events_epoch && event_plan.header.cycles != MOST_SLOTS;
}
