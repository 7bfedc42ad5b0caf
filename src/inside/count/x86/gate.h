/* The way between the cache and the dispatcher, in gate.S.
 *
 * Translated code stores the number of a struct exit in its bank and jumps to gate_enter. That
 * saves the registers in the thread's struct guest, and calls `dispatch` on a stack of its own. The
 * thread then goes on with whatever the registers say, in the cache or natively. */
#pragma once

/* Offsets in struct bank, which GS points to. */
#define BANK_SAVED 0
#define BANK_SAVED_RAX 8
#define BANK_LOOP_START 16
#define BANK_EXIT 24
#define BANK_SCRATCH 32
#define BANK_GATE 40
#define BANK_GUEST 48
#define BANK_ROOM 56
#define BANK_TABLES 64
/* The buffer of traced code. A record that is never read may lie up to its size below it. */
#define TRACE_SIZE 65536
#define BANK_TRACE ((32 << 20) + TRACE_SIZE)

/* Offsets in struct guest, which starts with the registers in the order of a ucontext_t. */
#define GUEST_ON_SIGNAL_STACK 144
#define GUEST_ENTRY_MASK 152
#define GUEST_IS_HELD 160
#define GUEST_MASK 168
#define GUEST_IS_GONE 176

/* The first exits are these, and then one for each table of lookup.h. */
#define EXIT_NUMBER_CHECK_IN 0
#define EXIT_NUMBER_FIRST_MISS 1

#ifndef __ASSEMBLER__
#include <stdint.h>

#pragma GCC visibility push(hidden)
struct guest;

/* From gate_check_in to gate_leave the registers are being saved. From there to gate_end they are
 * complete, and are being loaded. */
extern const char gate_enter[], gate_leave[], gate_end[];
extern const char gate_jump_miss[], gate_call_miss[], gate_return_miss[];

/* Goes through the dispatcher, whether it is called natively or in the cache, and on from
 * gate_checked_in. */
void gate_check_in(uint64_t request);
extern const char gate_checked_in[];

/* A program may have turned on alignment checks, as Java does to identify the CPU. */
void gate_clear_flags(void);

/* Makes the system call that the child's registers describe. The child calls `dispatch_child`. */
long gate_clone(struct guest *child);
/* Ends the thread, and sets the flag once its stack is no longer needed. */
void gate_end_thread(uint32_t *is_free, long status) __attribute__((noreturn));

void dispatch(struct guest *guest);
void dispatch_child(struct guest *child);
#pragma GCC visibility pop
#endif
