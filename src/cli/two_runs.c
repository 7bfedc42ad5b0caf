#include "cli/two_runs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/installation.h"
#include "base/text.h"
#include "cli/results.h"
#include "collect/environment.h"
#include "collect/join.h"
#include "collect/launch.h"
#include "collect/program.h"
#include "collect/supervise.h"
#include "machine/machine.h"

#define PATIENCE_FOR_INPUT 500 /* milliseconds */
#define PIPED_INPUT \
    "piped standard input cannot feed two runs; put it in a file, and name that with --input FILE"

enum input { INPUT_REPEATS, INPUT_SILENT, INPUT_PIPED };

/* Scripts and remote shells leave pipes open that nobody writes to, and those do no harm. */
static enum input probe_input(int patience)
{
    struct stat status;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    int waiting = 0;
    if (fstat(STDIN_FILENO, &status) || (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)))
        return INPUT_REPEATS;
    if (poll(&input, 1, patience) <= 0)
        return INPUT_SILENT;
    return !ioctl(STDIN_FILENO, FIONREAD, &waiting) && waiting ? INPUT_PIPED : INPUT_REPEATS;
}

static bool open_input(const char *path, struct error *error)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &status))
        return fail(error, "cannot read %s: %s; give --input a file", path, strerror(errno));
    if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
        return fail(error, "%s cannot be read twice; give --input a plain file", path);
    fcntl(file, F_SETFL, 0);
    if (file != STDIN_FILENO && dup2(file, STDIN_FILENO) >= 0)
        close(file);
    return true;
}

/* One `eaves run`, whose result waits beside the output in case the job ends before the join. */
struct pass {
    char *path;
    char *counting; /* the option that makes it count, or NULL */
    int status;
    struct result result;
};

static text_list command_of(const struct arguments *arguments, const struct pass *pass)
{
    text_list words = {0};
    *LIST_ADD(words) = text_copy(installation_command());
    *LIST_ADD(words) = text_copy("run");
    LIST_EACH (given, arguments->given) {
        const struct verb_option *option = &arguments->verb->options[given->option];
        if (given->option >= RUN_RATE &&
            given->option < (pass->counting ? RUN_OPTION_COUNT : RUN_COUNT_REGION))
            *LIST_ADD(words) =
                text_format("--%s%s%s", option->name, option->value ? "=" : "", given->value);
    }
    *LIST_ADD(words) = text_format("--output=%s", pass->path);
    *LIST_ADD(words) = text_copy("--quiet");
    if (pass->counting)
        *LIST_ADD(words) = text_copy(pass->counting);
    *LIST_ADD(words) = text_copy("--");
    for (char **word = arguments->rest; *word; word++)
        *LIST_ADD(words) = text_copy(*word);
    *LIST_ADD(words) = NULL;
    return words;
}

static bool run_pass(const struct arguments *arguments, const char *output, struct pass *pass,
                     struct error *error)
{
    struct supervision supervision;
    struct sigaction on_child;
    sigset_t mask;
    pass->path =
        text_format("%.*s.%s-%d" RESULT_SUFFIX, (int)(strlen(output) - strlen(RESULT_SUFFIX)),
                    output, pass->counting ? "counted" : "native", getpid());
    text_list words = command_of(arguments, pass);
    setenv(POOL_VARIABLE, "1000000000", true); /* Work is joined to times thread by thread. */
    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaction(SIGCHLD, NULL, &on_child);
    bool started = supervise_start(&supervision, words.items, error);
    if (started)
        pass->status = supervise_wait(&supervision);
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    text_list_free(&words);
    return started && result_read(&pass->result, pass->path, error);
}

