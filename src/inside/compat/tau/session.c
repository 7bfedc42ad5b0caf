/* When TAU starts and ends, who the process is, and when its files are written. */
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "compat/tau/tau.h"
#include "segment/launchers.h"
#include "segment/node.h"

#define EXEC_VARIABLE "EAVES_TAU_EXEC" /* the pid that tau_exec started */
#define MOST_INHERITED 64

const struct runtime_services *tau_services;
static pid_t owner;
static bool writes_at_exit;
static bool is_bystander; /* it only inherited tau_exec's preload */
static int own_node = -1, own_context;
static char folder[2 * PATH_MAX];

/* The files of a forked child would replace its parent's. */
static void write_files(const char *prefix)
{
    if (getpid() == owner)
        runtime()->write_profile(prefix);
}

/* A tool that the program runs must not replace the program's files with empty ones. */
static void on_event(enum client_event event)
{
    if (event == CLIENT_MPI_STARTED && is_bystander) {
        is_bystander = false;
        runtime()->owe_profile(writes_at_exit);
    }
    if (event == CLIENT_EXIT && writes_at_exit && (!is_bystander || tau_has_timers())) {
        if (LOAD(tau_tracked))
            tau_track_if_due();
        write_files("profile");
        runtime()->owe_profile(false);
    }
}

/* The program may change its working folder before the files are written. */
static void find_folder(void)
{
    const char *given = getenv(TAU_FOLDER_VARIABLE);
    given = given && *given ? given : ".";
    size_t length = given[0] != '/' && getcwd(folder, PATH_MAX) ? strlen(folder) : 0;
    snprintf(folder + length, sizeof folder - length, "%s%s", length ? "/" : "", given);
}

const char *tau_folder(void)
{
    return folder;
}

