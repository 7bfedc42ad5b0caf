/* What each role of a call does to the ledger, and which operations it leaves for the log. For
 * traffic.c, with its lock. */
#pragma once

#include "sources/mpi/probe/own.h"

/* Numbers what the call posts, so that a call which never returns is known too. */
void role_before(struct own *own, const struct mpi_call *call, struct arguments arguments);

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
