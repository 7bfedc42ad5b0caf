/* Runs records through simulated caches, and keeps each access's traffic in the segment. A struct
 * belongs to one thread at a time. Needs no lock. */
#pragma once

#include "count/guest.h"
#include "count/store.h"
#include "count/trace/caches.h"
#include "count/trace/scripts.h"

struct simulation {
    struct caches caches;
    struct label label;
    uintptr_t fs_base;
    uint32_t label_number; /* 0: keep no records */
    uint32_t life;
    struct index labels, records;
    struct block *open;
    struct traffic unrecorded;
    struct {
        uint32_t label_number, record;
    } latest[MOST_ACCESSES];
};

/* False if this CPU's caches are not known. */
bool simulation_start(void);
/* NULL if there is no memory. It is never freed. */
struct simulation *simulation_new(bool has_gaps);

/* Before records of that bank, on its own thread. */
void simulation_prepare(struct simulation *simulation, const struct bank *bank);
void simulation_follow(struct simulation *simulation, uint32_t block, const uint64_t *words);
