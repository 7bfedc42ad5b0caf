#include "sources/accesses/executed.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/text.h"
#include "binary/binary.h"
#include "isa/instruction.h"
#include "result/known_code.h"
#include "segment/counts.h"
#include "sources/accesses/records.h"

static struct map_key function_key(const struct code *code)
{
    return KEY(code->module, (int64_t)(code->address - code->into_function));
}

static struct map_key instruction_key(const struct code *code)
{
    return KEY(code->module, (int64_t)code->address);
}

const struct executed_function *executed_function(const struct executed *executed,
                                                  const struct code *code)
{
    int64_t id = map_get(&executed->function_ids, function_key(code));
    return id == NONE ? NULL : &executed->functions.items[id];
}

const struct executed_instruction *executed_at(const struct executed *executed,
                                               const struct code *code)
{
    const struct executed_function *function = executed_function(executed, code);
    int64_t id = map_get(&executed->instruction_ids, instruction_key(code));
    return function && (size_t)id < function->instructions.count ? &function->instructions.items[id]
                                                                 : NULL;
}

static void add_function(struct fold *fold, struct executed *executed, const struct code *code)
{
    if (executed_function(executed, code))
        return;
    struct location location = fold_location(fold, code);
    int64_t function = catalogue_function(fold->catalogue, location);
    *map_at(&executed->function_ids, function_key(code)) = (int64_t)executed->functions.count;
    *LIST_ADD(executed->functions) = (struct executed_function){
        .loops = catalogue_loops(fold->catalogue, location),
        .binary = catalogue_binary(fold->catalogue, location.module),
        .is_library = is_system_library(fold->result, function) ||
                      text_starts_with(fold->result->functions.items[function].name, "__")};
}

static bool uses_data(const struct binary *binary, const struct dataflow *flow, uint64_t end)
{
    for (const struct memory_operand *operand = flow->operands;
         operand < flow->operands + flow->operand_count; operand++)
        if (operand_is_data(operand) &&
            !(operand->is_relative && binary &&
              binary_is_constant(binary, end + (uint64_t)operand->displacement)))
            return true;
    return false;
}

static void add_block(struct executed *executed, struct executed_function *function,
                      const struct segment_count *record, const uint8_t *bytes)
{
    uint64_t label = hash_combine(hash_combine(record->thread, record->sets.process),
                                  record->sets.thread),
             until;
    struct code code = record->code;
    for (size_t at = 0; at < record->length;) {
        struct shape shape = shape_of(bytes + at, record->length - at);
        if (!executed_at(executed, &code)) {
            struct dataflow flow = isa_dataflow(bytes + at, shape.length);
            *map_at(&executed->instruction_ids, instruction_key(&code)) =
                (int64_t)function->instructions.count;
            *LIST_ADD(function->instructions) = (struct executed_instruction){
                code,
                flow,
                .uses_data = uses_data(function->binary, &flow, code.address + shape.length),
                .loop = function->loops ? loop_at(function->loops, code.address, &until) : -1,
                .is_branch = flow_is_conditional(shape.flow),
                .label = label};
        }
        struct executed_instruction *own = (void *)executed_at(executed, &code);
        own->count = count_add(own->count, record->count, 1);
        own->taken = count_add(own->taken, own->is_branch ? record->taken : 0, 1);
        own->has_labels |= own->label != label;
        at += shape.length;
        code.address += shape.length;
        code.into_function += shape.length;
    }
}

static void find_unseen_store(struct executed_function *function)
{
    LIST_EACH (each, function->instructions) {
        bool has_effect = each->flow.effect == EFFECT_CALL;
        for (unsigned i = 0; i < each->flow.operand_count; i++)
            has_effect |= each->flow.operands[i].writes && operand_is_data(&each->flow.operands[i]);
        if (has_effect && !each->step && each->count > 0)
            function->unseen_store = each->code;
    }
}

static void add_trips(const struct fold *fold, struct executed *executed)
{
    const struct result *result = fold->result;
    for (size_t i = fold->first_work; i < result->work.count; i++) {
        const struct result_work *row = &result->work.items[i];
        struct map_key key = KEY(result->contexts.items[row->context].part);
        int64_t *trips = map_at(&executed->trips, key), *entries = map_at(&executed->entries, key);
        *trips = count_add(MAX(*trips, 0), row->trips, 1);
        *entries = count_add(MAX(*entries, 0), row->entries, 1);
    }
}

struct executed executed_find(struct fold *fold)
{
    struct executed executed = {0};
    const struct segment_reader *reader = fold->reader;
    for (size_t i = 0; i < fold_count(fold, BLOCK_STEPS); i++)
        add_function(fold, &executed,
                     &((const struct segment_step *)fold_record(fold, BLOCK_STEPS, i))->code);
    for (size_t i = 0; executed.functions.count && i < fold_count(fold, BLOCK_COUNTS); i++) {
        const struct segment_count *record = fold_record(fold, BLOCK_COUNTS, i);
        struct executed_function *function = (void *)executed_function(&executed, &record->code);
        if (function && record->count && !record->is_amount &&
            (size_t)record->bytes + record->length <= reader->size)
            add_block(&executed, function, record, reader->image + record->bytes);
    }
    LIST_EACH (record, reader->records[BLOCK_STEPS]) {
        const struct segment_step *step = fold_at(fold, *record);
        struct executed_instruction *instruction = (void *)executed_at(&executed, &step->code);
        if (instruction)
            instruction->step = record->offset;
    }
    LIST_EACH (function, executed.functions)
        find_unseen_store(function);
    add_trips(fold, &executed);
    return executed;
}

void executed_free(struct executed *executed)
{
    LIST_EACH (function, executed->functions)
        free(function->instructions.items);
    free(executed->functions.items);
    map_free(&executed->function_ids);
    map_free(&executed->instruction_ids);
    map_free(&executed->trips);
    map_free(&executed->entries);
}
