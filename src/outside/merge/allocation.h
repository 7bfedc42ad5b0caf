/* What a run's job was given, and how much of that was the run's alone. Not thread-safe. */
#pragma once

#include "result/result.h"
#include "store/node_file.h"
#include "store/task.h"

/* Starts zeroed, and then sees each node's summary and the first task. */
struct allocation_survey {
    struct allocation job;
    bool is_shared;
    uint32_t cpus_per_core, available_cpus;
};

void allocation_see_node(struct allocation_survey *survey, const struct node_summary *summary);
void allocation_see_task(struct allocation_survey *survey, const struct task *first,
                         const struct node_summary *its_node);

void allocation_store(struct allocation_survey *survey, struct result_run *run);
