/* The tables through which translated code finds the target of an indirect branch.
 *
 * The low 16 bits of an address choose a chain of entries. Each entry checks for its own address,
 * and the last leads to the dispatcher; so one store publishes an entry, and readers need no lock.
 * A bank holds each table's address, and a thread whose bank names the empty tables misses at once.
 * Hold the lock to change a table. */
#pragma once

#include <ucontext.h>

#include "count/bank.h"

struct area;

/* Traced code has tables of its own. */
bool lookup_start(bool is_traced);

/* From any thread. The first returns whether it had to write. */
bool lookup_use_tables(uint64_t tables[TABLE_COUNT], bool is_traced);
void lookup_use_empty_tables(uint64_t tables[TABLE_COUNT]);
bool lookup_uses_empty_table(const struct bank *bank, enum table table);

/* Puts an entry of the area in its chain, unless it is there. */
void lookup_insert(const struct area *area, enum table table, uintptr_t address, uint8_t *entry);
/* No thread will enter the routine's blocks again, though some may still be in them. */
void lookup_retire(uint32_t routine);

/* Now and then empties the chains that have grown, so that entries which were used once do not stay
 * in front of busy ones. From a signal handler, without the lock. */
void lookup_thin_if_due(void);

/* Turns the program's registers into ones that go on in the cache. Needs no lock. */
void lookup_resume(struct bank *bank, greg_t *registers);
