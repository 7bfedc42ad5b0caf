/* Which kernels are those of NCCL, from 2.0 on, and of RCCL. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

/* The symbol may be mangled. Its name must start as theirs do, for a program's own kernel may have
 * NCCL's types as parameters. */
static inline bool kernel_is_collective(const char *symbol)
{
    static const struct {
        char start[12], later[8];
    } names[] = {{"nccl", "Kernel"},
                 {"rccl", "_kernel"},
                 {"rccl", "Kernel"},
                 {"meta5comms", "dda"}, /* RCCL's for small messages, in either namespace */
                 {"dda6common", "dda"},
                 {"msccl", "Kernel"},
                 {"allreduce", "mscclpp"}, /* those of MSCCL++, which RCCL 6 includes */
                 {"allgather", "mscclpp"}};
    const char *name = symbol;
    if (!strncmp(name, "_Z", 2))
        name += 2 + strspn(name + 2, "LN0123456789");
    for (size_t i = 0; i < LENGTH(names); i++)
        if (*name == *names[i].start && !strncmp(name, names[i].start, strlen(names[i].start)) &&
            strstr(name, names[i].later))
            return true;
    return false;
}
