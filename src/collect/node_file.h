/* A node file: the compressed segments and tasks of one node's folder. It lives only until the
 * merge. The reader trusts no length in it. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "machine/cpu_model.h"
#include "segment/node.h"

struct node_summary {
    uint64_t magic, nonce;
    uint32_t segment_version, entries;
    uint32_t is_final;
    uint32_t tasks, expected_tasks;
    uint32_t saw_mpi;
    uint32_t unmeasured; /* processes without a segment */
    uint32_t cores, cpus, available_cpus;
    int64_t sample_period;
    char host[HOST_NAME_MAX + 8];
    char cpu_model[CPU_MODEL_SIZE];
};

struct node_entry {
    struct entry_header {
        char name[64]; /* of the file in the node's folder */
        uint32_t size, packed_size;
        uint32_t is_alive, reserved;
        struct instant seen; /* when it was copied */
        int64_t last_alive;  /* on the monotonic clock */
    } header;
    unsigned char *packed;
};

struct node_file {
    struct node_summary summary;
    LIST(struct node_entry) entries;
};

/* Replaces the entry's contents. */
void node_entry_pack(struct node_entry *entry, const void *bytes, size_t size);

/* The contents, as from segment_image_new; or NULL if they are damaged. */
unsigned char *node_entry_unpack(const struct node_entry *entry);

/* Replaces the file atomically. */
bool node_file_write(struct node_file *file, const char *path, struct error *error);

bool node_file_read_summary(struct node_summary *summary, const char *path);

/* False if the file is damaged; the entries before the damage are kept. Free it either way. */
bool node_file_read(struct node_file *file, const char *path);
void node_file_free(struct node_file *file);
