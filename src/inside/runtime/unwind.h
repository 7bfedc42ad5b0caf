/* Walks a stack from inside a signal handler. libunwind and libgcc cannot: they take the loader's
 * lock or trust what they read. Lock-free and async-signal-safe; it never faults on a bad stack.
 * May change errno. */
#pragma once

#include "runtime/arch/arch.h"
#include "runtime/cfi.h"
#include "segment/layout.h"

struct code_info {
    struct code code;
    struct frame_rule rule;
    enum module_role role;
};

#define MOST_UNWOUND_FRAMES 2048

struct cursor {
    uintptr_t pc; /* in a caller: inside the call instruction */
    uintptr_t sp, fp, anchor;
    const ucontext_t *context;  /* only for the interrupted frame */
    struct address_range stack; /* other addresses are checked with a system call for each page */
    uintptr_t checked_page;
    bool has_guessed; /* and so has checked the rest of the way; see runtime/guess.h */
};

enum step { STEP_CALLER, STEP_ROOT, STEP_LOST };

/* What is at an address; cached. */
struct code_info unwind_look_up(uintptr_t pc);

struct cursor cursor_at_signal(const ucontext_t *context, struct address_range stack);
struct cursor cursor_at_caller(struct caller caller, struct address_range stack);

/* By DWARF number; 0 if it is not known in this frame. */
uintptr_t cursor_register(const struct cursor *cursor, unsigned number);

/* Moves to the caller, by the rule for the cursor's pc. */
enum step cursor_step(struct cursor *cursor, const struct frame_rule *rule);
