/* The names that a compiler inside a program has given its functions. They lie in files on that
 * node: perf's map, and its jitdump. Nothing in those is trusted. */
#pragma once

#include "segment/layout.h"

#include <stddef.h>

/* Appends them to a copy of the process's segment, which it may replace. Returns the new size. */
size_t generated_names_add(unsigned char **image, size_t size);
