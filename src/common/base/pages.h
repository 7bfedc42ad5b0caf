/* Memory for code inside the profiled program, which must not call malloc. A ledger tells it from
 * the program's own, whose limits and locks it must stay out of. Safe from any thread, and
 * async-signal-safe. Functions may change errno. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The smallest page size; larger pages are multiples of it. */
#define SMALL_PAGE ((uintptr_t)4096)

struct address_range {
    uintptr_t low, high;
};

static inline bool range_holds(struct address_range range, uintptr_t address)
{
    return address >= range.low && address < range.high;
}

/* Not libc's functions: UCX patches those to take a lock, which the code that we have interrupted
 * may hold, or a thread that a fork has left behind. */
static inline void *raw_mmap(void *address, size_t size, int protection, int flags, int file)
{
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)file, 0L);
}

/* glibc has a function for it only from 2.33. An empty path stands for the descriptor itself. */
static inline int raw_stat(int folder, const char *path, struct stat *status)
{
    return (int)syscall(SYS_newfstatat, (long)folder, path, status, (long)AT_EMPTY_PATH);
}

static inline void raw_munmap(void *address, size_t size)
{
    syscall(SYS_munmap, address, size);
}

/* Zeroed memory that costs nothing until it is touched, or NULL. The address is a hint, or 0. */
void *pages_at(uintptr_t address, size_t size, int protection);
void pages_free(void *pages, size_t size);

static inline void *pages_new(size_t size)
{
    return pages_at(0, size, PROT_READ | PROT_WRITE);
}

/* For a mapping of a file. It counts as address space, and as data if it is private and writable.
 */
void pages_note_file(const void *start, size_t size, bool is_data);
/* Of one that is no data. */
void pages_forget_file(const void *start, size_t size);

/* The bytes in the ledger. */
size_t pages_held(bool only_data);
/* Its lowest range that ends above the address; empty, at UINTPTR_MAX, if there is none. */
struct address_range pages_next(uintptr_t address);

/* From now on, this is called before the ledger's memory grows, and after it has shrunk. */
void pages_watch(void (*watcher)(void));
/* The program has asked for all later mappings to be locked, which would fill ours. */
void pages_avoid_locks(void);

/* Has the kernel read the page, so that a fault is an error code and not SIGSEGV or SIGBUS. The
 * call copies its argument in before it rejects the invalid operation. Changes errno. */
static inline bool page_is_readable(uintptr_t address)
{
    uintptr_t page = address & ~(SMALL_PAGE - 1);
    return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, 8) < 0 && errno == EINVAL;
}

static inline bool bytes_are_readable(uintptr_t address, size_t size)
{
    uintptr_t page = address & ~(SMALL_PAGE - 1);
    while (page < address + size && page_is_readable(page))
        page += SMALL_PAGE;
    return size && address + size > address && page >= address + size;
}
