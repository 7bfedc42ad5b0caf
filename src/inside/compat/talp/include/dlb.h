/* The part of DLB 3.7's general interface that TALP's users need. eaves lends no CPUs. */
#ifndef DLB_H
#define DLB_H

#include "dlb_errors.h"
#include "dlb_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The first two arguments are ignored. DLB_ARGS overrides `flags`, which may be null. */
int DLB_Init(int cpus, const_dlb_cpu_set_t mask, const char *flags);

/* Reports. Between MPI_Init and MPI_Finalize it is collective over the world. */
int DLB_Finalize(void);

/* An observer thread may read regions, but not start, stop or update them. */
int DLB_SetObserverRole(bool is_observer);

/* The value of a flag such as "--talp". `value` must have room for it. */
int DLB_GetVariable(const char *flag, char *value);

const char *DLB_Strerror(int code);
int DLB_GetVersion(int *major, int *minor, int *patch);

#ifdef __cplusplus
}
#endif

#endif
