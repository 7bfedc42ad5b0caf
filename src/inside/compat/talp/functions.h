/* TALP's functions. libdlb.so and libdlb_mpi.so only pass them on to libeaves-talp.so, so that a
 * program that links one and preloads the other has one state. */
#pragma once

#include <stdint.h>

#define TALP_FUNCTIONS(X)               \
    X(DLB_Init)                         \
    X(DLB_Finalize)                     \
    X(DLB_SetObserverRole)              \
    X(DLB_Strerror)                     \
    X(DLB_GetVersion)                   \
    X(DLB_GetVariable)                  \
    X(DLB_MonitoringRegionRegister)     \
    X(DLB_MonitoringRegionGetGlobal)    \
    X(DLB_MonitoringRegionGetImplicit)  \
    X(DLB_MonitoringRegionGetMPIRegion) \
    X(DLB_MonitoringRegionStart)        \
    X(DLB_MonitoringRegionStop)         \
    X(DLB_MonitoringRegionReset)        \
    X(DLB_MonitoringRegionReport)       \
    X(DLB_MonitoringRegionsUpdate)      \
    X(DLB_TALP_CollectPOPMetrics)       \
    X(DLB_TALP_CollectPOPNodeMetrics)   \
    X(DLB_TALP_CollectNodeMetrics)      \
    X(DLB_TALP_Attach)                  \
    X(DLB_TALP_Detach)                  \
    X(DLB_TALP_GetNumCPUs)              \
    X(DLB_TALP_GetPidList)              \
    X(DLB_TALP_GetTimes)                \
    X(DLB_TALP_GetNodeTimes)            \
    X(DLB_TALP_QueryPOPNodeMetrics)

#define TALP_NUMBER(name) NUMBER_OF_##name,
enum { TALP_FUNCTIONS(TALP_NUMBER) TALP_FUNCTION_COUNT };

extern void (*const eaves_talp_functions[TALP_FUNCTION_COUNT])(void)
    __attribute__((visibility("default")));

/* Set once libdlb_mpi.so is loaded: MPI then starts TALP, and its collective calls communicate. */
extern int eaves_talp_has_mpi __attribute__((visibility("default")));
