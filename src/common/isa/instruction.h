/* The shape and the work of an instruction, remembered, for code outside the profiled program. For
 * one thread. Bytes that are no instruction are a trap of one byte, which does nothing. */
#pragma once

#include "isa/shape.h"
#include "isa/work.h"

struct shape shape_of(const uint8_t *bytes, size_t size);
/* Valid until the next call. */
const struct instruction_work *work_of(const uint8_t *bytes, size_t size);
