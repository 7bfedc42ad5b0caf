#include "runtime/limits.h"

#include <sys/resource.h>

#include "base/pages.h"
#include "runtime/process.h"

/* What a hard limit is raised by, for all that we may yet map. */
#define HARD_MARGIN ((rlim_t)1 << 44)

static struct limit {
    __rlimit_resource_t resource;
    bool is_padded;
    struct rlimit asked;
} limits[PADDED_LIMITS] = {{.resource = RLIMIT_AS}, {.resource = RLIMIT_DATA}};

DECLARE_NEXT(prlimit)

static int exchange(const struct limit *limit, const struct rlimit *wanted, struct rlimit *previous)
{
    return (int)syscall(SYS_prlimit64, 0, limit->resource, wanted, previous);
}

static rlim_t sum(rlim_t limit, rlim_t more)
{
    return limit > RLIM_INFINITY - more ? RLIM_INFINITY : limit + more;
}

static struct padded_limit *notice_of(pid_t pid, const struct limit *limit)
{
    return &process.node.board
                ->limits[(size_t)pid % LENGTH(process.node.board->limits)][limit - limits];
}

static int apply(struct limit *limit, struct rlimit asked, rlim_t hard)
{
    rlim_t ours = pages_held(limit->resource == RLIMIT_DATA);
    struct rlimit real = {MIN(sum(asked.rlim_cur, ours), hard), hard};
    if (exchange(limit, &real, NULL))
        return -1;
    limit->asked = asked;
    limit->is_padded = true;
    if (process.active)
        *notice_of(process.pid, limit) =
            (struct padded_limit){real.rlim_cur, real.rlim_max, asked.rlim_cur, asked.rlim_max};
    return 0;
}

void limits_take_back(void)
{
    KEEP_ERRNO;
    for (struct limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        struct rlimit real;
        if (limit->is_padded && getpid() == process.pid && !exchange(limit, NULL, &real))
            apply(limit, limit->asked, real.rlim_max);
    }
}

void limits_hand_over(bool likely)
{
    for (struct limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        struct rlimit real;
        if (limit->is_padded && !exchange(limit, NULL, &real))
            exchange(limit,
                     &(struct rlimit){limit->asked.rlim_cur,
                                      likely ? limit->asked.rlim_max : real.rlim_max},
                     NULL);
    }
}

/* posix_spawn, system and popen pass on the parent's real limits. */
void limits_start(void)
{
    for (struct limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        struct rlimit real = {RLIM_INFINITY, RLIM_INFINITY};
        exchange(limit, NULL, &real);
        if (real.rlim_cur == RLIM_INFINITY)
            continue;
        struct padded_limit parent = *notice_of(getppid(), limit);
        bool is_padded = parent.real_soft == real.rlim_cur && parent.real_hard == real.rlim_max;
        apply(limit, is_padded ? (struct rlimit){parent.soft, parent.hard} : real, real.rlim_max);
    }
    pages_watch(limits_take_back);
}

bool limits_allow(unsigned long bytes)
{
    for (struct limit *limit = limits; limit < limits + LENGTH(limits); limit++) {
        struct rlimit real;
        if (!exchange(limit, NULL, &real) && real.rlim_max < bytes)
            return false;
    }
    return true;
}

/* The kernel is left to refuse a higher hard limit, unless the program has the privilege. */
static int set_limit(struct limit *limit, struct rlimit asked)
{
    struct rlimit real = {0, 0};
    if (asked.rlim_cur > asked.rlim_max)
        return exchange(limit, &asked, NULL);
    exchange(limit, NULL, &real);
    bool raises = asked.rlim_max > (limit->is_padded ? limit->asked : real).rlim_max;
    rlim_t hard = sum(asked.rlim_max, HARD_MARGIN);
    return apply(limit, asked, raises ? hard : MIN(hard, real.rlim_max));
}

EXPORT int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *wanted,
                   struct rlimit *previous)
{
    struct limit *limit = &limits[resource == RLIMIT_DATA];
    if (resource != limit->resource || (pid && pid != process.pid) || !process_is_measured())
        return next_prlimit()(pid, resource, wanted, previous);
    struct limit before = *limit;
    struct rlimit asked = wanted ? *wanted : before.asked;
    if (next_prlimit()(0, resource, NULL, previous) || (wanted && set_limit(limit, asked)))
        return -1;
    if (previous && before.is_padded)
        *previous = before.asked;
    return 0;
}

EXPORT int getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    return prlimit(0, resource, NULL, limit);
}

EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
    return prlimit(0, resource, limit, NULL);
}

/* The two forms are the same on a 64-bit machine. */
EXPORT int prlimit64(pid_t pid, __rlimit_resource_t resource, const struct rlimit64 *wanted,
                     struct rlimit64 *previous)
{
    return prlimit(pid, resource, (const struct rlimit *)wanted, (struct rlimit *)previous);
}

EXPORT int getrlimit64(__rlimit_resource_t resource, struct rlimit64 *limit)
{
    return prlimit64(0, resource, NULL, limit);
}

EXPORT int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit)
{
    return prlimit64(0, resource, limit, NULL);
}
