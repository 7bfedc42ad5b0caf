/* Entry points for Fortran. Arguments come by reference, and a string's length after all others. */
#pragma once

#include "compat/fortran_text.h"
#include "compat/gptl/timers.h"

#define FORTRAN(name, call, ...)    \
    EXPORT int name##_(__VA_ARGS__) \
    {                               \
        return call;                \
    }

/* The parameters include `given`, which `call` gets as `text`. */
#define FORTRAN_WITH_TEXT(name, call, ...)      \
    EXPORT int name##_(__VA_ARGS__, int length) \
    {                                           \
        WITH_NULL(text, given, length);         \
        return call;                            \
    }

#define TEXT const char *given
