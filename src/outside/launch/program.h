/* Checking a program before it is started. */
#pragma once

#include "base/error.h"

/* The file that execvp would run, or NULL. The caller frees. */
char *program_find(const char *name);

/* Whether the program exists and the loader would preload a library into it. */
bool program_check(const char *name, struct error *error);
