/* How a run reaches its processes: its id, and the environment that carries it. Not thread-safe. */
#pragma once

#include "segment/launchers.h"
#include "segment/node.h"

/* This `eaves run` as one of a launcher's tasks; task 0 of 1 if it is outside any. */
struct launched_task environment_task(void);

/* How many tasks its job is sure to have. */
int environment_least_size(struct launched_task task);

/* The same for all tasks of one job with one output, and otherwise new. */
uint64_t environment_run_id(struct launched_task task, const char *output);

/* Sets this process's environment so that the programs that it starts are profiled. */
void environment_export(const struct run *run, bool with_mpi);

/* Unless the variable contains that text already. */
void environment_prepend(const char *name, const char *value, const char *separator);

/* In Open MPI's fork agent, on any node: restores what environment_export set. */
void environment_restore(void);
