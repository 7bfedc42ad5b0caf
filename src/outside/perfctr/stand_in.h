/* What LIKWID's stand-in asks `eaves` for: see formats/likwid_helper.h. Not thread-safe. */
#pragma once

#include <stddef.h>

/* Prints the answer to the first word, and returns an exit status. */
int stand_in_answer(char *const *words, size_t count);
