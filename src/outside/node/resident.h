/* Reads the resident size of a running process from outside it, now and then. */
#pragma once

#include "store/node_file.h"

/* Adds a point if one is due. Returns the time until the next is. */
int64_t resident_follow(struct memory_curve *curve, const struct segment_header *header);

/* The latest, in bytes. */
static inline int64_t resident_now(const struct memory_curve *curve)
{
    return curve->count ? (int64_t)curve->points[curve->count - 1].resident << 10 : 0;
}

/* Of its program and libraries, in kibibytes. Not positive if that is unknown. */
int64_t resident_code_size(const struct segment_header *header);

/* In another namespace, its pid would be that of some other process here. */
bool resident_shares_pids(const struct segment_header *header);
