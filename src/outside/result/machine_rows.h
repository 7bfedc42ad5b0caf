/* The rows that describe the machine: its roofs, and the events that it was asked for. The rules
 * of result/result.h hold. */
#pragma once

#include "metrics/traces.h"
#include <stdint.h>

/* The values of enumerations are stored. Only ever add to their ends. */

enum roof {
    ROOF_DP_FMA,
    ROOF_DP_VECTOR,
    ROOF_DP_SCALAR_FMA,
    ROOF_DP_SCALAR,
    ROOF_SP_FMA,
    ROOF_SP_VECTOR,
    ROOF_SP_SCALAR_FMA,
    ROOF_SP_SCALAR,
    ROOF_INT_VECTOR,
    ROOF_INT,
    ROOF_L1,
    ROOF_L2,
    ROOF_L3,
    ROOF_DRAM,
    ROOF_COUNT
};

enum event_source { EVENT_UNAVAILABLE, EVENT_MEASURED, EVENT_COUNTED, EVENT_SOURCE_COUNT };

struct result_machine {
    char *cpu_model, *host, *instruction_set;
    int64_t measured; /* since 1970 */
    int64_t packages, numa_nodes, cores, cpus;
    int64_t cache_bytes[CACHE_LEVELS]; /* of one cache */
    int64_t fork_time;                 /* to start all cores on a task and wait for them */
};

struct result_roof {
    int64_t roof, threads, per_second;
};

struct result_group {
    char *name, *summary;
    int64_t clock_hz, sockets, numa_nodes; /* for its formulas */
};

struct result_event {
    char *name, *counter; /* the latter as its formulas call it: PMC0 */
    char *reason;         /* why it is unavailable */
    char *measure;        /* if it is counted: see metrics/measures.h */
    int64_t group, source;
    int64_t is_for_socket;
};
