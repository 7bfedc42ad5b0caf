/* eaves's stand-in for GPTL 8. Link with -lgptl. Functions return 0, or -1 after a message.
 *
 * Each thread has its own timers, and its OpenMP number if that is free; -1 is the caller. Only
 * starting, stopping and querying may happen in several threads at once. Not for signal handlers.
 */
#ifndef GPTL_H
#define GPTL_H

/* GPTLcpu, GPTLabort_on_error and GPTLdepthlimit act. PAPI's counters are refused. */
typedef enum {
    GPTLsync_mpi = 0,
    GPTLwall = 1,
    GPTLcpu = 2,
    GPTLabort_on_error = 3,
    GPTLoverhead = 4,
    GPTLdepthlimit = 5,
    GPTLverbose = 6,
    GPTLnarrowprint = 7,
    GPTLpercent = 9,
    GPTLpersec = 10,
    GPTLmultiplex = 11,
    GPTLdopr_preamble = 12,
    GPTLdopr_threadsort = 13,
    GPTLdopr_multparent = 14,
    GPTLdopr_collision = 15,
    GPTLprint_method = 16,
    GPTL_IPC = 17,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26,
    GPTLdopr_memusage = 27,
    GPTLtablesize = 50,
    GPTLmaxthreads = 51,
    GPTLonlyprint_rank0 = 52,
    GPTLmem_growth = 53
} GPTLoption;

/* All give CLOCK_MONOTONIC. */
typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLplacebo = 7
} GPTLFuncoption;

typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3,
    GPTLfull_tree = 4
} GPTLMethod;

#ifdef __cplusplus
extern "C" {
#endif

int GPTLsetoption(int option, int value);
int GPTLsetutr(int clock);
int GPTLinitialize(void);
int GPTLfinalize(void);
int GPTLenable(void);
int GPTLdisable(void);
int GPTLreset(void);
int GPTLreset_timer(const char *name);

int GPTLstart(const char *name);
int GPTLstop(const char *name);
/* A timer is always found by its name. */
int GPTLinit_handle(const char *name, int *handle);
int GPTLstart_handle(const char *name, int *handle);
int GPTLstop_handle(const char *name, int *handle);
/* Adds a call that is over, so it is not in a region. */
int GPTLstartstop_val(const char *name, double seconds);

/* Times are in seconds, of the calls that have ended. */
int GPTLstamp(double *wall, double *user, double *system);
int GPTLquery(const char *name, int thread, int *count, int *is_on, double *wall, double *user,
              double *system, long long *counters, int most_counters);
int GPTLget_wallclock(const char *name, int thread, double *wall);
int GPTLget_wallclock_latest(const char *name, int thread, double *wall);
int GPTLget_count(const char *name, int thread, int *count);
int GPTLget_threadwork(const char *name, double *longest, double *imbalance);
int GPTLget_nregions(int thread, int *count);
int GPTLget_regionname(int thread, int region, char *name, int size);
int GPTLnum_errors(void);
int GPTLnum_warn(void); /* timers that were stopped before a later one */

/* The first writes timing.ID. */
int GPTLpr(int id);
int GPTLpr_file(const char *path);

int GPTLget_memusage(float *resident_megabytes);
int GPTLget_procsiz(float *megabytes, float *resident_megabytes);
int GPTLprint_memusage(const char *label);
int GPTLprint_rusage(const char *label);

/* These fail, as in a GPTL that was built without PAPI. */
int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
int GPTLevent_code_to_name(int code, char *name);
int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);

#ifdef __cplusplus
}
#endif
#endif
