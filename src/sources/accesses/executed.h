/* What the exact counts say of the functions that windows came to: every instruction that ran,
 * whether or not it was traced. Not thread-safe. */
#pragma once

#include "isa/dataflow.h"
#include "merge/fold.h"

struct executed_instruction {
    struct code code;
    struct dataflow flow;
    uint32_t step; /* its struct segment_step; 0 if it was never traced */
    int loop;      /* the innermost of its function's, or -1 */
    bool is_branch;
    bool uses_data; /* other than the constants in its file */
    int64_t count, taken;
    uint64_t label;  /* the thread and the regions in which it ran */
    bool has_labels; /* it ran in others too */
};

struct executed_function {
    LIST(struct executed_instruction) instructions;
    const struct function_loops *loops; /* NULL if its file cannot be read */
    const struct binary *binary;        /* likewise */
    bool is_library;                    /* or part of the compiler's runtime */
    struct code unseen_store; /* or call, that was never traced; no module if there is none */
};

struct executed {
    LIST(struct executed_function) functions;
    struct map function_ids, instruction_ids;
    struct map trips, entries; /* by the part of a loop */
};

struct executed executed_find(struct fold *fold);
void executed_free(struct executed *executed);

/* NULL if it did not run, or its function was never traced. */
const struct executed_function *executed_function(const struct executed *executed,
                                                  const struct code *code);
const struct executed_instruction *executed_at(const struct executed *executed,
                                               const struct code *code);

static inline bool takes_both_ways(const struct executed_instruction *instruction)
{
    return instruction->is_branch && instruction->taken > 0 &&
           instruction->taken < instruction->count;
}

/* Memory other than a fixed place in the stack frame. */
static inline bool operand_is_data(const struct memory_operand *operand)
{
    return !operand->is_implied && (operand->base != RSP || operand->index != NO_REGISTER);
}
