/* When TAU starts and ends, and what the program says about itself. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compat/tau/tau.h"
#include "formats/tau.h"
#include "segment/launchers.h"

#define MOST_COUNTERS 25

const struct runtime_services *tau_services;
static pid_t owner;
static bool writes_at_exit;

/* The files of a forked child would replace its parent's. */
static void write_files(const char *prefix)
{
    if (getpid() == owner)
        runtime()->write_profile(prefix);
}

static void on_event(enum client_event event)
{
    if (event == CLIENT_EXIT && writes_at_exit) {
        write_files("profile");
        runtime()->owe_profile(false);
    }
}

/* The program may change its working folder before the files are written. */
static void note_folder(void)
{
    char path[2 * PATH_MAX] = "";
    const char *folder = getenv(TAU_FOLDER_VARIABLE);
    folder = folder && *folder ? folder : ".";
    size_t length = folder[0] != '/' && getcwd(path, PATH_MAX) ? strlen(path) : 0;
    snprintf(path + length, sizeof path - length, "%s%s", length ? "/" : "", folder);
    runtime()->report_note(TAU_FOLDER_VARIABLE, path);
}

/* Returns whether any metric is named. */
static bool note_metrics(void)
{
    char list[PATH_MAX] = "", variable[16];
    const char *metrics = getenv(TAU_METRICS_VARIABLE), *old = getenv(TAU_OLD_METRIC_VARIABLE);
    for (int number = 1; !metrics && number <= MOST_COUNTERS; number++) {
        snprintf(variable, sizeof variable, "COUNTER%d", number);
        const char *name = getenv(variable);
        if (name)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s,", name);
    }
    if (!metrics && !list[0] && old)
        snprintf(list, sizeof list, "%s,", old);
    metrics = metrics ? metrics : list;
    if (*metrics)
        runtime()->report_note(TAU_METRICS_VARIABLE, metrics);
    return *metrics;
}

__attribute__((constructor)) const struct runtime_services *tau_begin(void)
{
    static const char complaint[] =
        "eaves: TAU's timers are off: cannot use /dev/shm. `eaves doctor` says more\n";
    KEEP_ERRNO;
    if (tau_services)
        return tau_services;
    tau_services = eaves_private_services();
    if (is_launcher(program_invocation_short_name))
        return tau_services;
    if (!tau_services->start("")) {
        (void)!write(STDERR_FILENO, complaint, strlen(complaint));
        return tau_services;
    }
    const char *profiles = getenv("TAU_PROFILE");
    owner = getpid();
    writes_at_exit = !profiles || tau_is_on(profiles);
    note_folder();
    if (note_metrics())
        tau_services->ask_for_events((const char *[]){"tau", NULL});
    tau_services->listen(on_event);
    tau_services->owe_profile(writes_at_exit);
    tau_services->begin_timers();
    return tau_services;
}

void Tau_init(int count, char **words)
{
    (void)count, (void)words;
    runtime();
}

void Tau_init_ref(int *count, char ***words)
{
    (void)count, (void)words;
    runtime();
}

static void note_number(const char *key, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    runtime()->report_note(key, text);
}

void Tau_set_node(int node)
{
    note_number(TAU_NODE_NOTE, node);
}

void Tau_set_context(int context)
{
    note_number(TAU_CONTEXT_NOTE, context);
}

/* Threads are numbered without gaps as the files are written, because TAU's tools need that. */
void Tau_set_thread(int thread)
{
    (void)thread;
    Tau_register_thread();
}

void Tau_register_thread(void)
{
    runtime()->begin_timers();
}

int Tau_get_thread(void)
{
    static int count;
    static __thread int number;
    if (!number)
        number = 1 + (syscall(SYS_gettid) == getpid() ? 0 : FETCH_ADD(count, 1) + 1);
    return number - 1;
}

void Tau_metadata(const char *key, const char *value)
{
    runtime()->report_note(key, value);
}

int Tau_dump_prefix(const char *prefix)
{
    write_files(prefix && *prefix ? prefix : "dump");
    return 0;
}

int Tau_dump(void)
{
    return Tau_dump_prefix(NULL);
}

void Tau_exit(const char *message)
{
    (void)message;
    if (writes_at_exit)
        write_files("profile");
}

/* The runtime's own hide these. They make the linker keep this library for a program that only
 * -finstrument-functions has marked. */
EXPORT void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)function, (void)caller;
}

EXPORT void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
}
