/* A thread's calling-context tree in the segment. Each is either for that thread's signal handler
 * alone, or never for it. */
#pragma once

#include "segment/layout.h"

#define CALL_PATH_DEPTH 160

/* See runtime/call_path.h. */
struct call_path {
    unsigned depth;
    enum root_kind root;
    enum thread_state state; /* useful time inside the OpenMP runtime reads as scheduling */
    enum cause cause;
    bool is_timed;         /* in a blocking call */
    bool has_script;       /* the walk over the thread's own stack met a script's frames */
    bool must_be_walked;   /* each time: it is in a signal handler, or an import */
    uint64_t native_hash;  /* of the addresses of that walk */
    struct script *script; /* these two are for the walk's own use */
    uint64_t import_ends;
    struct path_frame {
        struct code code;
        uint64_t function;
        enum module_role role;
    } frames[CALL_PATH_DEPTH]; /* innermost first */
};

struct call_tree {
    enum share share;               /* set by its owner */
    bool is_closed;                 /* likewise; it then gets no frames but roots */
    uint32_t size;                  /* in frames */
    struct block *frames, *tallies; /* being filled */
    struct segment_frame *roots[ROOT_KIND_COUNT];
};

/* The frame or the tally for a path, added if need be; NULL if there is no room. */
struct segment_frame *call_tree_frame(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path);
struct segment_tally *call_tree_tally(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path);
