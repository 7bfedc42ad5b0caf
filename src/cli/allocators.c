#include "cli/allocators.h"

#include <jansson.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "base/memory.h"

static void *allocate(size_t size)
{
    return memory_check(malloc(size));
}

static void end_if_exhausted(void *unused, int code, const char *message)
{
    (void)unused, (void)message;
    if (code == SQLITE_NOMEM)
        memory_exhausted();
}

void allocators_watch(void)
{
    json_set_alloc_funcs(allocate, free);
    sqlite3_config(SQLITE_CONFIG_LOG, end_if_exhausted, NULL);
}
