/* What the traced copy of a block leaves in the buffer, and what each of its instructions does.
 *
 * A record is a word for each access (see `word`), then the stack pointer, then the block's number.
 * Hold the lock to make a script. Any thread may read one, but only the thread that has the window
 * open uses the fields that are marked as its own. Nothing is ever freed. */
#pragma once

#include "base/macros.h"
#include "count/piece.h"
#include "count/trace/nests.h"
#include "isa/dataflow.h"

struct script_access {
    struct memory_operand operand; /* a relative one's displacement is its address */
    uint32_t number;               /* among those of all scripts */
    uint16_t offset;               /* of its instruction in the block */
    uint16_t word; /* its address, if not relative; then rcx, or a vector of indexes */
    uint8_t count; /* of loads and stores */
    bool is_plain; /* the word is its one address */
    struct segment_access *record; /* the window's own */
    struct sweep *sweep;           /* likewise */
};

struct script_step {
    uint64_t reads, writes;
    uint64_t early_reads; /* of registers that the steps just before it have not written */
    struct traced_loop *loop;
    const struct traced_loop *last_loop; /* the window's own: the innermost when it last ran */
    uint32_t record;                     /* likewise */
    uint16_t offset;
    uint8_t length, effect, access_count;
    bool may_change_loop, is_exit;
};

struct script {
    struct script_step *steps; /* none unless dependences are wanted */
    struct script_access *accesses;
    struct traced_loop *headed; /* a loop whose head is in the block */
    uint16_t step_count, access_count, words;
    uint32_t traits;
    bool is_muted; /* our own code or an OpenMP runtime's, of which nothing is recorded */
    bool is_maths;
    bool is_allocator; /* the start of malloc or the like */
};

#define MOST_ACCESSES (1U << 22)

extern struct script *scripts __attribute__((visibility("hidden"))); /* by block */

bool scripts_start(void);
/* Whether those of the largest piece of code would still fit. */
bool scripts_have_room(void);
void script_make(struct piece *piece, uint32_t block);

/* One lane's address. `words` is the record. */
static inline uintptr_t script_address(const struct script_access *access, const uint64_t *words,
                                       unsigned lane, uintptr_t fs_base)
{
    typedef int32_t __attribute__((may_alias)) short_index;
    const struct memory_operand *operand = &access->operand;
    const uint64_t *own = words + access->word;
    uintptr_t address = operand->is_relative ? (uintptr_t)operand->displacement : own[0];
    if (UNLIKELY(operand->index_bytes))
        address += operand->scale * (operand->index_bytes == 4
                                         ? (uint64_t)((const short_index *)(own + 1))[lane]
                                         : own[1 + lane]);
    return address + (operand->uses_fs ? fs_base : 0);
}

/* A string instruction that faults has a count of any size. */
#define LONGEST_STRING ((uint64_t)1 << 32)

static inline uint64_t script_repetitions(const struct script_access *access, const uint64_t *words)
{
    return access->operand.is_repeated ? MIN(words[access->word + 1], LONGEST_STRING) : 1;
}
