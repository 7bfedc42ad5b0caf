/* What the runtime tells its clients, the stand-ins for other tools' libraries. */
#pragma once

#include "segment/times.h"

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
