/* A node file: the compressed segments and tasks of one node's folder. It lives only until the
 * merge. The reader trusts no length in it. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "machine/cpu_model.h"
#include "segment/node.h"

/* What the node allowed the run, and what it took. NONE where that is not known. */
struct node_limits {
    int64_t peak_memory, memory_limit, memory_kills;
    int64_t quota, period; /* of the tightest cgroup, in one unit; 0 without */
    int64_t periods, throttled_periods, throttled;
};

/* A process's resident size over its life. */
struct memory_curve {
    int64_t peak; /* in bytes */
    uint64_t count;
    struct memory_point {
        uint32_t age;              /* in milliseconds */
        uint32_t resident, mapped; /* in kibibytes; the latter is what it has asked for */
    } points[48];
};

struct node_summary {
    uint64_t magic, nonce;
    uint32_t segment_version, entries;
    uint32_t is_final;
    uint32_t tasks, expected_tasks;
    uint32_t may_have_more_tasks; /* the launcher has not told how many */
    uint32_t saw_mpi;
    uint32_t is_job_shared; /* other work of the same job was seen */
    uint32_t cpus_per_core;
    uint32_t unmeasured; /* processes without a segment */
    uint32_t vanished;   /* processes whose segment was removed before it was seen */
    uint32_t cores, cpus, available_cpus;
    uint32_t is_moving; /* its ranks were communicating as usual, or may yet start */
    int64_t sample_period, launchers_cpu;
    struct node_limits limits;
    char host[HOST_NAME_MAX + 8];
    char cpu_model[CPU_MODEL_SIZE];
};

struct node_entry {
    struct entry_header {
        char name[64]; /* of the file in the node's folder */
        uint32_t size, packed_size;
        uint32_t is_alive, threads;
        uint32_t is_reaped, has_lived_on;
        int32_t status;      /* of a segment's process, as its parent saw it end */
        struct instant seen; /* when it was copied */
        int64_t last_alive;  /* on the monotonic clock */
        int64_t outside_mpi; /* of a segment, to find the busiest ranks */
        uint64_t checksum;   /* of the head; the rest has zlib's */
        struct memory_curve memory;
    } header;
    /* The first block is not compressed, so that a merge can survey a job quickly. */
    unsigned char head[BLOCK_SIZE];
    unsigned char *packed;
};

struct node_file {
    struct node_summary summary;
    LIST(struct node_entry) entries;
};

/* What zlib is given: for each block a byte that says whether it is in use, and then the block if
 * it is. zlib would take far longer over the empty ones. Returns the length. */
#define SQUEEZED_ROOM(size) ((size) + (size) / BLOCK_SIZE + 1)
size_t node_blocks_squeeze(unsigned char *to, const unsigned char *from, size_t size);

/* Replaces the entry's contents with an image, as from segment_image_new. `seen` must be set. */
void node_entry_pack(struct node_entry *entry, unsigned char *image, size_t size);

uint64_t node_entry_checksum(const struct node_entry *entry);

/* The contents, as from segment_image_new; or NULL if they are damaged. */
unsigned char *node_entry_unpack(const struct node_entry *entry);

/* Replaces the file atomically. */
bool node_file_write(struct node_file *file, const char *path, struct error *error);

bool node_file_read_summary(struct node_summary *summary, const char *path);

/* False if the file is damaged; the entries before the damage are kept. Free it either way. */
bool node_file_read(struct node_file *file, const char *path);
void node_file_free(struct node_file *file);
