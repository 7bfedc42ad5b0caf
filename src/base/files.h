/* Files, for code outside the profiled program. Failures leave their cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "base/memory.h"

typedef LIST(char *) text_list;

/* The sorted names in a folder that start with `prefix`; none if it cannot be read. */
text_list folder_names(const char *folder, const char *prefix);
void text_list_free(text_list *list);

/* Both return text that the list then owns. */
const char *text_list_copy(text_list *list, const char *text_or_null);
const char *text_list_format(text_list *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* Creates the folders that lead to a file, as far as it can. */
void folder_create_for(const char *path);

/* Removes a folder and all that is in it, following no link. */
void folder_remove(const char *folder);

/* $TMPDIR or /tmp. */
const char *temporary_folder(void);

/* Copies to a new file, and waits until that is on disk. Leaves nothing behind if it fails. */
bool file_copy(const char *from, const char *to);
