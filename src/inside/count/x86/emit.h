/* Writes single x86-64 instructions, and the marks that go with them. Registers are an enum
 * general_register, and a slot is an offset in the bank. Hold the lock. */
#pragma once

#include <string.h>

#include "base/macros.h"
#include "count/arena.h"
#include "count/system.h"

#define OPCODE_ADD_TO 0x01 /* memory += register */
#define OPCODE_SUBTRACT_FROM 0x29
#define OPCODE_SUBTRACT 0x2b /* register -= memory */
#define OPCODE_COMPARE 0x3b
#define OPCODE_STORE 0x89
#define OPCODE_LOAD 0x8b
#define OPCODE_CALL 0xe8
#define OPCODE_JUMP 0xe9
#define OPCODE_BRANCH 0x80 /* after 0x0f; the condition is added */
#define CONDITION_NOT_EQUAL 5

static inline void emit_bytes(struct lane *lane, const void *bytes, size_t size)
{
    memcpy(lane->at, bytes, size);
    lane->at += size;
}

#define EMIT(lane, ...) \
    emit_bytes(lane, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void emit_32(struct lane *lane, uint32_t value)
{
    emit_bytes(lane, &value, sizeof value);
}

static inline void emit_64(struct lane *lane, uint64_t value)
{
    emit_bytes(lane, &value, sizeof value);
}

/* The state from the next instruction on. */
static inline void emit_mark(struct lane *lane, struct mark mark)
{
    mark.at = (uint32_t)(lane->at - lane->start);
    bool replaces = lane->mark_count && lane->marks[lane->mark_count - 1].at == mark.at;
    lane->marks[lane->mark_count - replaces] = mark;
    STORE(lane->mark_count, lane->mark_count + !replaces);
}

/* An operation between a 64-bit register and a slot. */
static inline void emit_with_slot(struct lane *lane, uint8_t opcode, unsigned reg, uint32_t slot)
{
    EMIT(lane, 0x65, 0x48 | reg >> 3 << 2, opcode, (reg & 7) << 3 | 4, 0x25);
    emit_32(lane, slot);
}

static inline void emit_constant(struct lane *lane, unsigned reg, uint64_t value)
{
    EMIT(lane, 0x48 | reg >> 3, 0xb8 | (reg & 7));
    emit_64(lane, value);
}

/* A site is the displacement that ends an instruction. */
static inline void patch(uint8_t *site, const void *target)
{
    typedef int32_t __attribute__((aligned(1), may_alias)) displacement;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *(volatile displacement *)site = (int32_t)((const uint8_t *)target - (site + 4));
}

static inline uint8_t *patched_target(uint8_t *site)
{
    int32_t distance;
    memcpy(&distance, site, sizeof distance);
    return site + 4 + distance;
}

static inline bool is_patched(uint8_t *site)
{
    return patched_target(site) != site + 4;
}

/* Ends an instruction with the distance to `target`, which may be NULL for now. Returns the site.
 */
static inline uint8_t *emit_distance(struct lane *lane, const void *target)
{
    emit_32(lane, target ? (uint32_t)((const uint8_t *)target - (lane->at + 4)) : 0);
    return lane->at - 4;
}

static inline void emit_padding(struct lane *lane, size_t size)
{
    static const uint8_t nops[][10] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0},
        {0x0f, 0x1f, 0x40, 0},
        {0x0f, 0x1f, 0x44, 0, 0},
        {0x66, 0x0f, 0x1f, 0x44, 0, 0},
        {0x0f, 0x1f, 0x80, 0, 0, 0, 0},
        {0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
        {0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
        {0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
    };
    for (size_t part; (part = MIN(size, LENGTH(nops))); size -= part)
        emit_bytes(lane, nops[part - 1], part);
}

/* Skylake decodes a jump slowly, each time, if it touches the end of 32 bytes. */
static inline void emit_padding_for_jump(struct lane *lane, size_t size)
{
    size_t offset = (uintptr_t)lane->at % 32;
    if (system_minds_jumps && offset + size >= 32)
        emit_padding(lane, 32 - offset);
}

/* Another thread may run a site while it is patched, and must fetch all of it at once. */
static inline void emit_padding_for_site(struct lane *lane, size_t bytes_before_it)
{
    size_t offset = ((uintptr_t)lane->at + bytes_before_it) % 32;
    if (offset > 28)
        emit_padding(lane, 32 - offset);
}
