#include "store/task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "store/command_line.h"

void task_describe_command(struct task *task, char *const *command)
{
    char *line = command_line_describe(command);
    if (snprintf(task->command, sizeof task->command, "%s", line) >= (int)sizeof task->command)
        memcpy(task->command + sizeof task->command - sizeof "...", "...", sizeof "...");
    free(line);
}
