/* The limits that a process's cgroups put on CPU time and memory, in both versions of cgroups. */
#pragma once

#include "store/node_file.h"

/* The kernel's counters are as they stand, and the peak is left at 0. `root` is "" but in tests:
 * the files are /proc/self/cgroup, /proc/meminfo, /proc/vmstat and those under /sys/fs/cgroup. */
struct node_limits node_limits_read(const char *root);

/* With the counters since an earlier reading. */
struct node_limits node_limits_since(struct node_limits now, const struct node_limits *start);

/* The number after a key at the start of a line of one of the kernel's files; else NONE. */
int64_t number_after(const char *text, const char *key);
