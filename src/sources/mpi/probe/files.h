/* A call of MPI-IO is also a blocking call on its file. Call these in the state of MPI, from the
 * thread that makes the call. They keep errno. */
#pragma once

#include "runtime/thread.h"
#include "sources/mpi/probe/calls.h"

void mpi_file_begin(struct thread *thread, const struct mpi_entry *entry,
                    const struct saved_call *call, enum call_duty duty);
void mpi_file_end(struct thread *thread, const struct mpi_entry *entry,
                  const struct saved_call *call, enum call_duty duty, uint64_t bytes);
