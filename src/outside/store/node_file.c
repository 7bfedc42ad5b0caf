#include "store/node_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "segment/reading.h"

#define NODE_FILE_MAGIC UINT64_C(0x36646f6e65766165)

static void describe_segment(struct entry_header *header, unsigned char *image, size_t size)
{
    struct segment_reader reader;
    if (segment_reader_open(&reader, image, size)) {
        uint64_t end = reader.header->ending ? reader.header->end_tick : header->seen.tick;
        struct process_times times = process_times_scaled(segment_global_times(&reader, end),
                                                          tick_length(reader.header, header->seen));
        uint64_t in_mpi = (times.mpi + times.idle_during_mpi) / MAX(times.threads, 1);
        header->threads = (uint32_t)segment_count(&reader, BLOCK_THREAD);
        header->outside_mpi = (int64_t)ticks_between(in_mpi, times.elapsed);
    }
    segment_reader_free(&reader);
}

size_t node_blocks_squeeze(unsigned char *to, const unsigned char *from, size_t size)
{
    static const unsigned char empty[BLOCK_SIZE];
    size_t filled = 0;
    for (size_t at = 0; at < size; at += BLOCK_SIZE) {
        size_t length = MIN(BLOCK_SIZE, size - at);
        bool is_used = memcmp(from + at, empty, length) != 0;
        to[filled++] = is_used;
        memcpy(to + filled, from + at, is_used * length);
        filled += is_used * length;
    }
    return filled;
}

/* Into zeroes. False if the two sizes do not agree. */
static bool expand_blocks(unsigned char *to, size_t size, const unsigned char *from, size_t filled)
{
    size_t taken = 0;
    for (size_t at = 0; at < size; at += BLOCK_SIZE) {
        size_t length = taken < filled && from[taken] ? MIN(BLOCK_SIZE, size - at) : 0;
        if (++taken + length > filled)
            return false;
        memcpy(to + at, from + taken, length);
        taken += length;
    }
    return taken == filled;
}

void node_entry_pack(struct node_entry *entry, unsigned char *image, size_t size)
{
    size_t head_size = MIN(size, sizeof entry->head);
    unsigned char *squeezed = memory_check(malloc(SQUEEZED_ROOM(size)));
    size_t filled = node_blocks_squeeze(squeezed, image + head_size, size - head_size);
    uLongf packed_size = compressBound(filled);
    unsigned char *packed = NEW(unsigned char, packed_size);
    if (compress2(packed, &packed_size, squeezed, filled, Z_BEST_SPEED) != Z_OK)
        memory_check(NULL);
    free(squeezed);
    free(entry->packed);
    memcpy(entry->head, image, head_size);
    entry->packed = memory_check(realloc(packed, packed_size));
    entry->header.size = (uint32_t)size;
    entry->header.packed_size = (uint32_t)packed_size;
    entry->header.checksum = node_entry_checksum(entry);
    describe_segment(&entry->header, image, size);
}

uint64_t node_entry_checksum(const struct node_entry *entry)
{
    return crc32(0, entry->head, sizeof entry->head);
}

unsigned char *node_entry_unpack(const struct node_entry *entry)
{
    size_t head_size = MIN(entry->header.size, sizeof entry->head);
    size_t size = entry->header.size - head_size;
    uLongf filled = SQUEEZED_ROOM(size);
    unsigned char *squeezed = memory_check(malloc(filled));
    unsigned char *image = memcpy(segment_image_new(entry->header.size), entry->head, head_size);
    bool is_whole =
        uncompress(squeezed, &filled, entry->packed, entry->header.packed_size) == Z_OK &&
        expand_blocks(image + head_size, size, squeezed, filled);
    free(squeezed);
    if (is_whole)
        return image;
    free(image);
    return NULL;
}

static bool write_contents(struct node_file *file, FILE *stream)
{
    file->summary.magic = NODE_FILE_MAGIC;
    file->summary.segment_version = SEGMENT_VERSION;
    file->summary.entries = (uint32_t)file->entries.count;
    fwrite(&file->summary, sizeof file->summary, 1, stream);
    LIST_EACH (entry, file->entries) {
        fwrite(&entry->header, sizeof entry->header, 1, stream);
        fwrite(entry->head, sizeof entry->head, 1, stream);
        fwrite(entry->packed, 1, entry->header.packed_size, stream);
    }
    return !fflush(stream) && !ferror(stream);
}

bool node_file_write(struct node_file *file, const char *path, struct error *error)
{
    char *folder = path_folder(path), *temporary = text_format("%s/.%s", folder, path_base(path));
    FILE *stream = fopen(temporary, "we");
    bool written = stream && write_contents(file, stream);
    written = stream && !fclose(stream) && written && !rename(temporary, path);
    if (!written) {
        fail(error, "cannot write in %s: %s%s", folder, strerror(errno),
             errno == EFBIG ? " for `ulimit -f`" : "");
        unlink(temporary);
    }
    free(temporary);
    free(folder);
    return written;
}

static bool read_summary(struct node_summary *summary, FILE *stream)
{
    if (!stream || fread(summary, sizeof *summary, 1, stream) != 1)
        return false;
    summary->host[sizeof summary->host - 1] = '\0';
    summary->cpu_model[sizeof summary->cpu_model - 1] = '\0';
    return summary->magic == NODE_FILE_MAGIC && summary->segment_version == SEGMENT_VERSION &&
           summary->sample_period >= 0 && summary->sample_period <= SECOND;
}

bool node_file_read_summary(struct node_summary *summary, const char *path)
{
    FILE *stream = fopen(path, "re");
    bool valid = read_summary(summary, stream);
    if (stream)
        fclose(stream);
    return valid;
}

static bool read_entry(struct node_file *file, FILE *stream)
{
    struct node_entry entry;
    struct entry_header *header = &entry.header;
    if (fread(header, sizeof *header, 1, stream) != 1 ||
        fread(entry.head, sizeof entry.head, 1, stream) != 1 ||
        header->checksum != node_entry_checksum(&entry) || header->size > SEGMENT_MAX_SIZE ||
        header->packed_size > compressBound(SQUEEZED_ROOM(header->size)) ||
        header->seen.monotonic < 0 || header->last_alive < 0 || header->outside_mpi < 0)
        return false;
    header->name[sizeof header->name - 1] = '\0';
    entry.packed = NEW(unsigned char, header->packed_size);
    if (fread(entry.packed, 1, header->packed_size, stream) != header->packed_size) {
        free(entry.packed);
        return false;
    }
    *LIST_ADD(file->entries) = entry;
    return true;
}

bool node_file_read(struct node_file *file, const char *path)
{
    *file = (struct node_file){0};
    FILE *stream = fopen(path, "re");
    bool whole = read_summary(&file->summary, stream);
    while (whole && file->entries.count < file->summary.entries)
        whole = read_entry(file, stream);
    if (stream)
        fclose(stream);
    return whole;
}

void node_file_free(struct node_file *file)
{
    LIST_EACH (entry, file->entries)
        free(entry->packed);
    free(file->entries.items);
    *file = (struct node_file){0};
}
