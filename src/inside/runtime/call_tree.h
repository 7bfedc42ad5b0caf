/* A thread's calling-context tree in the segment. Each is either for that thread's signal handler
 * alone, or never for it. */
#pragma once

#include "runtime/call_path.h"

struct call_tree {
    enum share share;               /* set by its owner */
    struct block *frames, *tallies; /* being filled */
    struct segment_frame *roots[ROOT_KIND_COUNT];
};

/* The frame or the tally for a path, added if need be; NULL if the segment is full. */
struct segment_frame *call_tree_frame(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path);
struct segment_tally *call_tree_tally(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path);
