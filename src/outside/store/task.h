/* What an `eaves run` knows about the command that it supervises. It keeps this in a file in the
 * node's folder, locked while the command runs, and the collector folds it like a segment. A task
 * of a site's step has no supervisor, and is adopted by the collector: see node/adopted.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LONGEST_TAGS 1999
#define NO_SOURCE_VARIABLE "EAVES_NO_SOURCE"
#define TASK_MAGIC UINT64_C(0x336b737465766165)

/* What the batch system has told a task. Texts are empty, and numbers 0, where it has not. */
struct allocation {
    char user[64], job_id[128], account[128];
    char job_variable[16]; /* which holds that id */
    int32_t cpus, nodes;   /* of the job; a CPU may be a core or a hardware thread */
    int32_t cpus_here, step_nodes;
    uint32_t has_gpus, reserved;
};

struct task {
    uint64_t magic;
    int32_t rank, size;     /* among the launcher's tasks; 0 of 1 outside a launcher */
    int32_t least_size;     /* less than that, if the launcher has not told it */
    int32_t status;         /* as from waitpid */
    int64_t started, ended; /* nanoseconds since 1970; `ended` is 0 if it was not seen */
    int64_t user_cpu;       /* of the command and all that it waited for */
    char command[4000];
    char tags[LONGEST_TAGS + 1]; /* a line of KEY=VALUE for each */
    uint64_t omits_source;
    struct allocation allocation;
    int64_t pid, birth;    /* only of an adopted task, whose status is not known */
    uint64_t is_abandoned; /* no epilog came for it */
};

void task_describe_command(struct task *task, char *const *command);
