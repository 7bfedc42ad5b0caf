/* The tables through which translated code finds the target of an indirect branch.
 *
 * The low 16 bits of an address choose a chain of entries. Each entry checks for its own address,
 * and the last leads to the dispatcher; so one store publishes an entry, and readers need no lock.
 * A bank holds each table's address, and a thread whose bank names the empty tables misses at once.
 * Hold the lock to change a table. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum table { TABLE_JUMP, TABLE_CALL, TABLE_RETURN, TABLE_COUNT };

struct area;
struct bank;

/* Traced code has tables of its own. */
bool lookup_start(bool is_traced);

/* From any thread. The first returns whether it had to write. */
bool lookup_use_tables(uint64_t tables[TABLE_COUNT], bool is_traced);
void lookup_use_empty_tables(uint64_t tables[TABLE_COUNT]);
bool lookup_uses_empty_table(const struct bank *bank, enum table table);

/* Puts an entry of the area in its chain, unless it is there. */
void lookup_insert(const struct area *area, enum table table, uintptr_t address, uint8_t *entry);
/* Empties the address's chain. The other entries return to it as they miss. */
void lookup_remove(bool is_traced, enum table table, uintptr_t address);

/* Now and then empties the chains that have grown, so that entries which were used once do not stay
 * in front of busy ones. From a signal handler, without the lock. */
void lookup_thin_if_due(void);

/* Turns the program's registers into ones that go on in the cache. Needs no lock. */
void lookup_resume(struct bank *bank, greg_t *registers);
