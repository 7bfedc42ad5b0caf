/* Functions, inlining and lines from DWARF. Each compilation unit is indexed when an address first
 * falls in it. Borrows the Dwarf; text lives until debug_info_close. Not thread-safe. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "binary/source_stack.h"

struct debug_info *debug_info_open(Dwarf *dwarf);
void debug_info_close(struct debug_info *info);

/* As binary_look_up. A frame of assembler source has a line and no function. */
void debug_info_look_up(struct debug_info *info, uint64_t address, bool is_entry,
                        struct source_stack *stack);
struct compilation debug_info_compilation(struct debug_info *info, uint64_t address);
