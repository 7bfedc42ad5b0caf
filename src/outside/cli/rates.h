/* What `eaves roofline` and `eaves advise` share: a result with work, times and roofs. */
#pragma once

#include "cli/run_options.h"
#include "result/result.h"

enum { RATES_INPUT = RUN_OPTION_COUNT, RATES_TWO_RUNS, RATES_OPTION_COUNT };

/* clang-format off */
#define RATES_OPTIONS                                                                              \
    RUN_OPTIONS,                                                                                   \
    [RATES_INPUT] = {"input", 0, "FILE", "Give this file to the command as its standard input"},   \
    [RATES_TWO_RUNS] = {"two-runs", 0, NULL, "Run the command twice, first natively for its times"}
/* clang-format on */

struct rates_request {
    const struct arguments *arguments;
    const char *analysed_rank;                                                /* or NULL */
    void (*finish)(const struct arguments *arguments, struct result *result); /* or NULL */
};

/* Exits as the program did, once it has been started. */
int rates_run(const struct rates_request *request);
