/* The sequences that are put between the program's instructions. Each takes the mark that holds
 * before it and writes the marks of its own inside; the caller marks what follows. They leave the
 * flags alone unless they are told that none is live. Hold the lock. */
#pragma once

#include "count/piece.h"
#include "count/x86/emit.h"

/* Frees a register, and returns the new mark; or frees both rax and rcx. */
struct mark emit_save(struct lane *lane, unsigned reg, struct mark mark);
void emit_restore(struct lane *lane, unsigned reg);
void emit_save_both(struct lane *lane, struct mark mark);
void emit_restore_both(struct lane *lane);

/* Counts one pass of an edge. Once that is done the count words think that the program is at
 * `after`.
 */
void emit_count_word(struct lane *lane, uint32_t block, enum edge edge, uint8_t live_flags,
                     struct mark before, struct mark after);
/* Around a loop whose trips a register tells. The flags are dead at its end. */
void emit_loop_start(struct lane *lane, const struct basic_block *block);
void emit_loop_end(struct lane *lane, struct mark mark);
/* Adds the active lanes of an instruction, or rcx, to a count word; or takes rcx from it. Between
 * the two the flags are free, and for lanes so is rcx. */
void emit_amount_start(struct lane *lane, uint32_t count_word, const struct step *step,
                       uint8_t opcode, bool flags_are_live, struct mark mark);
void emit_amount_end(struct lane *lane, const struct step *step, bool flags_are_live);

/* Goes to `stale` unless the block's bytes are what they were. */
void emit_check(struct lane *lane, const struct basic_block *block, const uint8_t *stale,
                struct mark mark);
/* The mark with which emit_check arrives at `stale`, and what undoes it. */
void emit_stale_restore(struct lane *lane, struct mark mark);

/* A copy of an instruction that has an operand relative to rip. Returns whether it has the length
 * of the original. */
bool emit_relative_copy(struct lane *lane, const struct shape *shape, const uint8_t *bytes,
                        struct mark mark);

/* These save rax, and load it with the target of an indirect branch. They return the new mark. */
struct mark emit_target_operand(struct lane *lane, const struct shape *shape, const uint8_t *bytes,
                                struct mark mark);
struct mark emit_target_constant(struct lane *lane, uintptr_t target, struct mark mark);
/* Saves rcx, and points it at the table's slot for the address in rax. Returns the new mark. */
struct mark emit_slot(struct lane *lane, enum table table, struct mark mark);
void emit_jump_to_slot(struct lane *lane);
void emit_call_to_slot(struct lane *lane);
/* A plain return, which the CPU predicts. */
void emit_return(struct lane *lane, struct mark mark);
void emit_drop_word(struct lane *lane);
void emit_exit(struct lane *lane, uint32_t exit);

/* The program's state in a chain of that table. */
struct mark chain_mark(enum table table);
/* Checks for the address in `literal`, and restores the registers. A call's leaves a word to drop.
 */
void emit_table_entry(struct lane *lane, enum table table, const uintptr_t *literal);
uint8_t *entry_mismatch_site(enum table table, uint8_t *entry);
/* Returns the address of a stub that jumps through `next`. */
uint8_t *emit_chain_link(struct lane *lane, enum table table, const void *next);
