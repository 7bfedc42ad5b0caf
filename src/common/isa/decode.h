/* Zydis, for the other files of this folder. Pure and async-signal-safe. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>

#include "isa/operands.h"

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool isa_decode(const uint8_t *bytes, size_t size, struct decoded *decoded);

/* The number of the general register of which this is a part, or NO_REGISTER. */
uint8_t isa_general_register(ZydisRegister part);

/* The lanes of the vector that a mask would apply to. */
unsigned isa_lanes(const struct decoded *decoded);
struct mask isa_mask(const struct decoded *decoded);
enum repeat isa_repeat(const ZydisDecodedInstruction *instruction);

/* These name an address and move no data for the program. */
bool isa_only_hints(const ZydisDecodedInstruction *instruction);
