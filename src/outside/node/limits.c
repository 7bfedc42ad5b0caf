#include "node/limits.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/map.h"

#define LONGEST_FILE (1 << 16)

int64_t number_after(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n'), line += !!line) {
        char *end = NULL;
        const char *rest = text_starts_with(line, key) ? line + strlen(key) : NULL;
        int64_t number = rest ? strtoll(rest, &end, 10) : NONE;
        if (end != rest)
            return number < 0 ? NONE : number;
    }
    return NONE;
}

static char *read_in(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name), *text = file_read_text(path, LONGEST_FILE);
    free(path);
    return text;
}

/* "max" and -1, which stand for no limit, give NONE. */
static int64_t number_in(const char *folder, const char *name, const char *key)
{
    char *text = read_in(folder, name);
    int64_t number = number_after(text, key);
    free(text);
    return number;
}

static void read_memory_limit(struct node_limits *limits, const char *folder)
{
    int64_t limit =
        MAX(number_in(folder, "memory.max", ""), number_in(folder, "memory.limit_in_bytes", ""));
    if (limit > 0 && (limits->memory_limit == NONE || limit < limits->memory_limit))
        limits->memory_limit = limit;
}

static void read_quota(struct node_limits *limits, const char *folder)
{
    char *both = read_in(folder, "cpu.max");
    int64_t quota = both ? number_after(both, "") : number_in(folder, "cpu.cfs_quota_us", "");
    int64_t period = quota <= 0 ? NONE
                     : both     ? number_after(strchr(both, ' '), "")
                                : number_in(folder, "cpu.cfs_period_us", "");
    free(both);
    if (period <= 0 || (limits->quota && (double)quota / (double)period >=
                                             (double)limits->quota / (double)limits->period))
        return;
    char *counts = read_in(folder, "cpu.stat");
    limits->quota = quota;
    limits->period = period;
    limits->periods = MAX(number_after(counts, "nr_periods "), 0);
    limits->throttled_periods = MAX(number_after(counts, "nr_throttled "), 0);
    limits->throttled = MAX(MAX(number_after(counts, "throttled_usec ") * MICROSECOND, 0),
                            number_after(counts, "throttled_time "));
    free(counts);
}

/* A container may see its own group at the top, under a path that is the host's. So all the folders
 * on the way are tried, and those that are missing say nothing. */
static void read_ancestors(struct node_limits *limits, const char *root, const char *controllers,
                           const char *group)
{
    bool is_unified = !*controllers;
    bool has_cpu = is_unified || text_matches(controllers, "?(*,)cpu?(,*)", 0);
    bool has_memory = is_unified || text_matches(controllers, "?(*,)memory?(,*)", 0);
    char *top = text_format("%s/sys/fs/cgroup%s", root,
                            is_unified ? ""
                            : has_cpu  ? "/cpu"
                                       : "/memory");
    char *folder = text_format("%s%s/", top, strcmp(group, "/") ? group : "");
    for (char *end; (end = strrchr(folder + strlen(top), '/'));) {
        *end = '\0';
        if (has_cpu)
            read_quota(limits, folder);
        if (has_memory)
            read_memory_limit(limits, folder);
    }
    free(folder);
    free(top);
}

/* Each line of the list of groups is "NUMBER:CONTROLLERS:PATH". */
struct node_limits node_limits_read(const char *root)
{
    int64_t kibibytes = number_in(root, "proc/meminfo", "MemTotal:");
    struct node_limits limits = {.memory_limit = kibibytes > 0 ? kibibytes << 10 : NONE,
                                 .memory_kills = number_in(root, "proc/vmstat", "oom_kill ")};
    char *groups = read_in(root, "proc/self/cgroup"), *rest = groups;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line)
            read_ancestors(&limits, root, controllers, line);
    }
    free(groups);
    return limits;
}

struct node_limits node_limits_since(struct node_limits now, const struct node_limits *start)
{
    now.memory_kills =
        now.memory_kills == NONE ? NONE : MAX(now.memory_kills - start->memory_kills, 0);
    now.periods = MAX(now.periods - start->periods, 0);
    now.throttled_periods = MAX(now.throttled_periods - start->throttled_periods, 0);
    now.throttled = MAX(now.throttled - start->throttled, 0);
    return now;
}
