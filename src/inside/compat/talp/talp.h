/* The state of TALP's stand-in, shared by its files. The runtime's region lock guards the monitors.
 * Starting and finishing are for one thread at a time, as MPI's own are. */
#pragma once

#include "compat/services.h"
#include "compat/talp/include/dlb.h"
#include "compat/talp/include/dlb_talp.h"
#include "compat/talp/options.h"
#include "formats/talp.h"
#include "runtime/guest.h"

/* Never freed: programs read `public` at any time. */
struct monitor {
    dlb_monitor_t public;
    struct eaves_region *region;
    struct monitor *next;          /* of all */
    struct monitor *older, *newer; /* of the open ones */
    bool is_selected, is_open;
    struct process_times times; /* as in `public` */
    struct monitor_gpus {
        struct gpu_uses now, at_reset;
    } * gpus; /* NULL until a device has worked */
    char name[DLB_MONITOR_NAME_MAX];
};

enum trigger {
    TRIGGER_NONE,
    TRIGGER_OPENMP,
    TRIGGER_FIRST_USE,
    TRIGGER_LOAD,
    TRIGGER_MPI,
    TRIGGER_INIT
};

struct talp {
    const struct runtime_services *runtime;
    struct talp_options options;
    bool is_under_eaves;
    enum trigger trigger; /* what started it */
    bool is_measuring;    /* Global has been opened, perhaps ahead of a trigger */
    bool has_reported;
    struct talp_process self;
    int job_size; /* stays set after MPI has ended */
    struct monitor *global, *monitors, *newest_open;
};

extern struct talp talp;
extern __thread bool talp_is_observer;

/* session.c */
bool talp_is_running(void);
bool talp_uses_mpi(void);
uint64_t talp_key(void);
/* DLB_ARGS as it is now, for the program may have set it. `flags` may be NULL. */
void talp_read_options(const char *flags);

/* monitors.c */
struct monitor *monitor_of(const dlb_monitor_t *handle);
bool monitors_start_global(void);
void monitors_stop_global(void);

/* The monitor's figures now. A visit that is open counts as finished, and goes on as a new one. */
struct talp_sample monitor_collect(struct monitor *monitor);

/* The same, but an open visit is left as it is. */
struct talp_sample monitor_peek(struct monitor *monitor);

/* collectives.c. Between these two, `world_size` is not 0. */
void world_join(void);
void world_leave(void);
int world_size(void);
void world_barrier(void);

/* Every process's samples, on rank 0. Returns the memory of their names, for the caller to free;
 * or NULL on all ranks if there are too many. Elsewhere the profile is left empty. */
void *world_gather(struct talp_profile *own_then_all);

/* One sample of each process, on every rank. Returns the memory of their GPUs, for the caller to
 * free. */
void *world_exchange(struct talp_sample own, struct talp_profile *profile);

/* The times of this node's ranks, for the caller to free; NULL if they have no communicator. */
dlb_node_times_t *world_exchange_on_node(dlb_node_times_t own, size_t *count);

/* metrics.c */
void node_metrics_of(const char *name, const dlb_node_times_t *times, size_t count,
                     dlb_node_metrics_t *metrics);

/* external.c: like DLB_TALP_QueryPOPNodeMetrics, but over the caller's own run. */
int query_own_node(const char *name, dlb_node_metrics_t *metrics);

/* output.c */
void talp_say(const char *format, ...) PRINTF_LIKE(1, 2);
void talp_warn(const char *format, ...) PRINTF_LIKE(1, 2);
void talp_report(void);
void talp_report_region(struct monitor *monitor);

/* Runs work that allocates. If memory runs out it returns DLB_ERR_NOMEM, and the program goes on.
 * Keeps errno. */
int talp_guarded(int (*work)(void *argument), void *argument);
