#include "node/resident.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "node/limits.h"

/* Readings grow rarer as the process ages, so that there are always some dozens. */
#define SHORTEST_STEP (25 * MILLISECOND)
#define AGE_OVER_STEP 12

bool resident_shares_pids(const struct segment_header *header)
{
    static struct stat own;
    if (!own.st_ino)
        stat("/proc/self/ns/pid", &own);
    return own.st_ino == header->pid_namespace;
}

/* The caller frees. */
static char *status_of(const struct segment_header *header)
{
    char *path = text_format("/proc/%d/status", header->pid);
    char *status = resident_shares_pids(header) ? file_read_text(path, 1 << 16) : NULL;
    free(path);
    return status;
}

int64_t resident_code_size(const struct segment_header *header)
{
    char *status = status_of(header);
    int64_t size = number_after(status, "VmExe:") + number_after(status, "VmLib:");
    free(status);
    return size;
}

/* Drops the point that is nearest to the one before, so that the rest stay evenly spread. */
static void make_room(struct memory_curve *curve)
{
    struct memory_point *points = curve->points;
    size_t nearest = 1;
    for (size_t i = 1; i + 1 < curve->count; i++)
        if (points[i + 1].age - points[i - 1].age <
            points[nearest + 1].age - points[nearest - 1].age)
            nearest = i;
    for (curve->count--; nearest < curve->count; nearest++)
        points[nearest] = points[nearest + 1];
}

int64_t resident_follow(struct memory_curve *curve, const struct segment_header *header)
{
    int64_t age = MAX(clock_now() - header->start.monotonic, 0);
    int64_t last = curve->count ? curve->points[curve->count - 1].age * MILLISECOND : 0;
    int64_t step = MAX(last / AGE_OVER_STEP, SHORTEST_STEP);
    /* An early reading spares the collector a wake for each of its processes. */
    if (age < last + step - step / 3)
        return last + step - age;
    char *status = status_of(header);
    int64_t resident = number_after(status, "VmRSS:");
    if (resident > 0) {
        if (curve->count == LENGTH(curve->points))
            make_room(curve);
        curve->points[curve->count++] = (struct memory_point){
            (uint32_t)MIN(age / MILLISECOND, UINT32_MAX), (uint32_t)MIN(resident, UINT32_MAX),
            (uint32_t)CLAMP(number_after(status, "VmData:"), 0, UINT32_MAX)};
        curve->peak = MAX(curve->peak, MAX(number_after(status, "VmHWM:"), resident) << 10);
    }
    free(status);
    return MAX(age / AGE_OVER_STEP, SHORTEST_STEP);
}
