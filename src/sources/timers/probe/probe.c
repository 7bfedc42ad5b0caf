#include "sources/timers/probe/timers.h"

const struct probe timers_probe = {
    .thread_size = sizeof(struct timers),
    .end_thread = timers_end_thread,
    .begin_mpi_call = timer_start_mpi,
    .end_mpi_call = timer_stop_mpi,
};
