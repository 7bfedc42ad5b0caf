/* Times the functions of entries.S, and keeps the names of descriptors up to date. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "runtime/entries.h"
#include "sources/io/probe/descriptors.h"
#include "sources/io/probe/kinds.h"

_Static_assert(READ == OPERATION_READ && WRITE == OPERATION_WRITE && OPEN == OPERATION_OPEN &&
                   STAT == OPERATION_STAT && SYNC == OPERATION_SYNC && OTHER == OPERATION_FILE,
               "kinds.h spells the operations again");

static ALWAYS_INLINE int descriptor_in(const struct entry *entry, const struct saved_call *call)
{
    word argument = call_argument(call, entry->argument);
    bool is_folder = entry->kind == IO_FOLDER || entry->kind == IO_CLOSE_FOLDER;
    return LIKELY(!is_folder) ? (int)argument : argument ? dirfd((DIR *)argument) : -1;
}

static ALWAYS_INLINE word on_descriptor(struct entry *entry, const struct saved_call *call)
{
    struct thread *thread = is_our_call(call)
                                ? NULL
                                : begin_on_descriptor(caller_of(call), entry_next(entry),
                                                      entry->operation, descriptor_in(entry, call));
    word result = entry_pass_on(entry, call);
    end_on_descriptor(thread, (ssize_t)result);
    return result;
}

/* Another thread may get the number at any moment during the call. */
static __attribute__((noinline)) word closing(struct entry *entry, const struct saved_call *call)
{
    unsigned first = (unsigned)descriptor_in(entry, call);
    unsigned last = entry->kind == IO_CLOSE_MANY ? UINT_MAX : first;
    struct thread *thread =
        entry->kind != IO_CLOSE || is_our_call(call) || !file_is_known((int)first)
            ? NULL
            : begin_on_descriptor(caller_of(call), entry_next(entry), OPERATION_FILE, (int)first);
    files_forget(first, last);
    word result = entry_pass_on(entry, call);
    files_forget(first, last);
    end_on_descriptor(thread, 0);
    return result;
}

/* The descriptor that a call has opened, or -1. */
static int opened_by(const struct entry *entry, word result)
{
    if (entry->kind == IO_OPEN_STREAM)
        return result ? ((FILE *)result)->_fileno : -1;
    if (entry->kind == IO_OPEN_FOLDER)
        return result ? dirfd((DIR *)result) : -1;
    return entry->operation == OPERATION_OPEN ? (int)result : -1;
}

/* A name may be a bad pointer. It is read only if the kernel has shown that it is none. */
static union blocked_on name_in(struct thread *thread, const struct entry *entry,
                                const struct saved_call *call, word result)
{
    bool failed = entry->kind >= IO_OPEN_STREAM ? !result : (int)result < 0;
    bool has_folder = entry->kind == IO_PATH_AT;
    const char *name = entry->argument ? (const char *)call_argument(call, entry->argument) : NULL;
    if (!name || (failed && errno != ENOENT && errno != EACCES && errno != EEXIST))
        return (union blocked_on){.bits = 0};
    return file_named(thread,
                      has_folder ? (int)call_argument(call, entry->argument - 1U) : AT_FDCWD, name,
                      PATH_MAX, opened_by(entry, result));
}

static __attribute__((noinline)) word on_path(struct entry *entry, const struct saved_call *call)
{
    struct thread *thread =
        is_our_call(call) ? NULL
                          : blocking_enter(caller_of(call), entry_next(entry), entry->operation);
    word result = entry_pass_on(entry, call);
    uint64_t now = thread ? process_ticks() : 0;
    int opened = opened_by(entry, result);
    if (opened >= 0)
        files_forget((unsigned)opened, (unsigned)opened);
    if (thread && thread == this_thread)
        blocking_end_as(thread, now, name_in(thread, entry, call, result), 0);
    return result;
}

word io_forward(struct entry *entry, const struct saved_call *call)
{
    if (LIKELY(entry->kind <= IO_FOLDER))
        return on_descriptor(entry, call);
    return entry->kind >= IO_CLOSE ? closing(entry, call) : on_path(entry, call);
}

/* The commonest calls are spared the dispatcher. */
#define WRAP_TRANSFER(function, operation)                                                        \
    static struct entry function##_entry                                                          \
        __attribute__((section("eaves_entries"), used, aligned(8))) = {.name = #function};        \
    ssize_t wrapped_##function(int, void *, size_t) __asm__(#function);                           \
    EXPORT ssize_t wrapped_##function(int descriptor, void *data, size_t size)                    \
    {                                                                                             \
        __typeof__(wrapped_##function) *next = entry_next(&function##_entry);                     \
        struct thread *thread = is_our_return(CALLER().return_address)                            \
                                    ? NULL                                                        \
                                    : begin_on_descriptor(CALLER(), next, operation, descriptor); \
        ssize_t result = next(descriptor, data, size);                                            \
        end_on_descriptor(thread, result);                                                        \
        return result;                                                                            \
    }
WRAP_TRANSFER(read, OPERATION_READ)
WRAP_TRANSFER(write, OPERATION_WRITE)