/* The login node is not the machine that ran the program. */
static void add_roofs(struct result *result)
{
    char host[HOST_NAME_MAX + 1] = "";
    bool ran_here = false;
    gethostname(host, HOST_NAME_MAX);
    LIST_EACH (process, result->processes)
        ran_here |=
            process_is_member(process) && !strcmp(result->nodes.items[process->node].name, host);
    struct result machine = {0};
    struct error error;
    if (!ran_here && !join_kept_machine(result))
        result_warn(result, "No roofs were measured, because the program ran on other nodes. Run "
                            "`eaves machine -o FILE` on one of them, and `eaves join` that.");
    else if (ran_here && machine_obtain(&machine, false, &error))
        join_machine(result, &machine);
    else if (ran_here)
        result_warn(result, "No roofs were measured: %s.", error.message);
    result_free(&machine);
}

/* Whatever goes wrong from here on, the native profile is delivered. */
static bool count_and_join(const struct arguments *arguments, const char *output,
                           struct pass *native, struct pass *counted)
{
    struct error error;
    if (!arguments->values[RUN_QUIET])
        say("run 2 of 2: counting");
    bool ran = run_pass(arguments, output, counted, &error);
    if (ran && !result_has_counts(&counted->result)) {
        join_warnings(&native->result, &counted->result);
        return true;
    }
    if (!ran || !join_counts(&native->result, &counted->result, &error)) {
        result_warn(&native->result, "This is only the native profile: %s.", error.message);
        return false;
    }
    if (!WIFSIGNALED(counted->status))
        add_roofs(&native->result);
    return true;
}

static bool prepare(const struct arguments *arguments, struct run *run, enum input *input,
                    struct error *error)
{
    if (environment_task().size > 1)
        return fail(error,
                    "a launcher cannot start its ranks twice; put it inside, as in `eaves "
                    "%s -- mpirun ./app`, or `eaves join` two runs",
                    arguments->verb->name);
    if (!program_check(arguments->rest[0], error) ||
        !launch_resolve_output(run_options_output(arguments), run, error) ||
        (arguments->values[TWO_RUNS_INPUT] &&
         !open_input(arguments->values[TWO_RUNS_INPUT], error)))
        return false;
    *input = probe_input(PATIENCE_FOR_INPUT);
    if (*input == INPUT_PIPED)
        usage_error(arguments->verb, PIPED_INPUT);
    return true;
}

int two_runs(const struct arguments *arguments, struct two_runs_hooks hooks)
{
    struct run target;
    struct error error;
    struct pass native = {0}, counted = {0};
    struct publication publication;
    enum input input = INPUT_REPEATS;
    run_options_require_counting();
    if (!prepare(arguments, &target, &input, &error)) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    if (!arguments->values[RUN_QUIET])
        say("the program runs twice: natively for its time, then counted for its work");
    off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    /* Without a result, `eaves run` has said why. */
    if (!run_pass(arguments, target.output, &native, &error))
        supervise_exit_like(native.status ? native.status : W_EXITCODE(EXIT_FAILURE, 0));
    lseek(STDIN_FILENO, start, SEEK_SET);
    bool is_used = false;
    counted.counting = hooks.counting_option ? hooks.counting_option(arguments, &native.result)
                                             : text_copy("--count");
    if (WIFSIGNALED(native.status))
        result_warn(&native.result,
                    "This is only the native profile, because that run was killed.");
    else if (input == INPUT_SILENT && probe_input(0) != INPUT_SILENT)
        result_warn(&native.result, "This is only the native profile: " PIPED_INPUT ".");
    else
        is_used = count_and_join(arguments, target.output, &native, &counted);
    if (is_used && hooks.finish)
        hooks.finish(arguments, &native.result);
    if (publish_result(&native.result, target.output, &publication)) {
        unlink(native.path);
        if (is_used)
            unlink(counted.path);
    }
    if (publication.path[0] && !arguments->values[RUN_QUIET])
        print_summary(&publication);
    if (publication.trouble.message[0])
        say("%s", publication.trouble.message);
    supervise_exit_like(native.status ? native.status : counted.status);
}
