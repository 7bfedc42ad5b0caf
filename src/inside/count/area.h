/* One range of the program's code: see count/areas.h. */
#pragma once

#include "runtime/code_cache.h"

struct area {
    struct loaded_code code;
    struct arena *arena;
    struct area *twin;     /* the same code, traced; NULL until it is needed */
    struct area *original; /* of a twin */
    uint32_t number, first_routine;
    bool is_file, is_traced;
    bool needs_care;  /* calls and returns must keep the flags */
    bool may_be_file; /* the loader runs some of a library's code before it announces it */
};

/* eaves's own code runs in the cache too, but nobody reads its counts. */
static inline bool area_is_ours(const struct area *area)
{
    return area->code.role == MODULE_EAVES;
}

/* Whether its work is the program's, and so belongs in totals and traces. */
static inline bool area_is_program(const struct area *area)
{
    return !area_is_ours(area) && area->code.role != MODULE_OPENMP;
}

/* For an index. An area that is dropped takes its keys with it. */
static inline uint64_t area_key(const struct area *area, uintptr_t address)
{
    return (uint64_t)area->number << 32 | (address - area->code.range.low);
}
