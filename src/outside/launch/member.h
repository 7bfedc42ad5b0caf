/* One task's part in its node's folder, from joining it to waiting for the result. For a process
 * with one thread. */
#pragma once

#include "merge/publish.h"
#include "store/task.h"

struct member {
    struct run run;
    struct node node;
    struct task task;
    int task_file;
    const struct finisher *finisher; /* or NULL */
};

/* Saves the task there, and starts the collector. A failure leaves its cause in errno. */
bool member_join(struct member *member);

/* Takes up the task of a step that another process has joined, given the run and the task's rank.
 */
bool member_rejoin(struct member *member);

bool member_save(const struct member *member);
void member_release(const struct member *member);
void member_await_collector(const struct member *member);

/* After the release. Only a node's last task waits: the launcher must learn of a failed rank at
 * once. */
void member_conclude(struct member *member, struct publication *publication);
