/* A command as a result shows it. The caller frees what is returned. Not thread-safe. */
#pragma once

/* As a shell would need it typed, with "***" for each part that looks like a secret. */
char *command_line_describe(char *const *command);

/* Masks the secrets in one text, such as "token=abc". */
char *command_line_mask(const char *text);
