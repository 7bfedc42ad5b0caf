#include "compat/gptl/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "compat/gptl/timers.h"

int gptl_read_memory(struct memory_use *use)
{
    char line[256] = "", *at = line;
    long numbers[6];
    FILE *file = fopen("/proc/self/statm", "re");
    bool was_read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        numbers[i] = strtol(at, &at, 10) * (sysconf(_SC_PAGESIZE) / 1024);
    *use = (struct memory_use){numbers[0], numbers[1], numbers[2], numbers[3], numbers[5]};
    return was_read ? 0 : gptl_fail("cannot read /proc/self/statm");
}

int GPTLget_procsiz(float *megabytes, float *resident_megabytes)
{
    struct memory_use use;
    int status = gptl_read_memory(&use);
    *megabytes = (float)use.size / 1024;
    *resident_megabytes = (float)use.resident / 1024;
    return status;
}

int GPTLprint_memusage(const char *label)
{
    float size, resident;
    int status = GPTLget_procsiz(&size, &resident);
    if (!status)
        printf("%s size=%.1f MB rss=%.1f MB\n", label, size, resident);
    return status;
}

int GPTLprint_rusage(const char *label)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    printf("%s peak rss=%.1f MB minor faults=%ld major faults=%ld\n", label,
           (double)usage.ru_maxrss / 1024, usage.ru_minflt, usage.ru_majflt);
    return 0;
}
