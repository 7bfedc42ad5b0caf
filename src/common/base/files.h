/* Files, for code outside the profiled program. Failures leave their cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <sys/types.h>

#include "base/text.h"

/* The sorted names in a folder that start with `prefix`; none if it cannot be read. */
text_list folder_names(const char *folder, const char *prefix);

/* A user's small file, without its byte order mark; the caller frees. NULL with EFBIG if it has
 * more bytes than `most`, and with EILSEQ if it is no text. */
char *file_read_text(const char *path, size_t most);

/* The first line of one of the kernel's files, without its end. False, and empty, if there is none.
 */
bool file_first_line(const char *path, char *line, size_t size);

/* Creates the folders that lead to a file, as far as it can. */
void folder_create_for(const char *path);

/* Removes a folder and all that is in it, following no link. */
void folder_remove(const char *folder);

/* Whether keeping that descriptor open leaves enough of them for other work. */
bool descriptor_is_spare(int descriptor);

/* $TMPDIR or /tmp. */
const char *temporary_folder(void);

/* Creates an empty file, where there is none. */
bool file_create(const char *path, mode_t mode);

/* Copies to a new file, and waits until that is on disk. Leaves nothing behind if it fails. */
bool file_copy(const char *from, const char *to, mode_t mode);

/* The permissions that a new file at `copy` must lack, so that nobody can read it who cannot read
 * `original`. */
mode_t file_withheld_mode(const char *original, const char *copy);
