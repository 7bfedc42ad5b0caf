/* What the runtime offers to the stand-ins for other tools' libraries. It is private to one build
 * of eaves. A process has one runtime, however many stand-ins it loads. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/clients.h"
#include "sources/timers/probe/queries.h"

struct counted_thread;
struct eaves_region;
struct plan;
struct plan_event;

struct runtime_services {
    void (*listen)(client_listener *listener);

    /* Outside `eaves run`, starts to measure times, without samples. If the process is then killed
     * while it owes a report, its node's collector writes one to `rescue_path`. Returns whether the
     * process is measured, by whomever. */
    bool (*start)(const char *rescue_path);
    bool (*is_measured)(void);

    /* The process's own, in its segment. */
    struct client_notice *(*notice)(void);
    const char *(*node_folder)(void);

    /* As in runtime/regions/. A region that is not measured neither opens nor closes. */
    void (*lock)(void), (*unlock)(void);
    struct eaves_region *(*named)(const char *name, int *status);
    struct eaves_region *(*internal)(const char *name);
    void **(*client_data)(struct eaves_region *region);
    bool (*open)(struct eaves_region *region), (*close)(struct eaves_region *region);
    void (*reset)(struct eaves_region *region);
    struct region_reading (*read)(struct eaves_region *region);

    /* Has the GPU runtimes that start from now on find us. Not thread-safe. */
    void (*attach_gpus)(void);
    /* What the devices have finished in a region, whatever resets it had. */
    void (*read_gpus)(struct eaves_region *region, struct gpu_uses *uses);

    /* As in sources/counters/probe/. */
    void (*ask_for_events)(const char *const *words);
    bool (*measure_ipc)(void);
    const struct plan *(*plan)(void);
    unsigned (*active_group)(void);
    /* Since the run's plan began. False if that thread reads no events. */
    bool (*thread_total)(pid_t tid, const struct plan_event *event, double *total);

    /* As in runtime/counting_setup.h and runtime/code_cache.h. */
    uint32_t (*keep_measures)(uint32_t measures);
    void (*invite)(pid_t tid);
    const void *(*next_counted)(const void *previous, struct counted_thread *thread);

    /* As in sources/timers/probe/, for the calling thread. They do nothing if it is not measured,
     * or for a region that is NULL. */
    void (*begin_timers)(void), (*purge_timers)(void), (*enable_timers)(bool are_enabled);
    struct eaves_region *(*timer)(const char *name, const char *groups);
    void (*start_timer)(struct eaves_region *timer), (*stop_timer)(struct eaves_region *timer);
    void (*start_named_timer)(const char *name), (*stop_named_timer)(const char *name);
    void (*report_number)(const struct eaves_region *name, double number, bool by_path);
    void (*report_note)(const char *key, const char *value);
    void (*start_parameter)(struct eaves_region *name);
    size_t (*timer_metrics)(const char *names[MOST_TIMER_METRICS]);
    struct timer_reading (*read_timers)(timer_filter *wants, void *context);
    uint32_t (*running_timers)(uint32_t level, struct running_timer *timer);

    /* While this is owed, the collector writes TAU's files if the process is killed. */
    void (*owe_profile)(bool is_owed);
    /* Has `eaves` write them now, under names that start with the prefix. */
    void (*write_profile)(const char *prefix);

    /* A symbol of any loaded library, but never one of the runtime's wrappers. */
    void *(*find_symbol)(const char *name);
};

/* Weak, because a stand-in's front brings the runtime in where no linker sees it. */
const struct runtime_services *eaves_private_services(void) __attribute__((weak));
