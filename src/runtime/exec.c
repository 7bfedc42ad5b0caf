/* Wrappers for the ways in which a process ends without `exit`, or starts another program. They
 * run after vfork, so they use only the stack. */
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/process.h"

#define PRELOAD "LD_PRELOAD="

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
    process_end(ENDING_EXEC, 0);
    if (launch->how == BY_DESCRIPTOR)
        next_fexecve()(launch->descriptor, launch->arguments, environment);
    else
        (launch->how == BY_PATH ? next_execve() : next_execvpe())(launch->file, launch->arguments,
                                                                  environment);
    process_end(ENDING_NONE, 0);
    return -1;
}

static const char *value_in(char *const *environment, const char *name_and_sign)
{
    for (; environment && *environment; environment++)
        if (!strncmp(*environment, name_and_sign, strlen(name_and_sign)))
            return *environment + strlen(name_and_sign);
    return NULL;
}

static int launch_with_preload(const struct launch *launch, char *const *environment,
                               const char *others)
{
    size_t count = 0, kept = 0;
    while (environment[count])
        count++;
    char *copy[count + 2],
        preload[sizeof PRELOAD + strlen(process_library_path()) + strlen(others) + 1];
    char *end = stpcpy(stpcpy(preload, PRELOAD), process_library_path());
    stpcpy(stpcpy(end, others[0] ? ":" : ""), others);
    for (size_t i = 0; i < count; i++)
        if (strncmp(environment[i], PRELOAD, strlen(PRELOAD)) != 0)
            copy[kept++] = environment[i];
    copy[kept++] = preload;
    copy[kept] = NULL;
    return launch_with(launch, copy);
}

/* Wrapper scripts often overwrite LD_PRELOAD, so we put ourselves back. A program that asks for a
 * wholly new environment gets it, and the report says what was missed. */
static int launch_followed(const struct launch *launch, char *const *environment)
{
    if (!process.active || !process.run.sample_period)
        return launch_with(launch, environment);
    const char *preload = value_in(environment, PRELOAD);
    if (!value_in(environment, RUN_VARIABLE "="))
        process_count_loss(LOSS_CLEARED_ENVIRONMENT);
    else if (!preload || !strstr(preload, "libeaves-runtime"))
        return launch_with_preload(launch, environment, preload ? preload : "");
    return launch_with(launch, environment);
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
