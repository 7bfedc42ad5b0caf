/* A preload that makes allocations fail. FAIL_MALLOC=N fails the Nth of the eaves command, and
 * prints "refused". FAIL_MMAP=N fails each mapping from the Nth on in any other program: only the
 * runtime makes those. With 0, the numbers worth failing are added to the file "allocations": every
 * mapping, and the first allocation from each place, lest a few loops get nearly every trial. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static long calls;
static bool is_listing;

static bool is_new_place(void)
{
    static bool seen[1 << 20];
    void *frames[7];
    unsigned long hash = 0;
    for (int i = backtrace(frames, 7); i--;)
        hash = (hash ^ (unsigned long)frames[i]) * 0x9e3779b97f4a7c15;
    bool is_new = !seen[hash >> 44];
    seen[hash >> 44] = true;
    return is_new;
}

static void list(long call)
{
    int file = open("allocations", O_WRONLY | O_APPEND);
    dprintf(file, "%ld\n", call);
    close(file);
}

static bool fails(bool is_mapping)
{
    const char *at = getenv(is_mapping ? "FAIL_MMAP" : "FAIL_MALLOC");
    if (!at || is_listing || is_mapping == !strcmp(program_invocation_short_name, "eaves"))
        return false;
    long first = strtol(at, NULL, 10), call = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    if (!first && !is_mapping) {
        is_listing = true;
        if (is_new_place())
            list(call);
        is_listing = false;
    }
    if (!first || call < first || (call > first && !is_mapping))
        return false;
    if (!is_mapping)
        (void)!write(STDERR_FILENO, "refused\n", 8);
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

/* The runtime maps by system call, through this symbol of libc's. */
long forward(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long forward(long number, long a, long b, long c, long d, long e, long f)
{
    static long (*next)(long, long, long, long, long, long, long);
    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    return number == SYS_mmap && fails(true) ? -1 : next(number, a, b, c, d, e, f);
}

/* Not earlier: the counting engine maps memory where libc must not be called. */
__attribute__((destructor)) static void list_mappings(void)
{
    const char *at = getenv("FAIL_MMAP");
    for (long call = 1; at && !strcmp(at, "0") && call <= calls; call++)
        list(call);
}
