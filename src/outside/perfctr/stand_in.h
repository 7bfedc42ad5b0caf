/* What LIKWID's stand-in asks `eaves` for: see formats/likwid_helper.h. Not thread-safe. */
#pragma once

/* Prints the answer, and returns an exit status. */
int stand_in_answer(const char *question);
