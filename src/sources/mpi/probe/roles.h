/* What each role of a call does to the ledger, and which operations it leaves for the log. For
 * traffic.c, with its lock. */
#pragma once

#include "sources/mpi/probe/own.h"

/* A call that may never return numbers what it posts at once. Others do all their work afterwards.
 */
static ALWAYS_INLINE bool role_starts_early(const struct mpi_call *call)
{
    bool has_transfers = call->role <= CALL_PEEK || call->role >= CALL_ALL;
    return call->role == CALL_FREE ||
           (has_transfers && !call->flag && (!call->request || call->message));
}
void role_before(struct own *own, const struct mpi_call *call, struct arguments arguments);

/* All that CALL_FREE does. */
void role_free(struct arguments arguments);

void role_after(struct own *own, const struct mpi_call *call, struct arguments arguments,
                struct segment_site *site);

/* In place of that, for a call that returned an error. */
void role_failed(struct own *own, const struct mpi_call *call, struct arguments arguments,
                 int error);

static ALWAYS_INLINE void site_add_message(struct segment_site *site, uint64_t bytes)
{
    site->bytes += bytes;
    site->sizes[size_class(bytes)]++;
}
