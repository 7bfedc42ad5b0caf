/* Keeps the files that a node's processes run, so that the merge can name their functions even if
 * they are rebuilt or removed first. A user's own recent builds are copied to the spool at once,
 * because they may be overwritten in place. Others are held open, and copied only when they have
 * been replaced. Not thread-safe. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "binary/binary.h"

/* Starts zeroed. */
struct binaries {
    const char *spool; /* NULL keeps nothing */
    struct map seen;
    LIST(struct held_binary) held;
    int64_t bytes_copied;
};

void binaries_keep(struct binaries *binaries, const char *path);

/* A file that a process in a container has under that path. The caller closes it. */
void binaries_keep_foreign(struct binaries *binaries, int file, const char *path);

/* All that a live process has mapped for execution. */
void binaries_keep_mapped(struct binaries *binaries, int pid);

void binaries_save_replaced(struct binaries *binaries);
void binaries_free(struct binaries *binaries);

/* As binary_open, but a copy in the spool will do. The spool may be NULL. */
struct binary *binaries_open(const char *spool, struct binary_identity identity,
                             struct error *error);
