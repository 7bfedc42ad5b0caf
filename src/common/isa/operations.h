/* How many operations each mnemonic does on a lane. For one thread: answers are remembered. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>

enum arithmetic {
    ARITHMETIC_UNLISTED, /* counts as none; a test holds that no floating-point mnemonic is */
    ARITHMETIC_NONE,
    ARITHMETIC_FLOAT, /* precision and packing are in the mnemonic's last two letters */
    ARITHMETIC_X87,
    ARITHMETIC_SINGLE_PAIR, /* 3DNow! */
    ARITHMETIC_INTEGER
};

struct operations {
    enum arithmetic arithmetic;
    unsigned per_lane;
    unsigned per_128_bits; /* for dot products and tiles, whose lanes differ */
    bool is_fused;
};

struct operations isa_operations(ZydisMnemonic mnemonic);
