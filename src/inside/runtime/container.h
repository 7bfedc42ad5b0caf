/* For a process that starts a container, or runs in one. Its files are not the collector's, and
 * eaves's own may be out of its sight; node/containers.h is the other side. Async-signal-safe, and
 * safe after vfork, unless noted. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Once, while the process has one thread. */
void container_start(void);

/* What a program that this process starts should preload. Empty if it could load nothing. */
void container_find_gate(char gate[PATH_MAX]);

/* The same, in /dev/shm, which every container shares in which anything can be measured. */
bool container_find_copy(char gate[PATH_MAX]);

/* Hands a file to the collector, if that cannot see it. */
void container_send_binary(const char *path);

/* The container's files may go with the process, so it waits until those are copied. */
void container_end(void);
