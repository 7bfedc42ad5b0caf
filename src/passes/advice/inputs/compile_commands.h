/* A build's compile_commands.json. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct compile_command {
    char *folder, *file; /* the latter as it stands there */
    text_list words;
};
typedef LIST(struct compile_command) command_list;

/* `path` is the file, or the folder that has it. Free the list either way. */
bool compile_commands_read(const char *path, command_list *commands, struct error *error);
void compile_commands_free(command_list *commands);
