/* Fortran's strings, for the stand-ins. Pure. */
#pragma once

#include <string.h>

#include "base/macros.h"
#include "eaves.h"

/* Declares `copy`, on the stack, without the trailing blanks. A name that is too long stays so, and
 * is refused. */
#define WITH_NULL(copy, text, length)                         \
    int copy##_length = CLAMP(length, 0, EAVES_MAX_NAME + 1); \
    while (copy##_length && (text)[copy##_length - 1] == ' ') \
        copy##_length--;                                      \
    char copy[copy##_length + 1];                             \
    *(char *)mempcpy(copy, text, (size_t)copy##_length) = '\0'
