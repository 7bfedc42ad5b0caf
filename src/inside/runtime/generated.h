/* Code that a compiler inside the program has made. LLVM's, as in Numba and Julia, keep an ELF
 * object for each piece in the list that debuggers read. The first frame in a piece copies its
 * object into the segment, for its names and lines. Lock-free and async-signal-safe, but for the
 * first function. May change errno. */
#pragma once

#include "runtime/cfi.h"
#include "runtime/dynamic.h"

/* As a probe's see_object. */
void generated_see_object(const struct loaded_object *object);

/* For an address in no loaded object. Returns the start of its function, or 0. */
uintptr_t generated_find_rule(uintptr_t pc, struct frame_rule *rule);

/* In the child of a fork. */
void generated_forget(void);
