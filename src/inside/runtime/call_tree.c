#include "runtime/call_tree.h"

#include "runtime/search.h"
#include "segment/totals.h"

static struct segment_frame *add_frame(struct call_tree *tree, uint32_t owner, struct code code,
                                       uint32_t parent)
{
    struct segment_frame *frame = segment_reserve(&process.segment, tree->share, &tree->frames,
                                                  BLOCK_FRAMES, sizeof *frame, owner);
    if (frame) {
        *frame = (struct segment_frame){.code = code, .parent = parent};
        block_commit(tree->frames);
        tree->size++;
    }
    return frame;
}

static struct segment_frame *child_of(struct call_tree *tree, uint32_t owner,
                                      struct segment_frame *parent, const struct code *code)
{
    uint64_t hash = code_hash(code, 0);
    uint32_t *link = &parent->children;
    while (*link) {
        struct segment_frame *child = segment_at(&process.segment, *link);
        if (code_equal(&child->code, code))
            return child;
        link = search_next(&child->links, &hash);
    }
    struct segment_frame *child =
        tree->is_closed ? NULL
                        : add_frame(tree, owner, *code, segment_offset(&process.segment, parent));
    if (child)
        *link = segment_offset(&process.segment, child);
    return child;
}

static struct segment_tally *tally_of(struct call_tree *tree, uint32_t owner,
                                      struct segment_frame *frame, struct segment_tally key)
{
    for (uint32_t offset = frame->tallies; offset;) {
        struct segment_tally *tally = segment_at(&process.segment, offset);
        if (tally->state == key.state && tally->cause == key.cause &&
            tally->is_timed == key.is_timed && tally->site == key.site &&
            tally->sets.process == key.sets.process && tally->sets.thread == key.sets.thread)
            return tally;
        offset = tally->next;
    }
    struct segment_tally *tally = segment_reserve(&process.segment, tree->share, &tree->tallies,
                                                  BLOCK_TALLIES, sizeof *tally, owner);
    if (tally) {
        *tally = key;
        tally->frame = segment_offset(&process.segment, frame);
        tally->next = frame->tallies;
        frame->tallies = segment_offset(&process.segment, tally);
        block_commit(tree->tallies);
    }
    return tally;
}

struct segment_frame *call_tree_frame(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path)
{
    uint32_t thread = segment_offset(&process.segment, owner);
    if (!tree->roots[path->root])
        tree->roots[path->root] = add_frame(tree, thread, (struct code){.address = path->root}, 0);
    struct segment_frame *frame = tree->roots[path->root];
    for (unsigned level = path->depth; frame && level--;)
        frame = child_of(tree, thread, frame, &path->frames[level].code);
    return frame;
}

struct segment_tally *call_tree_tally(struct call_tree *tree, const struct segment_thread *owner,
                                      const struct call_path *path)
{
    struct segment_frame *frame = call_tree_frame(tree, owner, path);
    struct segment_tally key = {
        .state = path->state,
        .cause = path->cause,
        .is_timed = path->is_timed,
        .site = state_is_mpi(path->state) || state_is_gpu(path->state) ? owner->site : 0,
        .sets = {LOAD(process.region_set), owner->region_set}};
    return frame ? tally_of(tree, segment_offset(&process.segment, owner), frame, key) : NULL;
}
