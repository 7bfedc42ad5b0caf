#include "collect/installation.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

const char *installation_command(void)
{
    static char path[PATH_MAX];
    if (!path[0])
        (void)!readlink("/proc/self/exe", path, sizeof path - 1);
    return path;
}

char *installation_runtime(bool with_mpi)
{
    char *programs = path_folder(installation_command()), *prefix = path_folder(programs);
    char *runtime =
        text_format("%s/lib/eaves/libeaves-runtime%s.so", prefix, with_mpi ? "" : "-nompi");
    free(prefix);
    free(programs);
    return runtime;
}
