#include "base/installation.h"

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

char *installation_prefix(void)
{
    char *programs = path_folder(installation_command()), *prefix = path_folder(programs);
    free(programs);
    return prefix;
}

char *installation_runtime(bool with_mpi, const char *suffix)
{
    char *prefix = installation_prefix();
    char *runtime =
        text_format("%s/lib/eaves/libeaves-runtime%s%s", prefix, with_mpi ? "" : "-nompi", suffix);
    free(prefix);
    return runtime;
}

char *installation_agent(void)
{
    char *prefix = installation_prefix(), *path = text_format("%s/lib/eaves-agent", prefix);
    free(prefix);
    return path;
}

char *installation_data(const char *name)
{
    char *prefix = installation_prefix(), *path = text_format("%s/share/eaves/%s", prefix, name);
    free(prefix);
    return path;
}
