#include "sources/mpi/probe/files.h"

#include <fcntl.h>

#include "runtime/blocking.h"
#include "runtime/file_names.h"

/* Of MPI_File_open. Fortran adds the error code, and then the name's length. */
enum { NAME_ARGUMENT = 2, HANDLE_ARGUMENT = 5, LENGTH_ARGUMENT = 7 };

/* All atomic. A handle that has lost its slot to a later one has no name. */
static struct open_file {
    word handle;
    uint64_t name;
} files[256];

static struct open_file *slot_of(word handle)
{
    return &files[hash_word(handle) >> 56];
}

/* C's handles of files are pointers, in every MPI. */
static word handle_at(const struct mpi_entry *entry, word address)
{
    return !address ? 0 : entry->is_fortran ? *(const unsigned *)address : *(const word *)address;
}

static union blocked_on name_to_open(struct thread *thread, const struct mpi_entry *entry,
                                     const struct saved_call *call)
{
    const char *name = (const char *)call_argument(call, NAME_ARGUMENT);
    if (!name)
        return (union blocked_on){.bits = 0};
    size_t length = strnlen(name, entry->is_fortran ? (unsigned)call_argument(call, LENGTH_ARGUMENT)
                                                    : PATH_MAX);
    while (entry->is_fortran && length && name[length - 1] == ' ')
        length--;
    return file_named(thread, AT_FDCWD, name, length, -1);
}

static union blocked_on name_in_use(const struct mpi_entry *entry, const struct saved_call *call,
                                    enum call_duty duty)
{
    word first = call_argument(call, 1);
    word handle = entry->is_fortran || duty == CALL_CLOSE ? handle_at(entry, first) : first;
    struct open_file *file = slot_of(handle);
    return (union blocked_on){.bits = LOAD(file->handle) == handle ? LOAD(file->name) : 0};
}

void mpi_file_begin(struct thread *thread, const struct mpi_entry *entry,
                    const struct saved_call *call, enum call_duty duty)
{
    static const uint8_t operations[] = {
        [CALL_READ] = OPERATION_READ, [CALL_WRITE] = OPERATION_WRITE,
        [CALL_OPEN] = OPERATION_OPEN, [CALL_SYNC] = OPERATION_SYNC,
        [CALL_FILE] = OPERATION_FILE, [CALL_CLOSE] = OPERATION_FILE};
    if (*blocking_is_on && !thread->blocking.busy_at)
        blocking_begin(thread, caller_of(call), NULL, operations[duty],
                       duty == CALL_OPEN ? name_to_open(thread, entry, call)
                                         : name_in_use(entry, call, duty));
}

void mpi_file_end(struct thread *thread, const struct mpi_entry *entry,
                  const struct saved_call *call, enum call_duty duty, uint64_t bytes)
{
    struct segment_blocking *record = blocking_end(thread);
    if (record && duty <= CALL_WRITE)
        blocking_add_bytes(record, bytes);
    if (record && duty == CALL_OPEN) {
        word handle = handle_at(entry, call_argument(call, HANDLE_ARGUMENT));
        STORE(slot_of(handle)->name, record->subject.bits);
        STORE(slot_of(handle)->handle, handle);
    }
}
