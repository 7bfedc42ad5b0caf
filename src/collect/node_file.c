#include "collect/node_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "segment/reader.h"

#define NODE_FILE_MAGIC UINT64_C(0x31646f6e65766165)

void node_entry_pack(struct node_entry *entry, const void *bytes, size_t size)
{
    uLongf packed_size = compressBound(size);
    unsigned char *packed = NEW(unsigned char, packed_size);
    if (compress2(packed, &packed_size, bytes, size, Z_BEST_SPEED) != Z_OK)
        memory_check(NULL);
    free(entry->packed);
    entry->packed = memory_check(realloc(packed, packed_size));
    entry->header.size = (uint32_t)size;
    entry->header.packed_size = (uint32_t)packed_size;
}

unsigned char *node_entry_unpack(const struct node_entry *entry)
{
    uLongf size = entry->header.size;
    unsigned char *bytes = segment_image_new(size);
    if (uncompress(bytes, &size, entry->packed, entry->header.packed_size) == Z_OK &&
        size == entry->header.size)
        return bytes;
    free(bytes);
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
        fail(error, "cannot write in %s: %s", folder, strerror(errno));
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
           summary->sample_period >= 0;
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
    struct entry_header header;
    if (fread(&header, sizeof header, 1, stream) != 1 || header.size > SEGMENT_MAX_SIZE ||
        header.packed_size > compressBound(header.size) || header.seen.monotonic < 0 ||
        header.last_alive < 0)
        return false;
    header.name[sizeof header.name - 1] = '\0';
    unsigned char *packed = NEW(unsigned char, header.packed_size);
    if (fread(packed, 1, header.packed_size, stream) != header.packed_size) {
        free(packed);
        return false;
    }
    *LIST_ADD(file->entries) = (struct node_entry){header, packed};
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
