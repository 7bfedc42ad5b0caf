/* stdio's own reads and writes pass through no symbol, but through a table of functions that libc
 * exports. Standing in there counts each real request, and adds nothing to printf or putc. */
#include <stdio.h>

#include "runtime/bindings.h"
#include "runtime/entries.h"
#include "runtime/objects.h"
#include "sources/io/probe/descriptors.h"

#define TABLE_LENGTH 21

static ssize_t (*libc_read)(FILE *, void *, ssize_t), (*libc_write)(FILE *, const void *, ssize_t);
static int (*libc_close)(FILE *);

static ssize_t read_stream(FILE *stream, void *data, ssize_t size)
{
    struct thread *thread =
        begin_on_descriptor(CALLER(), libc_read, OPERATION_READ, stream->_fileno);
    ssize_t result = LOAD(libc_read)(stream, data, size);
    end_on_descriptor(thread, result);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *data, ssize_t size)
{
    struct thread *thread =
        begin_on_descriptor(CALLER(), libc_write, OPERATION_WRITE, stream->_fileno);
    ssize_t result = LOAD(libc_write)(stream, data, size);
    end_on_descriptor(thread, result);
    return result;
}

static int close_stream(FILE *stream)
{
    int descriptor = stream->_fileno;
    struct thread *thread =
        file_is_known(descriptor)
            ? begin_on_descriptor(CALLER(), libc_close, OPERATION_FILE, descriptor)
            : NULL;
    files_forget((unsigned)descriptor, (unsigned)descriptor);
    int failure = LOAD(libc_close)(stream);
    files_forget((unsigned)descriptor, (unsigned)descriptor);
    end_on_descriptor(thread, 0);
    return failure;
}

/* Only a word that holds the very function is changed, so another layout does no harm. */
static bool stand_in(uintptr_t *table, const void *theirs, const void *ours)
{
    for (size_t i = 0; table && theirs && i < TABLE_LENGTH; i++)
        if (table[i] == (uintptr_t)theirs)
            return bindings_write(&table[i], (uintptr_t)ours);
    return false;
}

static void start(void)
{
    static const char tables[][16] = {"_IO_file_jumps", "_IO_wfile_jumps"};
    if (process.life > 1 || !process.run.sample_period)
        return;
    libc_read = symbol_in(RTLD_NEXT, "_IO_file_read");
    libc_write = symbol_in(RTLD_NEXT, "_IO_file_write");
    libc_close = symbol_in(RTLD_NEXT, "_IO_file_close");
    for (size_t i = 0; i < LENGTH(tables); i++) {
        uintptr_t *table = symbol_in(RTLD_NEXT, tables[i]);
        if (!stand_in(table, libc_close, close_stream) ||
            !stand_in(table, libc_read, read_stream) || !stand_in(table, libc_write, write_stream))
            process_count_loss(LOSS_STDIO);
    }
}

const struct probe io_probe = {.start = start};
