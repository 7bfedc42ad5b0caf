/* LIKWID's markers, served by eaves. The macros do nothing unless LIKWID_PERFMON, or for GPUs
 * LIKWID_NVMON or LIKWID_ROCMON, is defined. Each function is for the calling thread, and safe from
 * any; those that return an int return 0, or a negative error number. Init, NextGroup, WriteFile
 * and Close are for serial code. */
#ifndef LIKWID_MARKER_H
#define LIKWID_MARKER_H

#ifdef __cplusplus
extern "C" {
#endif

void likwid_markerInit(void);
void likwid_markerThreadInit(void);
void likwid_markerNextGroup(void);
void likwid_markerClose(void);
int likwid_markerRegisterRegion(const char *tag);
int likwid_markerStartRegion(const char *tag);
int likwid_markerStopRegion(const char *tag);
int likwid_markerResetRegion(const char *tag);
int likwid_markerWriteFile(const char *path);

/* `*count` is the room in `events`, and becomes the number filled. An event that is n/a is NAN. */
void likwid_markerGetRegion(const char *tag, int *count, double *events, double *seconds,
                            int *calls);

/* The same for GPUs, in NVIDIA's two spellings and in AMD's. A region is the process's. `*gpus` is
 * the room in the last three, and becomes the number filled. */
#define LIKWID_GPU_MARKERS_(prefix)                                                 \
    void prefix##NextGroup(void);                                                   \
    void prefix##Close(void);                                                       \
    int prefix##RegisterRegion(const char *tag);                                    \
    int prefix##StartRegion(const char *tag);                                       \
    int prefix##StopRegion(const char *tag);                                        \
    int prefix##ResetRegion(const char *tag);                                       \
    int prefix##WriteFile(const char *path);                                        \
    void prefix##GetRegion(const char *tag, int *gpus, int *count, double **events, \
                           double *seconds, int *calls);
LIKWID_GPU_MARKERS_(likwid_gpuMarker)
LIKWID_GPU_MARKERS_(nvmon_marker)
LIKWID_GPU_MARKERS_(rocmon_marker)
#undef LIKWID_GPU_MARKERS_
void likwid_gpuMarkerInit(void);
void nvmon_markerInit(void);
int rocmon_markerInit(void);

/* Pinning returns 0 if it fails. */
int likwid_getProcessorId(void);
int likwid_pinProcess(int cpu);
int likwid_pinThread(int cpu);

#ifdef __cplusplus
}
#endif

#ifdef LIKWID_PERFMON
#define LIKWID_MARKER_INIT likwid_markerInit()
#define LIKWID_MARKER_THREADINIT likwid_markerThreadInit()
#define LIKWID_MARKER_SWITCH likwid_markerNextGroup()
#define LIKWID_MARKER_CLOSE likwid_markerClose()
#define LIKWID_MARKER_REGISTER(text) likwid_markerRegisterRegion(text)
#define LIKWID_MARKER_START(text) likwid_markerStartRegion(text)
#define LIKWID_MARKER_STOP(text) likwid_markerStopRegion(text)
#define LIKWID_MARKER_RESET(text) likwid_markerResetRegion(text)
#define LIKWID_MARKER_WRITE_FILE(text) likwid_markerWriteFile(text)
#define LIKWID_MARKER_GET(tag, count, events, seconds, calls) \
    likwid_markerGetRegion(tag, count, events, seconds, calls)
#else
#define LIKWID_MARKER_INIT
#define LIKWID_MARKER_THREADINIT
#define LIKWID_MARKER_SWITCH
#define LIKWID_MARKER_CLOSE
#define LIKWID_MARKER_REGISTER(text)
#define LIKWID_MARKER_START(text)
#define LIKWID_MARKER_STOP(text)
#define LIKWID_MARKER_RESET(text)
#define LIKWID_MARKER_WRITE_FILE(text)
#define LIKWID_MARKER_GET(...)
#endif

