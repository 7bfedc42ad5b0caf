/* Translated code as it is written, with what each part of it stands for: see count/marks.h. */
#pragma once

#include <stdint.h>

/* Where the program is. */
enum place {
    PLACE_FIXED,    /* at `offset` in the block */
    PLACE_COPY,     /* as far beyond that as the thread is beyond the mark */
    PLACE_TARGET,   /* where the block's branch leads */
    PLACE_ON_STACK, /* returning, to the address on top of the stack */
    PLACE_IN_RAX
};

/* Where the count words think that it is. */
enum node { NODE_ELSEWHERE, NODE_IN, NODE_OUT };

/* It holds from its position in a lane up to the next mark. */
struct mark {
    uint32_t at, block;
    uint16_t offset;
    uint16_t place : 3, node : 2;
    uint16_t saves_register : 1, saved_register : 4; /* the program's value is in slots.saved */
    uint16_t saves_rax : 1;
    uint16_t pushed : 1;  /* a word of ours is on top of the stack */
    uint16_t in_loop : 1; /* the block's travel has yet to be added to its count word */
};

/* Code that is written front to back, with its marks. */
struct lane {
    uint8_t *start, *at, *end;
    struct mark *marks;
    uint32_t mark_count;
};
