#include "base/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>

/* Hypervisors often hide the CPUID bit although the kernel has checked the clock itself. */
static bool kernel_trusts_cpu_ticks(void)
{
    char source[4] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, source, sizeof source);
    close(file);
    return length == sizeof source && !memcmp(source, "tsc\n", sizeof source);
}

bool clock_cpu_ticks_are_steady(void)
{
    unsigned eax, ebx, ecx, edx;
    return kernel_trusts_cpu_ticks() ||
           (__get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & (1U << 8)));
}
#else
bool clock_cpu_ticks_are_steady(void)
{
    return true; /* The architecture requires it. */
}
#endif

void clock_sleep(int64_t nanoseconds)
{
    struct timespec length = {nanoseconds / SECOND, nanoseconds % SECOND};
    nanosleep(&length, NULL);
}
