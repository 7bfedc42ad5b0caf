/* The value that a library gets for a variable that is not set, as it looks for a tool; or NULL.
 * From the thread that starts the library. They may change errno. */
#pragma once

#include "sources/annotations/probe/libraries.h"

const char *itt_answer_collector(const struct library *library);
const char *kokkos_answer_tools(const struct library *library);
const char *kokkos_answer_old_tool(const struct library *library);
const char *petsc_answer_tau(const struct library *library);

/* PETSc reads its options, and has logged nothing yet. */
void petsc_notice_start(const struct library *library);
