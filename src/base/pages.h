/* Memory for code inside the profiled program, which must not call malloc. Async-signal-safe. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The smallest page size; larger pages are multiples of it. */
#define SMALL_PAGE ((uintptr_t)4096)

/* Zeroed memory that costs nothing until it is touched, or NULL. */
static inline void *pages_new(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Has the kernel read the page, so that a fault is an error code and not SIGSEGV or SIGBUS. The
 * call copies its argument in before it rejects the invalid operation. Changes errno. */
static inline bool page_is_readable(uintptr_t address)
{
    uintptr_t page = address & ~(SMALL_PAGE - 1);
    return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, 8) < 0 && errno == EINVAL;
}
