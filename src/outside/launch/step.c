#include "launch/step.h"

#include <errno.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/installation.h"
#include "base/processes.h"
#include "launch/allocation.h"
#include "launch/environment.h"
#include "launch/launch.h"
#include "launch/member.h"
#include "node/revival.h"
#include "segment/preload.h"
#include "store/spool.h"

#define OPT_OUT_FILE ".eaves-off"

/* Its title is "slurmstepd: [JOB.STEP]". */
static bool is_under_batch_daemon(void)
{
    int64_t pid = getppid();
    while (pid > 1 && strcmp(process_status_of(pid).name, "slurmstepd") != 0)
        pid = process_status_of(pid).parent;
    text_list title = process_words(pid, "cmdline");
    bool is_batch = title.count && strstr(title.items[0], ".batch]");
    text_list_free(&title);
    return is_batch;
}

/* NULL for a batch script, which has the variables of any step that submitted it. Slurm's own steps
 * have numbers near 2^32. */
static const char *step_name(void)
{
    const char *step = getenv("SLURM_STEP_ID");
    return step && strtoul(step, NULL, 10) <= INT32_MAX && !is_under_batch_daemon() ? step : NULL;
}

static bool name_run(const struct step_request *request, const char *user, struct member *member,
                     struct error *error)
{
    const char *job = getenv("SLURM_JOB_ID"), *step = step_name();
    if (!job || strchr(job, '/') || (step && strchr(step, '/')))
        return fail(error, "this is no task of Slurm's; run it from a TaskProlog and a TaskEpilog");
    char *name = text_format("%s/%s/%s.%s", request->site_folder, user, job, step ? step : "batch");
    int size = step ? number_in_environment("SLURM_STEP_NUM_TASKS", 1) : 1;
    *member =
        (struct member){.run = {.sample_period = request->sample_period,
                                .user = geteuid(),
                                .is_step = true,
                                .may_slow = request->may_slow},
                        .task = {TASK_MAGIC, step ? number_in_environment("SLURM_PROCID", 0) : 0,
                                 size, .least_size = size}};
    bool is_named = launch_resolve_output(name, &member->run, error);
    member->run.id = hash_bytes((uint64_t)number_in_environment("SLURM_RESTART_COUNT", 0),
                                member->run.output, strlen(member->run.output));
    free(name);
    return is_named;
}

static bool has_opted_out(void)
{
    const struct passwd *user = getpwuid(getuid());
    char *path = text_format("%s/" OPT_OUT_FILE, user ? user->pw_dir : "");
    bool has_file = !access(path, F_OK);
    free(path);
    return has_file || getenv(OFF_VARIABLE);
}

/* A run that the task inherits is its user's own, or that of the mpirun whose daemon it is. */
static bool is_wanted(void)
{
    bool is_interactive = getenv("SLURM_PTY_PORT");
    return !getenv(RUN_VARIABLE) && !is_interactive && !has_opted_out();
}

/* Only a site's folder that is setgid names a group that may read. Where users make their own
 * folders, another may have made this one first. */
static bool make_private_folder(const char *site_folder, const char *user, struct error *error)
{
    struct stat site, own;
    if (stat(site_folder, &site))
        return fail(error, "cannot use %s: %s; create it", site_folder, strerror(errno));
    if (site.st_mode & S_IWOTH && !(site.st_mode & S_ISVTX))
        return fail(error, "users could replace each other's folders in %s; run `chmod +t` on it",
                    site_folder);
    char *folder = text_format("%s/%s", site_folder, user);
    bool has_staff = site.st_mode & S_ISGID;
    umask(S_IWGRP | S_IRWXO);
    mkdir(folder, has_staff ? S_IRWXU | S_IRGRP | S_IXGRP : S_IRWXU);
    bool is_found = !lstat(folder, &own);
    mode_t for_staff = is_found && has_staff && own.st_gid == site.st_gid ? S_IRGRP | S_IXGRP : 0;
    bool is_private = is_found && S_ISDIR(own.st_mode) && own.st_uid == geteuid() &&
                      !(own.st_mode & (S_IRWXG | S_IRWXO) & ~for_staff);
    if (!is_private)
        fail(error,
             "%s is not a private folder of this user's; remove it, or run `chmod 700` on it",
             folder);
    free(folder);
    return is_private;
}

/* A damaged runtime would end every program of the task, or have the loader complain in each. */
static bool try_runtime(struct error *error)
{
    char *gate = installation_runtime(true, GATE_SUFFIX);
    char *environment[] = {text_format("LD_PRELOAD=%s", gate), NULL};
    int complaints = memfd_create("complaints", MFD_CLOEXEC), status = 1;
    pid_t trial = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    if (!posix_spawn(&trial, "/bin/true", &actions, NULL, (char *[]){"true", NULL}, environment))
        waitpid(trial, &status, 0);
    bool works =
        (!status && !lseek(complaints, 0, SEEK_END)) ||
        fail(error, "%s cannot be preloaded; install eaves again, in a path without blanks", gate);
    posix_spawn_file_actions_destroy(&actions);
    close(complaints);
    free(environment[0]);
    free(gate);
    return works;
}

static void print_exports(const struct member *member, const char *preload, FILE *exports)
{
    text_list before = {0};
    if (preload)
        setenv("LD_PRELOAD", preload, true);
    for (char **entry = environ; *entry; entry++)
        text_list_copy(&before, *entry);
    environment_export(&member->run, true);
    for (char **entry = environ; *entry; entry++) {
        bool is_new = !strchr(*entry, '\n');
        LIST_EACH (old, before)
            is_new &= strcmp(*old, *entry) != 0;
        if (is_new)
            fprintf(exports, "export %s\n", *entry);
    }
    text_list_free(&before);
}

bool step_begin(const struct step_request *request, FILE *exports, struct error *error)
{
    struct member member;
    if (!is_wanted())
        return true;
    struct allocation allocation = allocation_read(); /* Looking a user up may ask a server. */
    bool is_first = is_first_task_of_node();
    if (!launch_check_installation(true, error) || !try_runtime(error) ||
        !make_private_folder(request->site_folder, allocation.user, error) ||
        !name_run(request, allocation.user, &member, error) ||
        !spool_create(&member.run, is_first, error))
        return false;
    struct task *task = &member.task;
    task->pid = number_in_environment("SLURM_TASK_PID", getppid());
    task->birth = process_status_of(task->pid).birth;
    task->omits_source = true;
    task->allocation = allocation;
    task->started = clock_read(CLOCK_REALTIME);
    if (is_first)
        collectors_revive_all(installation_command());
    if (!member_join(&member))
        return fail(error, "cannot use " SHARED_MEMORY ": %s", strerror(errno));
    print_exports(&member, request->preload, exports);
    return true;
}

void step_end(const struct step_request *request)
{
    struct member member;
    if (!name_run(request, allocation_read().user, &member, &(struct error){""}) ||
        !member_rejoin(&member))
        return;
    umask(S_IWGRP | S_IRWXO);
    member.task.ended = clock_read(CLOCK_REALTIME);
    member_save(&member);
    member_release(&member);
    member_conclude(&member, &(struct publication){0});
}
