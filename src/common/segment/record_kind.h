/* What the reader must know of each RECORD in model/ids.def. Its source defines that in its
 * records.c, with DEFINE_RECORD. Checks are pure, but for the record that they may repair. */
#pragma once

#include "base/macros.h"
#include "segment/layout.h"

struct record_kind {
    size_t size;
    bool has_owner;      /* its block names a thread, and is left out if that is not whole */
    bool is_whole_block; /* one record, which begins with the struct block */
    bool (*check)(void *record, uint32_t offset); /* false leaves the record out; may be NULL */
};

#define RECORD(name) extern const struct record_kind record_kind_##name;
#include "model/ids.def"

#define DEFINE_RECORD(name, type, ...) \
    const struct record_kind record_kind_##name = {.size = sizeof(type), __VA_ARGS__}

/* Ten years. Bounding each time keeps every sum of them far from overflow. */
static inline bool is_duration(int64_t nanoseconds)
{
    return nanoseconds >= 0 && nanoseconds < INT64_C(1) << 58;
}

static inline bool are_durations(const int64_t *times, size_t count)
{
    while (count && is_duration(times[count - 1]))
        count--;
    return !count;
}
