/* The library that programs link. It holds what each function does outside `eaves run`; under it,
 * the preloaded runtime's definitions (runtime/api.c) come first. */
#include "eaves.h"

const char *eaves_version(void)
{
    return EAVES_VERSION;
}

int eaves_is_profiling(void)
{
    return 0;
}
