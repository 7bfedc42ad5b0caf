/* A site's run of one step of a Slurm job. Nothing supervises its tasks, so that no fault of eaves
 * can end one: a prolog starts the collector and gives each its environment, and an epilog waits
 * for the result. For a process with one thread. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

struct step_request {
    const char *site_folder;
    int64_t sample_period;
    bool may_slow;
    const char *preload; /* the task's own LD_PRELOAD, or NULL */
};

/* Prints the variables as Slurm wants them. If it fails it prints none, and the task runs alone. */
bool step_begin(const struct step_request *request, FILE *exports, struct error *error);

void step_end(const struct step_request *request);
