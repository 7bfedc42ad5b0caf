/* A preload that makes allocations fail. FAIL_MALLOC=N fails the Nth of the eaves command, and
 * FAIL_MMAP=N each mapping from the Nth on in any other program: only the runtime makes those.
 * With 0, the number of calls is added to the file "allocations". */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static long calls;

static bool fails(bool is_mapping)
{
    const char *at = getenv(is_mapping ? "FAIL_MMAP" : "FAIL_MALLOC");
    if (!at || is_mapping == !strcmp(program_invocation_short_name, "eaves"))
        return false;
    long first = strtol(at, NULL, 10), call = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    if (!first || call < first || (call > first && !is_mapping))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails(false) ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails(false) ? NULL : libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return fails(false) ? NULL : libc_realloc(old, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return fails(true) ? MAP_FAILED
                       : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

__attribute__((destructor)) static void tell(void)
{
    if (calls)
        dprintf(open("allocations", O_WRONLY | O_APPEND), "%ld\n", calls);
}
