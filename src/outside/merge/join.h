/* Puts one run's times, another's work and a machine's roofs in one result. Not thread-safe. */
#pragma once

#include "result/result.h"

/* Adds the counted run's work to the native one. If they are not of the same binaries, it fails and
 * changes nothing that is shown. */
bool join_counts(struct result *native, struct result *counted, struct error *error);

/* Replaces any roofs that the result has. */
void join_machine(struct result *result, const struct result *machine);

/* Adds the roofs that are kept for the CPU model that ran it, and says whether there were any. */
bool join_kept_machine(struct result *result);
void join_warnings(struct result *native, const struct result *counted);

/* Warns in `native`, and withholds its rates, if the two seem to have done different work. Before
 * join_counts changes it. */
void join_compare_work(struct result *native, const struct result *counted);
/* For that: marks the functions whose work may differ, by the runs' calls of MPI and OpenMP. If
 * they differ, `culprit` becomes a function that makes such calls, or NULL. */
enum difference join_compare_calls(struct result *native, const struct result *counted,
                                   const char **culprit);

/* After it: warns of functions that took time in one run and never ran in the other. */
void join_find_strangers(struct result *joined);

/* The processes that make the efficiencies: with MPI, the ranks. */
static inline bool process_is_member(const struct result_process *process)
{
    return process->job != NONE;
}
