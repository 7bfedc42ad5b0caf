/* LIKWID's markers, served by eaves. The macros do nothing unless LIKWID_PERFMON is defined. Each
 * function is for the calling thread, and safe from any; those that return an int return 0, or a
 * negative error number. Init, NextGroup, WriteFile and Close are for serial code. */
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

#if defined(LIKWID_NVMON) || defined(LIKWID_ROCMON)
#warning "eaves does not measure GPUs, so their markers do nothing"
#endif
#define LIKWID_NVMARKER_INIT
#define LIKWID_NVMARKER_THREADINIT
#define LIKWID_NVMARKER_SWITCH
#define LIKWID_NVMARKER_CLOSE
#define LIKWID_NVMARKER_REGISTER(text)
#define LIKWID_NVMARKER_START(text)
#define LIKWID_NVMARKER_STOP(text)
#define LIKWID_NVMARKER_RESET(text)
#define LIKWID_NVMARKER_WRITE_FILE(text)
#define LIKWID_NVMARKER_GET(...)
#define NVMON_MARKER_INIT
#define NVMON_MARKER_THREADINIT
#define NVMON_MARKER_SWITCH
#define NVMON_MARKER_CLOSE
#define NVMON_MARKER_REGISTER(text)
#define NVMON_MARKER_START(text)
#define NVMON_MARKER_STOP(text)
#define NVMON_MARKER_RESET(text)
#define NVMON_MARKER_WRITE_FILE(text)
#define NVMON_MARKER_GET(...)
#define ROCMON_MARKER_INIT
#define ROCMON_MARKER_THREADINIT
#define ROCMON_MARKER_SWITCH
#define ROCMON_MARKER_CLOSE
#define ROCMON_MARKER_REGISTER(text)
#define ROCMON_MARKER_START(text)
#define ROCMON_MARKER_STOP(text)
#define ROCMON_MARKER_RESET(text)
#define ROCMON_MARKER_WRITE_FILE(text)
#define ROCMON_MARKER_GET(...)

#endif
