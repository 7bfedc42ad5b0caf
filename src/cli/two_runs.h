/* What `eaves roofline` and `eaves advise` share: a native run, a counted one, and their join. */
#pragma once

#include "cli/run_options.h"
#include "result/result.h"

enum { TWO_RUNS_INPUT = RUN_OPTION_COUNT, TWO_RUNS_OPTION_COUNT };

#define TWO_RUNS_OPTIONS                                 \
    RUN_OPTIONS, [TWO_RUNS_INPUT] = {"input", 0, "FILE", \
                                     "Give this file to both runs as their standard input"}

/* Both may be NULL. */
struct two_runs_hooks {
    /* The option that makes the second run count, which the caller frees. */
    char *(*counting_option)(const struct arguments *arguments, const struct result *native);
    void (*finish)(const struct arguments *arguments, struct result *joined);
};

/* Exits as the program did, once it has been started. */
int two_runs(const struct arguments *arguments, struct two_runs_hooks hooks);
