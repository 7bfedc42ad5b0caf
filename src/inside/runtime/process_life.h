/* The runtime's life in one process: start, fork and end. */
#pragma once

#include "runtime/process.h"

/* Starts measuring, once. Wrappers call it because other libraries' constructors run first. */
void process_start(void);

/* For a stand-in: see compat/services.h. */
bool process_start_alone(const char *rescue_path);

/* Records the ending, or with ENDING_NONE takes back an exec that failed. Async-signal-safe. */
void process_end(enum ending ending, int exit_code);

/* Opens and closes region Global, from the thread that calls MPI_Init and MPI_Finalize. */
void process_begin_global(int rank, int world_size);
void process_end_global(void);
