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
#include "launch/environment.h"
#include "launch/launch.h"
#include "launch/program.h"
#include "launch/supervise.h"
#include "merge/join.h"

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

/* As a shell's <(...) gives, also after an option's = sign. */
static const char *find_pipe(char *const *command)
{
    struct stat status;
    for (; *command; command++) {
        const char *path =
            **command == '-' && strchr(*command, '=') ? strchr(*command, '=') + 1 : *command;
        if (!stat(path, &status) && S_ISFIFO(status.st_mode) &&
            !text_matches(path, "/dev/@(std@(out|err)|fd/[12])", 0))
            return path;
    }
    return NULL;
}

/* One `eaves run`, whose result waits beside the output in case the job ends before the join. */
struct pass {
    char *path;
    char *counting; /* the option that makes it count, or NULL */
    int status;
    bool was_interrupted;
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
    struct supervision supervision = {0};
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
    pass->status = started ? supervise_wait(&supervision) : 0;
    pass->was_interrupted = started && supervision.was_interrupted;
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    text_list_free(&words);
    return started && result_read(&pass->result, pass->path, error);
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
        result_warn(&native->result, WARNING("only_native"), "This is only the native profile: %s.",
                    error.message);
        return false;
    }
    return true;
}

static bool prepare(const struct arguments *arguments, struct run *run, enum input *input,
                    struct error *error)
{
    if (environment_task().size > 1)
        return fail(error, "a launcher cannot start its ranks twice; leave out --two-runs, put the "
                           "launcher inside, or `eaves join` two runs");
    if (!program_check(arguments->rest[0], error) ||
        !launch_resolve_output(run_options_output(arguments), run, error))
        return false;
    const char *pipe = find_pipe(arguments->rest);
    if (pipe)
        usage_error(arguments->verb,
                    "the pipe %s cannot serve two runs; use a file, or leave out --two-runs", pipe);
    *input = probe_input(PATIENCE_FOR_INPUT);
    if (*input == INPUT_PIPED)
        usage_error(arguments->verb, PIPED_INPUT);
    return true;
}

int two_runs(const struct arguments *arguments, const char *analysed_rank,
             const struct finisher *finisher)
{
    struct run target;
    struct error error;
    struct pass native = {0}, counted = {0};
    struct publication publication;
    enum input input = INPUT_REPEATS;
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
    counted.counting =
        analysed_rank ? text_format("--analyse-rank=%s", analysed_rank) : text_copy("--count");
    if (native.status || native.was_interrupted)
        result_warn(&native.result, WARNING("only_native"),
                    "This is only the native profile, because that run %s.",
                    WIFSIGNALED(native.status) || native.was_interrupted ? "got a signal"
                                                                         : "failed");
    else if (input == INPUT_SILENT && probe_input(0) != INPUT_SILENT)
        result_warn(&native.result, WARNING("only_native"),
                    "This is only the native profile: " PIPED_INPUT ".");
    else
        is_used = count_and_join(arguments, target.output, &native, &counted);
    if (is_used)
        finisher->finish(&native.result, finisher->argument);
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
