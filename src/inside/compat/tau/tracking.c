/* User events for the process's memory and the node's load. TAU reads them on SIGALRM, which would
 * disturb the program; here a timer's start or stop reads those that are due. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "compat/tau/tau.h"

#define KIB 1024.0

enum tracked { HEAP, FOOTPRINT, HEADROOM, LOAD_AVERAGE, POWER, TRACKED_COUNT };

unsigned tau_tracked;
static unsigned disabled;
static int64_t interval = 10 * SECOND, next_reading;

/* The number after the first line that starts with the key; NAN if there is none. */
static double number_in(const char *folder, const char *name, const char *key)
{
    char path[2 * PATH_MAX], line[256], *end;
    double number = NAN;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    while (file && isnan(number) && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        double read = (double)strtoull(line + strlen(key), &end, 10);
        number = end > line + strlen(key) ? read : NAN;
    }
    if (file)
        fclose(file);
    return number;
}

static void report(const char *name, double value, bool has_context)
{
    if (isfinite(value))
        runtime()->report_number(runtime()->timer(name, NULL), value, has_context);
}

/* Older glibc has only mallinfo, which wraps at 4 GiB. */
static void read_heap(bool has_context)
{
    struct heap {
        size_t arena, unused[3], mapped, unused_too[2], allocated, free, releasable;
    } (*describe)(void) = (struct heap(*)(void))runtime()->find_symbol("mallinfo2");
    if (!describe) {
        tau_say("the heap's size needs glibc 2.33; use TAU_TRACK_MEMORY_FOOTPRINT");
        return;
    }
    struct heap heap = describe();
    report("Heap Memory Used (KB)", (double)(heap.mapped + heap.allocated) / KIB, has_context);
}

static void read_footprint(bool has_context)
{
    report("Memory Footprint (VmRSS) (KB)", number_in("/proc/self", "status", "VmRSS:"),
           has_context);
    report("Peak Memory Usage Resident Set Size (VmHWM) (KB)",
           number_in("/proc/self", "status", "VmHWM:"), has_context);
}

/* In bytes, under the limits of a cgroup and of those above it. Cached files can be given up. */
static double room_in_cgroup(const char *own, bool is_version_1)
{
    const char *root = is_version_1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    char folder[PATH_MAX];
    double room = NAN;
    snprintf(folder, sizeof folder, "%s%.*s/", root, (int)strcspn(own, "\n"), own);
    for (char *end; (end = strrchr(folder + strlen(root), '/'));) {
        *end = '\0';
        double limit = number_in(folder, is_version_1 ? "memory.limit_in_bytes" : "memory.max", "");
        room = fmin(
            room, limit - number_in(folder, "memory.stat", is_version_1 ? "total_rss " : "anon "));
    }
    return room;
}

/* TAU allocates until that fails, which could have the program killed. */
static void read_headroom(bool has_context)
{
    double room = KIB * number_in("/proc", "meminfo", "MemAvailable:");
    struct rlimit limit;
    if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
        room =
            fmin(room, (double)limit.rlim_cur - KIB * number_in("/proc/self", "status", "VmSize:"));
    char line[PATH_MAX];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups))
        if (strstr(line, ":memory:/") || strstr(line, "::/"))
            room = fmin(room, room_in_cgroup(strchr(line, '/'), !strstr(line, "::/")));
    if (groups)
        fclose(groups);
    report("Memory Headroom Left (MB)", room < 0 ? 0 : floor(room / KIB / KIB), has_context);
}

static void read_load(bool has_context)
{
    double load;
    if (getloadavg(&load, 1) == 1)
        report("System load", load, has_context);
}

static void read_power(bool has_context)
{
    (void)has_context;
    tau_say("power is not tracked: reading RAPL needs root");
}

static void read_one(enum tracked what, bool has_context)
{
    static void (*const readers[TRACKED_COUNT])(bool) = {read_heap, read_footprint, read_headroom,
                                                         read_load, read_power};
    KEEP_ERRNO;
    if (!(LOAD(disabled) >> what & 1))
        readers[what](has_context);
}

void tau_track_if_due(void)
{
    int64_t due = LOAD(next_reading), now = clock_now();
    if (now < due || !COMPARE_EXCHANGE(next_reading, due, now + LOAD(interval)))
        return;
    for (enum tracked what = 0; what < TRACKED_COUNT; what++)
        if (LOAD(tau_tracked) >> what & 1)
            read_one(what, false);
}

void Tau_set_interrupt_interval(int seconds)
{
    STORE(interval, MAX(seconds, 1) * SECOND);
    STORE(next_reading, 0);
}

static void set_bit(unsigned *bits, enum tracked what, bool is_set)
{
    runtime()->lock();
    STORE(*bits, is_set ? *bits | 1U << what : *bits & ~(1U << what));
    runtime()->unlock();
}

#define TRACKING(name, what)               \
    void Tau_track_##name(void)            \
    {                                      \
        set_bit(&disabled, what, false);   \
        set_bit(&tau_tracked, what, true); \
        STORE(next_reading, 0);            \
    }                                      \
    void Tau_track_##name##_here(void)     \
    {                                      \
        read_one(what, true);              \
    }                                      \
    void Tau_enable_tracking_##name(void)  \
    {                                      \
        set_bit(&disabled, what, false);   \
    }                                      \
    void Tau_disable_tracking_##name(void) \
    {                                      \
        set_bit(&disabled, what, true);    \
    }

TRACKING(memory, HEAP)
TRACKING(memory_rss_and_hwm, FOOTPRINT)
TRACKING(memory_headroom, HEADROOM)
TRACKING(load, LOAD_AVERAGE)
TRACKING(power, POWER)
