/* From the addresses and frames of a segment to the result's contexts. */
#include "merge/fold.h"

struct location fold_location(struct fold *fold, const struct code *code)
{
    long index = segment_reader_index(fold->reader, BLOCK_MODULE, code->module);
    if (index < 0)
        return fold_fileless(fold, code);
    if (fold->module_ids[index] == NONE)
        fold->module_ids[index] =
            catalogue_module(fold->catalogue, fold_record(fold, BLOCK_MODULE, index));
    return (struct location){fold->module_ids[index], code->address,
                             code->address - code->into_function};
}

static int64_t incomplete_stack(struct fold *fold)
{
    return catalogue_label(fold->catalogue, NONE, FUNCTION_OTHER, INCOMPLETE_STACK_NAME);
}

int64_t fold_frame_context(const struct fold *fold, uint32_t offset)
{
    long index = segment_reader_index(fold->reader, BLOCK_FRAMES, offset);
    return index < 0 ? NONE : fold->frame_contexts[index];
}

static int64_t context_of_frame(struct fold *fold, const struct segment_frame *frame)
{
    if (!frame->parent)
        return frame->code.address == ROOT_WHOLE ? NONE : incomplete_stack(fold);
    const struct segment_frame *caller =
        segment_reader_get(fold->reader, BLOCK_FRAMES, frame->parent);
    struct location location = fold_location(fold, &frame->code);
    int64_t parent = fold_frame_context(fold, frame->parent);
    if (caller && caller->code.module != frame->code.module &&
        segment_reader_get(fold->reader, BLOCK_MODULE, caller->code.module))
        parent =
            catalogue_call(fold->catalogue, parent, fold_location(fold, &caller->code), location);
    return catalogue_frame(fold->catalogue, parent, location);
}

void fold_frames(struct fold *fold)
{
    fold->frame_contexts = NEW(int64_t, fold_count(fold, BLOCK_FRAMES));
    for (size_t i = 0; i < fold_count(fold, BLOCK_FRAMES); i++)
        fold->frame_contexts[i] = context_of_frame(fold, fold_record(fold, BLOCK_FRAMES, i));
}

int64_t fold_tally_context(struct fold *fold, const struct segment_tally *tally)
{
    int64_t context = NONE;
    EACH_SOURCE (source)
        if (context == NONE && source->call_context)
            context = source->call_context(fold, tally);
    if (context == NONE)
        context = fold_frame_context(fold, tally->frame);
    return context == NONE ? incomplete_stack(fold) : context;
}

struct result_work *fold_work(struct fold *fold, struct result_work key)
{
    return LIST_AT(fold->result->work, &fold->work_rows,
                   KEY(key.thread, key.context, key.region_set), key);
}
