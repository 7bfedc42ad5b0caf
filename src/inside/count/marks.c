#include "count/marks.h"

#include "count/arena.h"
#include "count/bank.h"
#include "count/graph.h"

int context_index(unsigned general_register)
{
    static const uint8_t indexes[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                      REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                      REG_R12, REG_R13, REG_R14, REG_R15};
    return indexes[general_register];
}

const struct mark *mark_at(uintptr_t address)
{
    const struct lane *lane = arena_lane_of(address);
    if (!lane)
        return NULL;
    uint32_t low = 0, high = LOAD(lane->mark_count);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)lane->start + lane->marks[middle].at <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &lane->marks[low - 1] : NULL;
}

static uintptr_t program_address(const struct mark *mark, const greg_t *registers)
{
    const struct basic_block *block = &graph.blocks[mark->block];
    uintptr_t at = registers[REG_RIP];
    switch (mark->place) {
    case PLACE_COPY:
        return block->address + mark->offset + at - (uintptr_t)arena_lane_of(at)->start - mark->at;
    case PLACE_TARGET:
        return block_target(block);
    case PLACE_ON_STACK:
        return *(const uintptr_t *)registers[REG_RSP];
    case PLACE_IN_RAX:
        return registers[REG_RAX];
    default:
        return block->address + mark->offset;
    }
}

void mark_undo(const struct mark *mark, const struct slots *slots, greg_t *registers)
{
    registers[REG_RSP] += mark->pushed * (greg_t)sizeof(void *);
    registers[REG_RIP] = (greg_t)program_address(mark, registers);
    if (mark->place == PLACE_ON_STACK)
        registers[REG_RSP] += sizeof(void *);
    if (mark->saves_register)
        registers[context_index(mark->saved_register)] = (greg_t)slots->saved;
    if (mark->saves_rax)
        registers[REG_RAX] = (greg_t)slots->saved_rax;
}

void mark_redo(const struct mark *mark, struct slots *slots, const greg_t *before,
               greg_t *registers)
{
    int saved = context_index(mark->saved_register);
    if (mark->saves_register) {
        slots->saved = registers[saved];
        registers[saved] = before[saved];
    }
    if (mark->saves_rax) {
        slots->saved_rax = registers[REG_RAX];
        registers[REG_RAX] = before[REG_RAX];
    }
    registers[REG_RIP] = before[REG_RIP];
    registers[REG_RSP] = before[REG_RSP];
}
