/* The version and the configuration. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compat/likwid/tasks.h"

static Likwid_Configuration configuration = {
    .daemonMode = ACCESSMODE_PERF, .maxNumThreads = MOST_CPUS, .maxNumNodes = MOST_CPUS};
int perfmon_verbosity;

#define CONSTANT(name, value) \
    int name(void)            \
    {                         \
        return value;         \
    }

CONSTANT(likwid_getMajorVersion, 5)
CONSTANT(likwid_getMinorVersion, 5)
CONSTANT(likwid_getBugfixVersion, 1)
CONSTANT(likwid_getNvidiaSupport, true)
CONSTANT(likwid_getRocmSupport, true)
CONSTANT(likwid_getSysFeaturesSupport, false)
CONSTANT(likwid_getMaxSupportedThreads, MOST_CPUS)
CONSTANT(likwid_getMaxSupportedSockets, MOST_CPUS)
CONSTANT(init_configuration, 0)
CONSTANT(destroy_configuration, 0)

Configuration_t get_configuration(void)
{
    return &configuration;
}

int config_setGroupPath(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) || !S_ISDIR(status.st_mode))
        return -ENOTDIR;
    char *copy = strdup(path);
    if (!copy)
        return -ENOMEM;
    free(configuration.groupPath);
    configuration.groupPath = copy;
    return 0;
}

void HPMmode(int mode)
{
    if (mode >= ACCESSMODE_PERF && mode <= ACCESSMODE_DAEMON)
        configuration.daemonMode = mode;
}

void perfmon_setVerbosity(int level)
{
    if (level >= DEBUGLEV_ONLY_ERROR && level <= DEBUGLEV_DEVELOP)
        perfmon_verbosity = level;
}
