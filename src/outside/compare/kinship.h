/* Whether runs are of one program, so that they may stand in one history or scaling study. Not
 * thread-safe. */
#pragma once

#include "compare/digest.h"
#include "compare/survey.h"

/* Whether much of their time is in the same code. */
bool look_related(const struct digest *a, const struct digest *b);

/* They have one name, or are builds of the same code under two. A run that names no program is of
 * any. */
bool are_of_one_program(const struct digest *a, const struct digest *b);

/* Whether the survey found unrelated jobs, and not experiments that are each of one program. */
bool are_unrelated_jobs(const struct survey *survey);
