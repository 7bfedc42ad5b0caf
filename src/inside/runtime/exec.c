/* Wrappers for the ways in which a process ends without `exit`, or starts another program. They
 * run after vfork, so they use only the stack. */
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/container.h"
#include "runtime/limits.h"
#include "runtime/process_life.h"
#include "runtime/sampler.h"
#include "segment/preload.h"

DECLARE_NEXT(execve)
DECLARE_NEXT(execvpe)
DECLARE_NEXT(fexecve)
DECLARE_NEXT(posix_spawn)
DECLARE_NEXT(posix_spawnp)
DECLARE_NEXT(_exit)

struct launch {
    enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, SPAWN_BY_PATH, SPAWN_BY_SEARCH } how;
    const char *file;
    char *const *arguments;
    int descriptor;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int launch_with(const struct launch *launch, char *const *environment)
{
    if (launch->how == SPAWN_BY_PATH || launch->how == SPAWN_BY_SEARCH)
        return (launch->how == SPAWN_BY_PATH ? next_posix_spawn() : next_posix_spawnp())(
            launch->child, launch->file, launch->actions, launch->attributes, launch->arguments,
            environment);
    /* A spare signal that outlived its handler would kill the new program. */
    if (this_thread && process_is_measured())
        sampler_use_signal(this_thread, SAMPLING_SIGNAL);
    process_end(ENDING_EXEC, 0);
    limits_hand_over(launch->how != BY_PATH || !access(launch->file, X_OK));
    if (launch->how == BY_DESCRIPTOR)
        next_fexecve()(launch->descriptor, launch->arguments, environment);
    else
        (launch->how == BY_PATH ? next_execve() : next_execvpe())(launch->file, launch->arguments,
                                                                  environment);
    limits_take_back();
    process_end(ENDING_NONE, 0);
    return -1;
}

/* `environment` has room for one more variable. `entry` is "NAME=VALUE". */
static void put(char **environment, char *entry)
{
    size_t name_and_sign = strcspn(entry, "=") + 1;
    while (*environment && strncmp(*environment, entry, name_and_sign) != 0)
        environment++;
    *environment = entry;
}

/* An entry of ours that still leads somewhere stays where a script has put it. */
static int launch_with_gate(const struct launch *launch, char *const *environment, const char *gate)
{
    const char *preload = environment_value(environment, "LD_PRELOAD="),
               *options = environment_value(environment, ASAN_VARIABLE "=");
    size_t count = 0;
    while (environment[count])
        count++;
    char *copy[count + 3], for_preload[sizeof "LD_PRELOAD=" + preload_room(preload, gate)],
        for_options[sizeof ASAN_VARIABLE "=" ASAN_OPTION ":" + (options ? strlen(options) : 0)];
    for (size_t i = 0; i < count + 3; i++)
        copy[i] = i < count ? environment[i] : NULL;
    bool has_moved = !*gate || strstr(gate, "/" RUNTIME_COPY_NAME "/" RUNTIME_STEM);
    if (has_moved || !preload || !strstr(preload, RUNTIME_STEM)) {
        preload_with(stpcpy(for_preload, "LD_PRELOAD="), preload, gate);
        put(copy, for_preload);
    }
    if (!options || !strstr(options, ASAN_OPTION)) {
        char *end = stpcpy(for_options, ASAN_VARIABLE "=" ASAN_OPTION);
        if (options && *options)
            stpcpy(stpcpy(end, ":"), options);
        put(copy, for_options);
    }
    return launch_with(launch, copy);
}

/* Wrapper scripts and launchers' options often overwrite LD_PRELOAD, so we put ourselves back; and
 * after a change of root, our path may lead nowhere. A program that asks for a wholly new
 * environment gets it, and the report says what was missed. */
static int launch_followed(const struct launch *launch, char *const *environment)
{
    if (!(process.active || process.starts_ranks) || !process.run.sample_period)
        return launch_with(launch, environment);
    if (!environment_value(environment, RUN_VARIABLE "=")) {
        process_count_loss(LOSS_CLEARED_ENVIRONMENT);
        return launch_with(launch, environment);
    }
    char gate[PATH_MAX] = "";
    if (!process_is_declined(environment)) {
        container_find_gate(gate);
        process_count_losses(LOSS_CONTAINER, !*gate);
    }
    return launch_with_gate(launch, environment, gate);
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return launch_followed(&(struct launch){BY_PATH, path, .arguments = arguments}, environment);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return launch_followed(&(struct launch){BY_SEARCH, file, .arguments = arguments}, environment);
}

EXPORT int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return launch_followed(
        &(struct launch){BY_DESCRIPTOR, .arguments = arguments, .descriptor = descriptor},
        environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int launch_listed(struct launch launch, const char *first, va_list rest,
                         bool environment_follows)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    launch.arguments = arguments;
    return launch_followed(&launch, environment_follows ? va_arg(rest, char *const *) : environ);
}

#define EXEC_WITH_LIST(name, way, environment_follows)                                           \
    EXPORT int name(const char *file, const char *first, ...)                                    \
    {                                                                                            \
        va_list rest;                                                                            \
        va_start(rest, first);                                                                   \
        int result =                                                                             \
            launch_listed((struct launch){way, .file = file}, first, rest, environment_follows); \
        va_end(rest);                                                                            \
        return result;                                                                           \
    }

EXEC_WITH_LIST(execl, BY_PATH, false)
EXEC_WITH_LIST(execlp, BY_SEARCH, false)
EXEC_WITH_LIST(execle, BY_PATH, true)

#define SPAWN(name, way)                                                                          \
    EXPORT int name(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,    \
                    const posix_spawnattr_t *attributes, char *const arguments[],                 \
                    char *const environment[])                                                    \
    {                                                                                             \
        return launch_followed(                                                                   \
            &(struct launch){way, file, arguments, -1, child, actions, attributes}, environment); \
    }

SPAWN(posix_spawn, SPAWN_BY_PATH)
SPAWN(posix_spawnp, SPAWN_BY_SEARCH)

EXPORT void _exit(int status)
{
    process_end(ENDING_QUICK, status);
    next__exit()(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}
