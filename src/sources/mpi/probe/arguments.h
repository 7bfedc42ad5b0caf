/* The arguments of an MPI call, in any binding. Only while that call is on the stack. */
#pragma once

#include <stddef.h>

#include "sources/mpi/probe/calls.h"
#include "sources/mpi/probe/library.h"

/* Fortran passes everything by address, and its handles are integers. If those are wide, with 8
 * bytes, a single one is still read by its low half, which comes first. */
struct arguments {
    struct saved_call *frame;
    bool is_fortran, is_large, is_wide;
};

static ALWAYS_INLINE int integer_at(struct arguments arguments, unsigned number)
{
    word value = call_argument(arguments.frame, number);
    return arguments.is_fortran ? *(const int *)value : (int)value;
}

static ALWAYS_INLINE int integer_in_array(struct arguments arguments, unsigned number, int index)
{
    return ((const int *)call_argument(arguments.frame,
                                       number))[(ptrdiff_t)index * (1 + arguments.is_wide)];
}

static inline int64_t count_in_array(struct arguments arguments, unsigned number, int index)
{
    word array = call_argument(arguments.frame, number);
    return arguments.is_large || arguments.is_wide ? ((const int64_t *)array)[index]
                                                   : ((const int *)array)[index];
}

static ALWAYS_INLINE int64_t count_at(struct arguments arguments, unsigned number)
{
    if (arguments.is_fortran)
        return count_in_array(arguments, number, 0);
    word value = call_argument(arguments.frame, number);
    return arguments.is_large ? (int64_t)value : (int)value;
}

static inline word handle_in_array(struct arguments arguments, unsigned number, int index,
                                   fortran_converter *from_fortran)
{
    if (!mpi_library.handles_are_pointers)
        return (unsigned)integer_in_array(arguments, number, index);
    return arguments.is_fortran ? from_fortran(integer_in_array(arguments, number, index))
                                : ((const word *)call_argument(arguments.frame, number))[index];
}

static inline word handle_at(struct arguments arguments, unsigned number,
                             fortran_converter *from_fortran)
{
    return arguments.is_fortran ? handle_in_array(arguments, number, 0, from_fortran)
                                : call_argument(arguments.frame, number);
}

static ALWAYS_INLINE word comm_at(struct arguments arguments, unsigned number)
{
    word handle = handle_at(arguments, number, mpi_library.comm_from_fortran);
    return mpi_library.handles_are_pointers ? handle : (unsigned)handle;
}

/* Requests, messages and windows are known as the caller spells them, which needs no query. */
static ALWAYS_INLINE word spelling_in_array(struct arguments arguments, unsigned number, int index)
{
    word array = call_argument(arguments.frame, number);
    return !array ? 0
           : arguments.is_fortran || !mpi_library.handles_are_pointers
               ? (unsigned)integer_in_array(arguments, number, index)
               : ((const word *)array)[index];
}

static ALWAYS_INLINE word spelling_at(struct arguments arguments, unsigned number)
{
    return arguments.is_fortran || !mpi_library.handles_are_pointers
               ? (unsigned)integer_at(arguments, number)
               : call_argument(arguments.frame, number);
}

/* After the call; 0 for success. mpi_f08 makes the code optional. */
static ALWAYS_INLINE int error_of(const struct mpi_call *call, struct arguments arguments,
                                  word result)
{
    if (!arguments.is_fortran)
        return (int)result;
    const int *code = (const int *)call_argument(arguments.frame, call->arguments + 1U);
    return code ? *code : 0;
}
