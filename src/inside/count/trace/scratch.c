#include "count/trace/scratch.h"

#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/pages.h"

#define SCRATCH_SIZE ((size_t)32 << 20)
#define HEAD 16 /* holds the size */

static char *start;
static size_t used;
static void *way_out[5];

void *scratch_calloc(size_t count, size_t size);
void *scratch_reallocarray(void *old, size_t count, size_t size);
void scratch_free(void *old);

bool scratch_start(void)
{
    return (start = pages_new(SCRATCH_SIZE));
}

void scratch_run(void (*work)(void *), void *argument)
{
    used = 0;
    if (!__builtin_setjmp(way_out))
        work(argument);
}

void *scratch_calloc(size_t count, size_t size)
{
    char *added = start + used + HEAD;
    used += HEAD + roundup(count * size, HEAD);
    if (used > SCRATCH_SIZE)
        return NULL;
    ((size_t *)added)[-1] = count * size;
    return memset(added, 0, count * size);
}

void *scratch_reallocarray(void *old, size_t count, size_t size)
{
    void *added = scratch_calloc(count, size);
    return added && old ? memcpy(added, old, ((size_t *)old)[-1]) : added;
}

void scratch_free(void *old)
{
    (void)old;
}

__attribute__((noinline)) void memory_exhausted(void)
{
    __builtin_longjmp(way_out, 1);
}
