#include "events/perf.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

/* A higher number would make the table large, and every fork slow. */
#define HIGHEST_START 4096

static int open_event(const struct plan_source *source, struct perf_target target, bool inherits)
{
    struct perf_event_attr attributes = {
        .type = (uint32_t)source->type,
        .size = sizeof attributes,
        .config = source->config,
        .config1 = source->config1,
        .config2 = source->config2,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = inherits,
        .pinned = !!source->is_pinned,
        .exclude_kernel = !source->in_kernel,
        .exclude_hv = !source->in_kernel,
        .freq = !!target.sample_rate,
        .sample_freq = target.sample_rate,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, target.tid, target.cpu, -1,
                        PERF_FLAG_FD_CLOEXEC);
}

int perf_open(const struct plan_source *source, struct perf_target target)
{
    return open_event(source, target, false);
}

int perf_open_with_children(const struct plan_source *source, struct perf_target target)
{
    return open_event(source, target, true);
}

/* Beyond the program's limit if that can be raised for a moment, and else in its last eighth. */
int perf_move_aside(int number)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    bool is_raised = limit.rlim_cur <= HIGHEST_START && limit.rlim_cur < limit.rlim_max &&
                     !setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    rlim_t start = is_raised ? limit.rlim_cur : MIN(limit.rlim_cur / 8 * 7, HIGHEST_START);
    int moved = fcntl(number, F_DUPFD_CLOEXEC, (int)start);
    if (is_raised)
        setrlimit(RLIMIT_NOFILE, &limit);
    syscall(SYS_close, number);
    return moved;
}

uint64_t perf_id(int descriptor)
{
    uint64_t id = 0;
    return ioctl(descriptor, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

/* Not `read`, which is a cancellation point. */
bool perf_read(int descriptor, uint64_t words[PERF_WORDS])
{
    return syscall(SYS_read, descriptor, words, PERF_WORDS * sizeof *words) ==
           PERF_WORDS * sizeof *words;
}
