/* From the addresses and frames of a segment to the result's contexts. */
#include "merge/fold.h"

/* The collector has sorted them. */
static const struct segment_symbol *symbol_at(const struct fold *fold, uint64_t address)
{
    size_t low = 0, high = fold_count(fold, BLOCK_SYMBOLS);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (((const struct segment_symbol *)fold_record(fold, BLOCK_SYMBOLS, middle))->address <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct segment_symbol *symbol = low ? fold_record(fold, BLOCK_SYMBOLS, low - 1) : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

struct location fold_location(struct fold *fold, const struct code *code)
{
    long index = segment_reader_index(fold->reader, BLOCK_MODULE, code->module);
    const struct segment_symbol *symbol = code->module ? NULL : symbol_at(fold, code->address);
    if (symbol)
        return catalogue_generated(fold->catalogue, symbol->name, code->address - symbol->address);
    if (index >= 0 && fold->module_ids[index] == NONE)
        fold->module_ids[index] =
            catalogue_module(fold->catalogue, fold_record(fold, BLOCK_MODULE, index));
    return (struct location){index < 0 ? NONE : fold->module_ids[index], code->address,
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

void fold_frames(struct fold *fold)
{
    fold->frame_contexts = NEW(int64_t, fold_count(fold, BLOCK_FRAMES));
    for (size_t i = 0; i < fold_count(fold, BLOCK_FRAMES); i++) {
        const struct segment_frame *frame = fold_record(fold, BLOCK_FRAMES, i);
        if (frame->parent)
            fold->frame_contexts[i] =
                catalogue_frame(fold->catalogue, fold_frame_context(fold, frame->parent),
                                fold_location(fold, &frame->code));
        else
            fold->frame_contexts[i] =
                frame->code.address == ROOT_WHOLE ? NONE : incomplete_stack(fold);
    }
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
