/* The work of one x86-64 instruction. For one thread. */
#pragma once

#include <stddef.h>

#include "metrics/work.h"

/* An execution does `fixed`, and `per_unit` for each active lane of its mask or each repetition. */
struct instruction_work {
    struct work fixed, per_unit;
    unsigned lanes; /* of its mask; 0 without one */
};

/* Nothing, for bytes that are no instruction. */
struct instruction_work isa_work(const uint8_t *bytes, size_t size);