#ifdef LIKWID_NVMON
#define LIKWID_IF_NVMON_(call) call
#else
#define LIKWID_IF_NVMON_(call)
#endif
#ifdef LIKWID_ROCMON
#define LIKWID_IF_ROCMON_(call) call
#else
#define LIKWID_IF_ROCMON_(call)
#endif

#define LIKWID_NVMARKER_INIT LIKWID_IF_NVMON_(likwid_gpuMarkerInit())
#define LIKWID_NVMARKER_THREADINIT
#define LIKWID_NVMARKER_SWITCH LIKWID_IF_NVMON_(likwid_gpuMarkerNextGroup())
#define LIKWID_NVMARKER_CLOSE LIKWID_IF_NVMON_(likwid_gpuMarkerClose())
#define LIKWID_NVMARKER_REGISTER(text) LIKWID_IF_NVMON_(likwid_gpuMarkerRegisterRegion(text))
#define LIKWID_NVMARKER_START(text) LIKWID_IF_NVMON_(likwid_gpuMarkerStartRegion(text))
#define LIKWID_NVMARKER_STOP(text) LIKWID_IF_NVMON_(likwid_gpuMarkerStopRegion(text))
#define LIKWID_NVMARKER_RESET(text) LIKWID_IF_NVMON_(likwid_gpuMarkerResetRegion(text))
#define LIKWID_NVMARKER_WRITE_FILE(text) LIKWID_IF_NVMON_(likwid_gpuMarkerWriteFile(text))
#define LIKWID_NVMARKER_GET(...) LIKWID_IF_NVMON_(likwid_gpuMarkerGetRegion(__VA_ARGS__))

#define NVMON_MARKER_INIT LIKWID_IF_NVMON_(nvmon_markerInit())
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_SWITCH LIKWID_IF_NVMON_(nvmon_markerNextGroup())
#define NVMON_MARKER_CLOSE LIKWID_IF_NVMON_(nvmon_markerClose())
#define NVMON_MARKER_REGISTER(text) LIKWID_IF_NVMON_(nvmon_markerRegisterRegion(text))
#define NVMON_MARKER_START(text) LIKWID_IF_NVMON_(nvmon_markerStartRegion(text))
#define NVMON_MARKER_STOP(text) LIKWID_IF_NVMON_(nvmon_markerStopRegion(text))
#define NVMON_MARKER_RESET(text) LIKWID_IF_NVMON_(nvmon_markerResetRegion(text))
#define NVMON_MARKER_WRITE_FILE(text) LIKWID_IF_NVMON_(nvmon_markerWriteFile(text))
#define NVMON_MARKER_GET(...) LIKWID_IF_NVMON_(nvmon_markerGetRegion(__VA_ARGS__))

#define ROCMON_MARKER_INIT LIKWID_IF_ROCMON_(rocmon_markerInit())
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_SWITCH LIKWID_IF_ROCMON_(rocmon_markerNextGroup())
#define ROCMON_MARKER_CLOSE LIKWID_IF_ROCMON_(rocmon_markerClose())
#define ROCMON_MARKER_REGISTER(text) LIKWID_IF_ROCMON_(rocmon_markerRegisterRegion(text))
#define ROCMON_MARKER_START(text) LIKWID_IF_ROCMON_(rocmon_markerStartRegion(text))
#define ROCMON_MARKER_STOP(text) LIKWID_IF_ROCMON_(rocmon_markerStopRegion(text))
#define ROCMON_MARKER_RESET(text) LIKWID_IF_ROCMON_(rocmon_markerResetRegion(text))
#define ROCMON_MARKER_WRITE_FILE(text) LIKWID_IF_ROCMON_(rocmon_markerWriteFile(text))
#define ROCMON_MARKER_GET(...) LIKWID_IF_ROCMON_(rocmon_markerGetRegion(__VA_ARGS__))

#endif
