/* Adds records to the segment, in large blocks. One writer for each open block. Async-signal-safe.
 */
#pragma once

#include "count/areas.h"
#include "count/graph.h"
#include "count/guest.h"
#include "sources/accesses/records.h"

#define RECORDS_SIZE (32 * BLOCK_SIZE)

/* Zeroed and already counted; NULL if the segment is full. */
static inline void *records_add(struct block **open, enum block_kind kind, size_t size)
{
    if (!*open || (*open)->count == (RECORDS_SIZE - sizeof **open) / size)
        *open = host->allocate(host->segment, kind == BLOCK_COUNTS ? SHARE_work : SHARE_accesses,
                               kind, RECORDS_SIZE);
    if (!*open)
        return NULL;
    block_commit(*open);
    return (char *)(*open + 1) + ((*open)->count - 1) * size;
}

static inline uint32_t records_offset(const void *record)
{
    return record ? segment_offset(host->segment, record) : 0;
}

static inline struct code records_code(const struct routine *routine, uintptr_t address)
{
    const struct loaded_code *code = &routine->area->code;
    return (struct code){address - code->bias, code->module, (uint32_t)(address - routine->start)};
}
