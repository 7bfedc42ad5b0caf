/* The process's communicators, channels and requests. Call these with the traffic's lock, from any
 * thread, outside signal handlers. They keep errno, and ask MPI only what it knows locally. Without
 * room, a transfer is left with an unknown peer, and a loss is counted. */
#pragma once

#include "sources/mpi/probe/arguments.h"
#include "sources/mpi/records.h"

/* Once MPI has started. Without a world, as in a program with only sessions, no peer is known. */
void ledger_start(bool has_world);

/* NULL for one whose making was not seen. Any value will do. */
struct segment_communicator *communicator_named(word handle, bool is_window);
/* Of a new and valid handle, which may be MPI_COMM_NULL. `origin` is the collective that made it,
 * or NULL if its members have none in common. */
void communicator_add(word handle, const struct log_operation *origin);
/* For one that has its parent's members, and must not be asked yet. The parent may be NULL. */
void communicator_add_like(word handle, bool is_window, const struct segment_communicator *parent,
                           const struct log_operation *origin);

/* These two fill a transfer, but give it no number. The communicator may be NULL. */
void transfer_describe_message(struct segment_transfer *transfer, enum traffic_kind kind,
                               struct segment_communicator *on, int peer, int tag);
void transfer_describe_collective(struct segment_transfer *transfer, enum traffic_kind kind,
                                  struct segment_communicator *on, int root);

/* Gives it the next number, or takes the last one back. With a wildcard that has to wait. */
void transfer_post(struct segment_transfer *transfer);
void transfer_withdraw(const struct segment_transfer *transfer);
/* The number that posting it would give. */
void transfer_peek(struct segment_transfer *transfer);
/* Fills in a wildcard; with a negative source, as unknown. */
void transfer_resolve(struct segment_transfer *transfer, int source, int tag);
/* Adds a send to the matrix, or with -1 takes it out. */
void transfer_count_sent(const struct segment_transfer *transfer, int sign);

/* A handle may stand for several requests: MPIs give one to all sends that finish at once. */
struct segment_transfer *request_new(void); /* to be described and entered; NULL without room */
void request_enter(struct segment_transfer *request, word handle);
/* Once MPI has freed a handle, another thread may get it at once. So only the requests that there
 * were when the call began are looked at. Their number needs no lock. */
uint64_t requests_so_far(void);
struct segment_transfer *request_find(word handle, uint64_t so_far);
/* Its record stays as it is until the next one is made. */
void request_remove(struct segment_transfer *found);
