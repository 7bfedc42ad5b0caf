/* Stands in front of the allocator, so that a failure in any library ends the command as one in
 * eaves does. Otherwise libdw crashes, and the others make it look like a missing file, line or
 * key, and a poorer result would replace the node files. ASan brings an allocator of its own. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

#ifndef __SANITIZE_ADDRESS__

#define EXPORTED __attribute__((visibility("default"), used))

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
} next;

/* The first allocation comes before any thread. Before glibc 2.34, dlsym itself asks for memory,
 * and does without. */
static bool is_ready(void)
{
    static volatile bool is_looking;
    if (!next.realloc && !is_looking) {
        is_looking = true;
        next.malloc = dlsym(RTLD_NEXT, "malloc");
        next.calloc = dlsym(RTLD_NEXT, "calloc");
        next.realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return next.realloc;
}

static void *checked(void *allocated, bool is_empty)
{
    return is_empty ? allocated : memory_check(allocated);
}

EXPORTED void *malloc(size_t size)
{
    return is_ready() ? checked(next.malloc(size), !size) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return is_ready() ? checked(next.calloc(count, size), !count || !size) : NULL;
}

EXPORTED void *realloc(void *old, size_t size)
{
    return is_ready() ? checked(next.realloc(old, size), !size) : NULL;
}

#endif
