/* offers_event cycles|page-faults: succeeds if the kernel lets this user count it. */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **words)
{
    int is_hardware = count > 1 && !strcmp(words[1], "cycles");
    struct perf_event_attr attributes = {
        .type = is_hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = is_hardware ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_PAGE_FAULTS,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) < 0;
}
