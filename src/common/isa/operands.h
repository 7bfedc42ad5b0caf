/* The parts of an x86-64 instruction that both its decoding and its shape name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As instructions encode them. */
enum general_register { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, NO_REGISTER = 16 };

struct mask {
    uint8_t lanes; /* 0 if there is no mask */
    uint8_t reg;
    uint8_t lane_bytes; /* of a mask in a vector register; 0 for AVX-512's mask registers */
    bool is_wide;       /* that register has 256 bits */
};

enum repeat { REPEAT_NONE, REPEAT_ALL, REPEAT_WHILE };
