/* `eaves run`, from checking the request to having a result. For a process with one thread. */
#pragma once

#include "merge/publish.h"

struct launch_request {
    char *const *command;
    const char *output;
    int64_t sample_period;
    int64_t end_hang; /* as in struct hang_watch */
    bool may_slow, with_mpi;
    bool is_alone;                   /* under a launcher, each task has a result of its own */
    const char *tags;                /* as in struct task, or NULL */
    const struct finisher *finisher; /* or NULL */
};

struct launch_outcome {
    int status;                     /* the command's, as from waitpid */
    struct publication publication; /* empty in all but one of a launcher's tasks */
};

/* Sets the run's output, if a result can have that name. */
bool launch_resolve_output(const char *name, struct run *run, struct error *error);

bool launch_check_installation(bool with_mpi, struct error *error);

/* False if the command was not started. Inside a run with the same output, it joins that run and
 * does not return. */
bool launch(const struct launch_request *request, struct launch_outcome *outcome,
            struct error *error);
