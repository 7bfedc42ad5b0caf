/* Follows the calls that have a role: counts their messages and bytes, and logs them. Call these
 * from the thread that makes the call, in the state of MPI. They keep errno.
 *
 * Where several threads may call MPI at once, a lock guards the process's records. It is never held
 * across the program's call. */
#pragma once

#include "sources/mpi/probe/own.h"

/* Once MPI has started. */
void traffic_start(struct thread *thread, bool has_world);

/* False if the call is not followed; the other two are then not for it. It may ask for statuses of
 * its own, in the frame. */
bool traffic_begin(struct thread *thread, const struct mpi_call *call, struct arguments arguments);

/* Returns the tick at which the call has ended. */
uint64_t traffic_end(struct thread *thread, const struct mpi_call *call, struct arguments arguments,
                     struct segment_site *site, word result);

/* For a communicator that is freed within another call, as by the callback of an attribute. */
void traffic_free_nested(struct arguments arguments);

/* As MPI_Finalize begins. */
void traffic_finalize(struct thread *thread, const struct mpi_call *call);
