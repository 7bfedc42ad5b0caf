/* The options that add compilers' remarks and devices to an analysed result. */
#pragma once

#include "cli/verb.h"
#include "result/result.h"

/* At a position in a verb's table, and the one after it. */
/* clang-format off */
#define ADVICE_OPTIONS(first)                                                                      \
    [first] = {"remarks", 0, "DIR", "Read the compiler's optimisation records under this folder"}, \
    [(first) + 1] = {"device", 0, "NAME", "Model a100, h100, mi250x, mi300a or a file; the first decides"}
/* clang-format on */

/* Anything wrong is a usage error. */
void advice_options_check(const struct arguments *arguments, int first);

/* Does nothing to a result that was not analysed. Devices that are named replace any it has. */
void advice_options_apply(const struct arguments *arguments, int first, struct result *result);
