/* Keeps the machine code of the hottest loops, so that a result needs no binary. */
#include <stdlib.h>

#include "base/text.h"
#include "isa/decode.h"
#include "merge/fold.h"
#include "merge/review.h"
#include "model/schema.h"
#include "passes/listing/listing.h"
#include "result/known_code.h"

#define MOST_LOOPS 16
#define LEAST_SHARE 0.01
#define MOST_INSTRUCTIONS 1000 /* of one loop */

/* clang-format off */
#define ROW struct result_instruction
STORED_TABLE(instructions, SCOPE_RUN, FIELDS(
    REFERENCE(part, loop_parts, KEY), FIELD(address, KEY), FIELD(text, SAME),
    REFERENCE(file, files, SAME, OPTIONAL), FIELD(line, SAME, OPTIONAL), FIELD(cpu, SUM)));
#undef ROW
/* clang-format on */

struct sampled_address {
    struct location location;
    int64_t part, cpu;
};

void fold_addresses(struct fold *fold, void *own)
{
    struct sampled_code *sampled = own;
    sampled->catalogue = fold->catalogue;
    for (size_t i = 0; !fold->wants_only_times && i < fold_count(fold, BLOCK_TALLIES); i++) {
        const struct segment_tally *tally = fold_record(fold, BLOCK_TALLIES, i);
        int64_t context =
            state_is_useful(tally->state) ? fold_frame_context(fold, tally->frame) : NONE;
        int64_t part = context == NONE ? NONE : fold->result->contexts.items[context].part;
        if (part == NONE)
            continue;
        const struct segment_frame *frame =
            segment_reader_get(fold->reader, BLOCK_FRAMES, tally->frame);
        struct sampled_address *address =
            LIST_AT(sampled->addresses, &sampled->places, KEY(part, (int64_t)frame->code.address),
                    {fold_location(fold, &frame->code), part, 0});
        address->cpu = count_add(address->cpu, tally->cpu, 1);
    }
}

/* In Intel's syntax. Returns its length, or 0. */
static size_t write_instruction(const struct binary *binary, uint64_t address, char *text,
                                size_t room)
{
    size_t size = 0;
    const uint8_t *bytes = binary_bytes(binary, address, &size);
    struct decoded decoded;
    ZydisFormatter formatter;
    if (!size || !isa_decode(bytes, size, &decoded))
        return 0;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
               &formatter, &decoded.instruction, decoded.operands,
               decoded.instruction.operand_count_visible, text, room, address, NULL))
               ? decoded.instruction.length
               : 0;
}

/* What was inlined from a library goes by the line that calls it. */
static void add_instruction(struct sampled_code *sampled, int64_t part, struct location location,
                            const char *text)
{
    struct result *result = sampled->catalogue->result;
    int64_t leaf = catalogue_frame(sampled->catalogue, NONE, location);
    const struct result_context *context = &result->contexts.items[blamed_context(result, leaf)];
    int64_t place = map_get(&sampled->places, KEY(part, (int64_t)location.address));
    *LIST_ADD(result->instructions) = (struct result_instruction){
        text_valid(text), part,          (int64_t)location.address,
        context->file,    context->line, place == NONE ? 0 : sampled->addresses.items[place].cpu};
}

/* Its own instructions, without those of inner loops. */
static void copy_loop(struct sampled_code *sampled, const struct sampled_address *inside)
{
    struct location location = inside->location;
    const struct function_loops *function = catalogue_loops(sampled->catalogue, location);
    const struct binary *binary = catalogue_binary(sampled->catalogue, location.module);
    uint64_t until;
    int loop = function ? loop_at(function, location.address, &until) : -1;
    size_t left = MOST_INSTRUCTIONS;
    for (size_t i = 0; loop >= 0 && i < function->spans.count; i++) {
        char text[256];
        location.address = function->spans.items[i].start;
        if (loop_at(function, location.address, &until) != loop)
            continue;
        until = MIN(until, binary_function(binary, location.address, location.function_start).end);
        for (size_t length;
             left && location.address < until &&
             (length = write_instruction(binary, location.address, text, sizeof text));
             location.address += length, left--)
            add_instruction(sampled, inside->part, location, text);
    }
}

static int compare_hotter(const void *left, const void *right)
{
    return COMPARE(((const struct sampled_address *)right)->cpu,
                   ((const struct sampled_address *)left)->cpu);
}

void copy_hot_loops(const struct review *review, void *own)
{
    struct sampled_code *sampled = own;
    LIST(struct sampled_address) loops = {0};
    struct map known = {0};
    double all = 0;
    LIST_EACH (thread, review->result->threads)
        all += (double)thread->cpu;
    LIST_EACH (address, sampled->addresses) {
        struct sampled_address *loop =
            LIST_AT(loops, &known, KEY(address->part), {address->location, address->part, 0});
        loop->cpu = count_add(loop->cpu, address->cpu, 1);
    }
    LIST_SORT(loops, compare_hotter);
    for (size_t i = 0; review->may_copy_source && i < MIN(loops.count, MOST_LOOPS); i++)
        if ((double)loops.items[i].cpu >= LEAST_SHARE * all)
            copy_loop(sampled, &loops.items[i]);
    free(loops.items);
    free(sampled->addresses.items);
    map_free(&sampled->places);
    map_free(&known);
}
