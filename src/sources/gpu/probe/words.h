/* Passing on a call whose arguments are all integers or pointers, without knowing their types.
 * Words beyond the function's own are read from its caller's frame, and ignored. */
#pragma once

#include "runtime/guest.h"

#define MOST_CALL_WORDS 14
#define WORD_PARAMETERS                                                                     \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n
#define WORD_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef word word_function(WORD_PARAMETERS);

static inline word call_with_words(word_function *function, const word *w)
{
    return function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                    w[13]);
}
