/* What the runtime offers to the stand-ins for other tools' libraries. It is private to one build
 * of eaves. A process has one runtime, however many stand-ins it loads. */
#pragma once

#include <stdbool.h>

#include "segment/times.h"

struct eaves_region;

struct region_reading {
    struct process_times times; /* nanoseconds; no threads if no visit covered the process */
    uint64_t calls;
    uint64_t finished_elapsed; /* without a visit that is open */
};

/* Called outside signal handlers, with errno kept, and only in a process that is measured. */
enum client_event {
    CLIENT_MPI_STARTED,
    CLIENT_MPI_ENDING, /* before MPI_Finalize is passed on */
    CLIENT_OPENMP_STARTED,
    CLIENT_EXIT
};
typedef void client_listener(enum client_event event);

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

    /* A symbol of any loaded library, but never one of the runtime's wrappers. */
    void *(*find_symbol)(const char *name);
};

/* Weak, because a stand-in's front brings the runtime in where no linker sees it. */
const struct runtime_services *eaves_private_services(void) __attribute__((weak));
