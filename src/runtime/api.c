/* The public API under `eaves run`. These definitions hide those of api/libeaves.c. */
#include "eaves.h"
#include "runtime/process.h"

EXPORT int eaves_is_profiling(void)
{
    process_start();
    return process.active;
}
