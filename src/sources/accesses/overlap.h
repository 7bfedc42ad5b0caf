/* Whether two operands that move evenly through a nest of loops use the same bytes. Pure. */
#pragma once

#include "sources/accesses/records.h"
#include "sources/accesses/tables.h"

/* Both ends belong to it. */
struct span {
    int64_t first, last;
};

enum meeting { MEET_NEVER, MEET_MAYBE, MEET };

/* In those trips of the outermost loop: the later operand in a later trip than the earlier one.
 * Where their strides differ, any two trips count. `length` is that of a visit, which is shorter
 * than the span if it is not known where it begins. */
enum meeting reaches_meet(const struct reach *earlier, const struct reach *later, struct span trips,
                          int64_t length);

/* Of the meetings, in the second loop of both. */
enum direction reaches_direction(const struct reach *earlier, const struct reach *later,
                                 int64_t length);

/* Its lowest and highest bytes in those trips. */
struct span reach_bounds(const struct reach *reach, struct span trips);
