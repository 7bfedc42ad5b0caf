#include "node/generated_names.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "segment/reader.h"

#define JITDUMP_MAGIC 0x4a695444
#define CODE_LOAD 0
#define MOST_SYMBOLS 200000
#define SYMBOLS_IN_A_BLOCK ((BLOCK_SIZE - sizeof(struct block)) / sizeof(struct segment_symbol))

typedef LIST(struct segment_symbol) symbol_list;

/* /tmp is everyone's, and keeps the files of earlier processes with this number. */
static FILE *open_own(const char *path, const struct segment_header *header)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0 && !fstat(file, &status) && S_ISREG(status.st_mode) &&
        status.st_uid == geteuid() && status.st_mtime >= header->start.real / SECOND - 1)
        return fdopen(file, "r");
    if (file >= 0)
        close(file);
    return NULL;
}

static void add_symbol(symbol_list *symbols, uint64_t address, uint64_t size, const char *name)
{
    int length = (int)strcspn(name, "\r\n");
    if (!length || symbols->count == MOST_SYMBOLS)
        return;
    struct segment_symbol *symbol = LIST_ADD(*symbols);
    *symbol = (struct segment_symbol){address, size, ""};
    snprintf(symbol->name, sizeof symbol->name, "%.*s", length, name);
}

/* Each line is "ADDRESS SIZE NAME". */
static void read_map(symbol_list *symbols, FILE *file)
{
    char *line = NULL, *end = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        uint64_t address = strtoull(line, &end, 16), size = strtoull(end, &end, 16);
        if (*end == ' ')
            add_symbol(symbols, address, size, end + 1);
    }
    free(line);
}

static void read_jitdump(symbol_list *symbols, FILE *file)
{
    struct {
        uint32_t magic, version, size;
    } header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.magic != JITDUMP_MAGIC)
        return;
    for (long at = header.size;;) {
        struct {
            uint32_t kind, size;
            uint64_t time;
            uint32_t pid, tid;
            uint64_t mapping, address, code_size, index;
            char name[512];
        } record = {0};
        if (fseek(file, at, SEEK_SET) || !fread(&record, 1, sizeof record - 1, file) ||
            !record.size)
            return;
        if (record.kind == CODE_LOAD)
            add_symbol(symbols, record.address, record.code_size, record.name);
        at += record.size;
    }
}

static void read_file(symbol_list *symbols, const struct segment_header *header, char *path,
                      void (*read_symbols)(symbol_list *, FILE *))
{
    FILE *file = path ? open_own(path, header) : NULL;
    if (file) {
        read_symbols(symbols, file);
        fclose(file);
    }
    free(path);
}

static char *jitdump_of(unsigned char *image, size_t size)
{
    struct segment_reader reader = {0};
    uint32_t offset = ((const struct segment_header *)image)->jitdump;
    const struct segment_module *module = offset && segment_reader_open(&reader, image, size)
                                              ? segment_reader_get(&reader, BLOCK_MODULE, offset)
                                              : NULL;
    segment_reader_free(&reader);
    return module ? text_copy(module->path) : NULL;
}

size_t generated_names_add(unsigned char **image, size_t size)
{
    const struct segment_header *header = (const void *)*image;
    symbol_list symbols = {0};
    read_file(&symbols, header, text_format("/tmp/perf-%d.map", header->pid), read_map);
    read_file(&symbols, header, jitdump_of(*image, size), read_jitdump);
    LIST_SORT(symbols, list_compare_keys);
    size_t larger_size = size + howmany(symbols.count, SYMBOLS_IN_A_BLOCK) * BLOCK_SIZE;
    if (!symbols.count || size % BLOCK_SIZE || larger_size > SEGMENT_MAX_SIZE) {
        free(symbols.items);
        return size;
    }
    unsigned char *larger = memcpy(segment_image_new(larger_size), *image, size);
    for (size_t i = 0; i < symbols.count; i++) {
        struct block *block = (struct block *)(larger + size + i / SYMBOLS_IN_A_BLOCK * BLOCK_SIZE);
        *block = (struct block){BLOCK_SYMBOLS, 1, .count = block->count + 1};
        ((struct segment_symbol *)(block + 1))[block->count - 1] = symbols.items[i];
    }
    free(symbols.items);
    free(*image);
    *image = larger;
    return larger_size;
}
