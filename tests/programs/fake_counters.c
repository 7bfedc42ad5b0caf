/* A preloaded double for a CPU's counters. Each hardware event is really the task's clock: 2 cycles
 * and 3 instructions in a nanosecond, and 1 of any other. FAKE_COUNTERS names a fault. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define MOST_EVENTS 4096

static long (*real_syscall)(long number, ...);
static const char *fault;

static struct {
    uint64_t id, rate, reads;
    int is_pinned;
} events[MOST_EVENTS];

static long open_event(struct perf_event_attr attributes, const long *words)
{
    uint64_t id = 0, rate = attributes.type != PERF_TYPE_HARDWARE || attributes.config > 1
                                ? 1
                                : 2 + attributes.config;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    long descriptor =
        real_syscall(SYS_perf_event_open, &attributes, words[1], words[2], words[3], words[4]);
    if (descriptor >= 0 && !ioctl((int)descriptor, PERF_EVENT_IOC_ID, &id))
        events[id % MOST_EVENTS] = (__typeof__(*events)){id, rate, 0, attributes.pinned};
    return descriptor;
}

static void falsify(int descriptor, uint64_t *reading)
{
    uint64_t id = 0;
    __typeof__(*events) *event =
        ioctl(descriptor, PERF_EVENT_IOC_ID, &id) ? NULL : &events[id % MOST_EVENTS];
    if (!event || event->id != id)
        return;
    reading[0] *= !strcmp(fault, "zero")                         ? 0
                  : !strcmp(fault, "absurd") && event->rate == 3 ? 300
                                                                 : event->rate;
    if (!strcmp(fault, "wrapped") && !event->reads++)
        reading[0] += UINT64_C(1) << 47;
    else if (!strcmp(fault, "wrapped"))
        reading[0] = (UINT64_C(1) << 46) - reading[0];
    uint64_t turns = event->is_pinned           ? 1
                     : !strcmp(fault, "shared") ? 4
                     : !strcmp(fault, "never")  ? UINT64_MAX
                                                : 1;
    reading[0] /= turns;
    reading[2] /= turns;
}

long syscall(long number, ...)
{
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (!real_syscall) {
        fault = getenv("FAKE_COUNTERS") ? getenv("FAKE_COUNTERS") : "";
        real_syscall = dlsym(RTLD_NEXT, "syscall");
    }
    const struct perf_event_attr *attributes = (const void *)words[0];
    if (number == SYS_perf_event_open && attributes->type != PERF_TYPE_SOFTWARE)
        return open_event(*attributes, words);
    long result = real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (number == SYS_read && result == 3 * sizeof(uint64_t))
        falsify((int)words[0], (uint64_t *)words[1]);
    return result;
}
