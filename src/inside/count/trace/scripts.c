#include "count/trace/scripts.h"

#include <malloc.h>
#include <stdlib.h>

#include "base/pages.h"
#include "count/guest.h"

#define MOST_SCRIPT_STEPS (1U << 22)

struct script *scripts;
static struct script_step *steps;
static struct script_access *accesses;
static uint32_t step_count, access_count;

/* Their lists of free blocks would tie every trip that allocates to the one before. */
static const void *const allocators[] = {malloc,         free,          calloc,  realloc,
                                         posix_memalign, aligned_alloc, memalign};

bool scripts_start(void)
{
    return (scripts = pages_new(MOST_BLOCKS * sizeof *scripts)) &&
           (steps = pages_new(MOST_SCRIPT_STEPS * sizeof *steps)) &&
           (accesses = pages_new(MOST_ACCESSES * sizeof *accesses));
}

bool scripts_have_room(void)
{
    return step_count + MOST_STEPS < MOST_SCRIPT_STEPS &&
           access_count + 2 * MOST_STEPS < MOST_ACCESSES;
}

static void add_access(struct script *script, struct memory_operand operand, uint16_t offset,
                       uintptr_t next_instruction)
{
    bool is_plain = !operand.is_relative && !operand.uses_fs && !operand.index_bytes &&
                    !operand.is_repeated && !operand.is_streaming;
    if (operand.is_relative)
        operand.displacement += (int64_t)next_instruction;
    accesses[access_count] = (struct script_access){operand,
                                                    access_count,
                                                    offset,
                                                    script->words,
                                                    operand.reads + operand.writes,
                                                    .is_plain = is_plain};
    access_count++;
    script->access_count++;
    script->words += !operand.is_relative + operand.is_repeated;
    if (operand.index_bytes)
        script->words += MAX(operand.lanes * operand.index_bytes / 8, 2);
}

static void add_step(struct script *script, const struct basic_block *block, uint16_t offset,
                     uint8_t length, const struct dataflow *flow, uint64_t *just_written)
{
    struct nest_place place =
        nest_find(graph.routines[block->routine].area, block->address + offset);
    struct script_step *step = &steps[step_count++];
    bool may_change_loop = !script->step_count++ || place.is_head || place.loop != step[-1].loop;
    if (may_change_loop)
        *just_written = 0;
    if (place.is_head)
        script->headed = place.loop;
    *step = (struct script_step){
        .reads = flow->reads,
        .writes = flow->writes,
        .early_reads = flow->reads & ~*just_written,
        .loop = place.loop,
        .offset = offset,
        .length = length,
        .effect = flow->effect,
        .access_count = flow->operand_count,
        .may_change_loop = may_change_loop,
        .is_exit = place.is_exit,
    };
    /* A popped value comes from wherever the pushed one did. */
    *just_written =
        flow->effect == EFFECT_POP ? *just_written & ~flow->writes : *just_written | flow->writes;
}

static void add_instructions(struct script *script, const struct basic_block *block,
                             const struct draft *draft)
{
    uint64_t just_written = 0;
    for (const struct step *step = draft->first; step <= draft->last; step++) {
        uint16_t offset = (uint16_t)(step->offset - draft->first->offset);
        uint8_t length = step->shape.length;
        struct dataflow flow = isa_dataflow(step->bytes, length);
        for (unsigned i = 0; i < flow.operand_count; i++)
            add_access(script, flow.operands[i], offset, block->address + offset + length);
        if (host->tracing == TRACING_WINDOWS)
            add_step(script, block, offset, length, &flow, &just_written);
        script->traits |= (flow.uses_x87 ? TRAIT(UNFOLLOWED) : 0) |
                          (step->shape.flow == FLOW_SYSTEM_CALL ? TRAIT(SYSTEM_CALL) : 0);
    }
}

/* As in a table of procedure links. */
static bool is_stub(const struct draft *draft)
{
    return draft->last - draft->first < 2 && draft->last->shape.flow == FLOW_INDIRECT_JUMP;
}

void script_make(struct piece *piece, uint32_t block)
{
    struct script *script = &scripts[block];
    *script = (struct script){steps + step_count, accesses + access_count,
                              .traits = piece->area->code.role == MODULE_OPENMP ? TRAIT(OPENMP) : 0,
                              .is_muted = !area_is_program(piece->area),
                              .is_maths = piece->area->code.is_maths};
    for (size_t i = 0; i < LENGTH(allocators); i++)
        script->is_allocator |= (uintptr_t)allocators[i] == graph.blocks[block].address;
    if (!script->is_muted)
        add_instructions(script, &graph.blocks[block], piece_draft(piece, block));
    /* The stack's guard lies above the thread's pointer, and its variables below. */
    for (unsigned i = 0;
         piece->area->code.role == MODULE_PROGRAM && !script->is_maths && i < script->access_count;
         i++)
        if (script->accesses[i].operand.uses_fs && script->accesses[i].operand.displacement <= 0)
            script->traits |= TRAIT(THREAD_LOCAL);
    if (!is_stub(piece_draft(piece, block)) && !script->is_maths)
        script->traits |= TRAIT(OWN_CALL);
    script->words += 2;
}
