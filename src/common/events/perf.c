#include "events/perf.h"

#include <sys/syscall.h>
#include <unistd.h>

int perf_open(const struct plan_source *source, struct perf_target target)
{
    struct perf_event_attr attributes = {
        .type = (uint32_t)source->type,
        .size = sizeof attributes,
        .config = source->config,
        .config1 = source->config1,
        .config2 = source->config2,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = !!source->is_pinned,
        .exclude_kernel = !source->in_kernel,
        .exclude_hv = !source->in_kernel,
        .freq = !!target.sample_rate,
        .sample_freq = target.sample_rate,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, target.tid, target.cpu, -1,
                        PERF_FLAG_FD_CLOEXEC);
}

/* Not `read`, which is a cancellation point. */
bool perf_read(int descriptor, uint64_t words[PERF_WORDS])
{
    return syscall(SYS_read, descriptor, words, PERF_WORDS * sizeof *words) ==
           PERF_WORDS * sizeof *words;
}