/* Returns whether any metric is named. */
static bool note_metrics(void)
{
    char list[PATH_MAX] = "", variable[16];
    const char *metrics = getenv(TAU_METRICS_VARIABLE), *old = getenv(TAU_OLD_METRIC_VARIABLE);
    for (int number = 1; !metrics && number <= TAU_MAX_COUNTERS; number++) {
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

static bool start_measuring(void)
{
    if (!tau_services->start("")) {
        tau_say("TAU's timers are off: cannot use /dev/shm. `eaves doctor` says more");
        return false;
    }
    owner = getpid();
    tau_services->report_note(TAU_FOLDER_VARIABLE, folder);
    if (tau_is_on(getenv(TAU_SAMPLING_VARIABLE)))
        tau_services->report_note(TAU_SAMPLING_VARIABLE, "on");
    if (note_metrics())
        tau_services->ask_for_events((const char *[]){"tau", NULL});
    tau_services->owe_profile(writes_at_exit && !is_bystander);
    tau_services->begin_timers();
    return true;
}

/* The child of a fork returns through the functions that were open, and stops their timers. */
static __thread struct eaves_region *open_at_fork[MOST_INHERITED];

static void remember_timers(void)
{
    size_t count = 0;
    struct running_timer running;
    memset((void *)open_at_fork, 0, sizeof open_at_fork);
    for (uint32_t level = 0;
         count < MOST_INHERITED && level < runtime()->running_timers(level, &running); level++)
        if (running.region)
            open_at_fork[count++] = running.region;
}

/* Whoever sets one of these expects something that the files will lack. */
static void name_ignored_variables(void)
{
    static const char *const switches[] = {
        "TAU_TRACE",      "TAU_COMM_MATRIX",     "TAU_TRACK_MESSAGE",      "TAU_CALLSITE",
        "TAU_TRACK_HEAP", "TAU_TRACK_IO_PARAMS", "TAU_TRACK_MEMORY_LEAKS", "TAU_COMPENSATE"};
    static const char *const settings[] = {"TAU_PLUGINS", "TAU_SELECT_FILE", "TAU_PROFILE_FORMAT"};
    for (size_t i = 0; i < LENGTH(switches); i++)
        if (tau_is_on(getenv(switches[i])))
            Tau_ignore(switches[i]);
    for (size_t i = 0; i < LENGTH(settings); i++) {
        const char *value = getenv(settings[i]);
        if (value && *value && strcasecmp(value, "profile") != 0)
            Tau_ignore(settings[i]);
    }
}

static void follow_switches(void)
{
    name_ignored_variables();
    if (tau_is_on(getenv(TAU_SAMPLING_VARIABLE)) && !getenv(RUN_VARIABLE))
        tau_say(TAU_SAMPLING_VARIABLE " takes no samples here; start the program with tau_exec");
    if (tau_is_on(getenv("TAU_TRACK_MEMORY_FOOTPRINT")))
        Tau_track_memory_rss_and_hwm();
    if (tau_is_on(getenv("TAU_TRACK_LOAD")))
        Tau_track_load();
    if (tau_is_on(getenv("TAU_TRACK_POWER")))
        Tau_track_power_here();
}

__attribute__((constructor)) const struct runtime_services *tau_begin(void)
{
    KEEP_ERRNO;
    if (tau_services)
        return tau_services;
    tau_services = eaves_private_services();
    const char *name = program_invocation_short_name, *started = getenv(EXEC_VARIABLE),
               *profiles = getenv("TAU_PROFILE");
    if (is_launcher(name) || (started && !fnmatch(SHELLS, name, FNM_EXTMATCH)))
        return tau_services;
    is_bystander = started && strtol(started, NULL, 10) != getpid();
    writes_at_exit = !profiles || tau_is_on(profiles);
    find_folder();
    if (!start_measuring())
        return tau_services;
    tau_services->listen(on_event);
    pthread_atfork(remember_timers, NULL, NULL);
    if (!is_bystander)
        follow_switches();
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
    own_node = node;
    note_number(TAU_NODE_NOTE, node);
}

void Tau_set_context(int context)
{
    own_context = context;
    note_number(TAU_CONTEXT_NOTE, context);
}

int Tau_get_node(void)
{
    return launched_task().size > 1 || own_node < 0 ? (int)launched_task().rank : own_node;
}

int Tau_get_context(void)
{
    return own_context;
}

void Tau_register_fork(int node, enum TauFork_t data)
{
    KEEP_ERRNO;
    runtime();
    pid_t parent = owner;
    is_bystander = false;
    if (parent == getpid() || !start_measuring())
        return;
    note_number(TAU_PARENT_NOTE, parent);
    Tau_set_node(node);
    for (size_t i = 0; i < MOST_INHERITED; i++)
        runtime()->start_timer(open_at_fork[i]);
    if (data == TAU_INCLUDE_PARENT_DATA)
        tau_say("a child's profile starts at the fork; the figures until then are in its parent's");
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

int Tau_create_task(void)
{
    tau_say("a task has no profile of its own; its timers count for the thread that runs them");
    return Tau_get_thread();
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

/* The label becomes part of the files' names. */
static void dump_labelled(const char *prefix, const char *label)
{
    char whole[NAME_MAX / 2];
    snprintf(whole, sizeof whole, "%s__%.100s__", prefix, label ? label : "");
    for (char *at = whole; (at = strpbrk(at, " /"));)
        *at = '-';
    write_files(whole);
}

int Tau_dump_dated(const char *prefix)
{
    KEEP_ERRNO;
    char date[64];
    struct tm parts;
    strftime(date, sizeof date, "%a-%b-%d-%H:%M:%S-%Y", localtime_r(&(time_t){time(NULL)}, &parts));
    dump_labelled(prefix, date);
    return 0;
}

int Tau_dump_incr(void)
{
    return Tau_dump_dated("dump");
}

void Tau_profile_snapshot(const char *name)
{
    dump_labelled("snapshot", name);
}

void Tau_profile_snapshot_1l(const char *name, int number)
{
    char label[100];
    snprintf(label, sizeof label, "%.80s %d", name ? name : "", number);
    dump_labelled("snapshot", label);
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
