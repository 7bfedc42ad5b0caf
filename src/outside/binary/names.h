/* Symbols as their authors wrote them. Pure; the caller frees the results. */
#pragma once

#include <stdbool.h>

#define LAMBDA_NAME "lambda"

/* Of a function that Numba or Julia has compiled; else NULL. */
char *name_of_generated(const char *symbol);

/* Demangles C++ (without parameters or return type) and Fortran, and names the compiler's clones
 * and OpenMP bodies after their source function. `is_fortran` drops an external's underscore. */
char *name_from_symbol(const char *symbol, bool is_fortran);

/* GCC and Intel's compilers name an OpenMP body after its function. The second returns that
 * function's symbol, or NULL. */
bool name_is_outlined_with_parent(const char *symbol);
char *name_outlined_from(const char *symbol);

/* Clang's OpenMP bodies, whose names may not say where they came from. */
bool name_is_clang_outlined(const char *symbol);
