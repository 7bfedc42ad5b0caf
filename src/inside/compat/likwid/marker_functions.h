/* LIKWID's marker functions. The runtime defines them, so that they also serve a program that is
 * linked to LIKWID itself, and liblikwid.so passes its own on. */
#pragma once

#include <errno.h>
#include <stdlib.h>

/* X(result, name, parameters, arguments, what it returns with no runtime) */
#define MARKER_FUNCTIONS(X)                                                       \
    X(void, likwid_markerThreadInit, (void), (), )                                \
    X(void, likwid_markerNextGroup, (void), (), )                                 \
    X(void, likwid_markerClose, (void), (), )                                     \
    X(int, likwid_markerRegisterRegion, (const char *tag), (tag), -EFAULT)        \
    X(int, likwid_markerStartRegion, (const char *tag), (tag), -EFAULT)           \
    X(int, likwid_markerStopRegion, (const char *tag), (tag), -EFAULT)            \
    X(int, likwid_markerResetRegion, (const char *tag), (tag), -EFAULT)           \
    X(int, likwid_markerWriteFile, (const char *path), (path), -EFAULT)           \
    X(void, likwid_markerGetRegion,                                               \
      (const char *tag, int *count, double *events, double *seconds, int *calls), \
      (tag, count, events, seconds, calls), )                                     \
    GPU_MARKER_FUNCTIONS(X, likwid_gpuMarker)                                     \
    GPU_MARKER_FUNCTIONS(X, nvmon_marker) GPU_MARKER_FUNCTIONS(X, rocmon_marker)

/* All but Init, which says so if there is no runtime. */
#define GPU_MARKER_FUNCTIONS(X, prefix)                                                       \
    X(void, prefix##NextGroup, (void), (), )                                                  \
    X(void, prefix##Close, (void), (), )                                                      \
    X(int, prefix##RegisterRegion, (const char *tag), (tag), -EFAULT)                         \
    X(int, prefix##StartRegion, (const char *tag), (tag), -EFAULT)                            \
    X(int, prefix##StopRegion, (const char *tag), (tag), -EFAULT)                             \
    X(int, prefix##ResetRegion, (const char *tag), (tag), -EFAULT)                            \
    X(int, prefix##WriteFile, (const char *path), (path), -EFAULT)                            \
    X(void, prefix##GetRegion,                                                                \
      (const char *tag, int *gpus, int *count, double **events, double *seconds, int *calls), \
      (tag, gpus, count, events, seconds, calls), )

#define NO_GPU_MARKERS_NOTICE \
    "Running without GPU Marker API. Use `eaves perfctr -G 0 -W GROUP -m`, or `eaves run`.\n"
#define NO_MARKERS_NOTICE "Running without Marker API. Use `eaves perfctr -m`, or `eaves run`.\n"

/* Whether the environment asks for markers, as `likwid-perfctr -m` does. */
static inline int markers_are_asked_for(void)
{
    return getenv("LIKWID_FILEPATH") && getenv("LIKWID_MODE") && getenv("LIKWID_EVENTS") &&
           getenv("LIKWID_THREADS");
}
