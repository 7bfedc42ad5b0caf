#include "cli/run_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/results.h"
#include "launch/launch.h"
#include "launch/supervise.h"
#include "planner/planner.h"
#include "segment/gpu_variables.h"
#include "segment/launchers.h"
#include "segment/node.h"
#include "store/command_line.h"
#include "store/task.h"

static bool take_rank(const char **text, long *rank)
{
    char *end = NULL;
    *text += strspn(*text, " ");
    *rank = strtol(*text, &end, 10);
    bool is_rank = isdigit((unsigned char)**text) && *rank <= INT32_MAX;
    *text = end + strspn(end, " ");
    return is_rank;
}

/* Also tells whether the list has `wanted`. */
static bool is_rank_list(const char *text, int64_t wanted, bool *has_wanted)
{
    for (long first, last;; text++) {
        if (!take_rank(&text, &first))
            return false;
        last = first;
        if (*text == '-' && (text++, !take_rank(&text, &last) || last < first))
            return false;
        *has_wanted |= wanted >= first && wanted <= last;
        if (*text != ',')
            return !*text;
    }
}

const char *run_options_output(const struct arguments *arguments)
{
    return arguments->values[RUN_OUTPUT] ? arguments->values[RUN_OUTPUT] : "profile";
}

int64_t run_options_sample_period(const struct arguments *arguments)
{
    return SECOND / option_number(arguments, RUN_RATE, 1, 100000, DEFAULT_RATE);
}

/* These two are 0 unless they were given. */
static int64_t log_bytes(const struct arguments *arguments)
{
    return option_number(arguments, RUN_LOG_SIZE, SMALLEST_LOG >> 10, LARGEST_LOG >> 10, 0) << 10;
}

int64_t run_options_end_hang(const struct arguments *arguments)
{
    return option_number(arguments, RUN_END_HANG, 1, 1000000, 0) * SECOND;
}

char *run_options_tags(const struct arguments *arguments)
{
    char *lines = text_copy("");
    LIST_EACH (given, arguments->given) {
        if (given->option != RUN_TAG)
            continue;
        if (given->value[0] == '=' || !strchr(given->value, '=') || strchr(given->value, '\n'))
            usage_error(arguments->verb, "--tag takes KEY=VALUE on one line, not \"%.100s\"",
                        given->value);
        char *masked = command_line_mask(given->value);
        text_append(&lines, "%s\n", masked);
        free(masked);
    }
    if (strlen(lines) > LONGEST_TAGS)
        usage_error(arguments->verb, "all tags together may have %d bytes", LONGEST_TAGS);
    return lines;
}

void run_options_require_counting(void)
{
    if (CAN_COUNT)
        return;
    say("counting is not available on this CPU, only on x86-64; use a plain `eaves run`");
    exit(EXIT_FAILURE);
}

void run_options_check(const struct arguments *arguments)
{
    const char *ranks = arguments->values[RUN_COUNT_RANKS];
    const char *region = arguments->values[RUN_COUNT_REGION];
    if (!arguments->rest_count)
        usage_error(arguments->verb, "no program to run; put it after --");
    run_options_sample_period(arguments);
    log_bytes(arguments);
    run_options_end_hang(arguments);
    free(run_options_tags(arguments));
    if (ranks && !is_rank_list(ranks, 0, &(bool){false}))
        usage_error(arguments->verb, "--count-ranks takes a list like 0,4-7, not \"%s\"", ranks);
    if (region && strlen(region) > LONGEST_COUNTED_REGION)
        usage_error(arguments->verb, "--count-region takes a name of at most %d bytes",
                    LONGEST_COUNTED_REGION);
}

static void set_or_unset(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

void run_options_export(const struct arguments *arguments, enum counting counting)
{
    const char *const *values = arguments->values;
    const char *region = values[RUN_COUNT_REGION];
    if (values[RUN_INCLUDE])
        setenv(INCLUDE_VARIABLE, values[RUN_INCLUDE], true);
    if (values[RUN_EXCLUDE])
        setenv(EXCLUDE_VARIABLE, values[RUN_EXCLUDE], true);
    if (values[RUN_NO_SOURCE])
        setenv(NO_SOURCE_VARIABLE, "1", true);
    if (values[RUN_NO_GPU])
        setenv(NO_GPU_VARIABLE, "1", true);
    if (values[RUN_NO_ANNOTATIONS])
        setenv(NO_ANNOTATIONS_VARIABLE, "1", true);
    char *log = text_format("%ld", log_bytes(arguments));
    if (values[RUN_LOG_SIZE])
        setenv(LOG_VARIABLE, log, true);
    free(log);
    /* Inside a counted run, a plain `eaves run` goes on counting. */
    if (!counting && getenv(RUN_VARIABLE))
        return;
    const char *modes[] = {NULL, COUNT_EXACTLY,
                           values[RUN_EXACT_MASKS] ? COUNT_EXACTLY_FOR_RATES : COUNT_FOR_RATES};
    set_or_unset(COUNT_VARIABLE, modes[counting]);
    set_or_unset(COUNT_REGION_VARIABLE, region && strcmp(region, GLOBAL_NAME) != 0 ? region : NULL);
    unsetenv(PLAN_VARIABLE);
    unsetenv(ANALYSE_VARIABLE);
    set_or_unset(COUNT_RANKS_VARIABLE, values[RUN_COUNT_RANKS]);
}

void run_options_export_plan(const struct plan *plan, const char *text)
{
    setenv(PLAN_VARIABLE, text, true);
    if (plan_measures(plan))
        setenv(COUNT_VARIABLE, COUNT_TOTALS, false);
    PLAN_EACH (note, plan->notes)
        if (launched_task().rank == 0)
            say("%s", *note);
}

const char *run_options_analysed_rank(const struct arguments *arguments, int option)
{
    const char *text = arguments->values[option], *counted = arguments->values[RUN_COUNT_RANKS];
    if (!text || !strcasecmp(text, ANY_RANK))
        return ANY_RANK;
    int64_t rank = option_number(arguments, option, 0, INT32_MAX, NONE);
    bool is_listed = false;
    if (counted && is_rank_list(counted, rank, &is_listed) && !is_listed)
        usage_error(arguments->verb, "rank %ld is to be analysed, so add it to --count-ranks",
                    rank);
    return text;
}

int run_options_launch(const struct arguments *arguments, const struct finisher *finisher)
{
    char *tags = run_options_tags(arguments);
    struct launch_request request = {
        .tags = tags,
        .command = arguments->rest,
        .output = run_options_output(arguments),
        .sample_period = run_options_sample_period(arguments),
        .end_hang = run_options_end_hang(arguments),
        /* Rates and traces rest on samples. */
        .may_slow = !arguments->values[RUN_RATE] && !getenv(COUNT_VARIABLE),
        .with_mpi = !arguments->values[RUN_NO_MPI],
        .finisher = finisher,
    };
    struct launch_outcome outcome;
    struct error error;
    bool was_started = launch(&request, &outcome, &error);
    free(tags);
    if (!was_started) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    if (outcome.publication.path[0] && !arguments->values[RUN_QUIET])
        print_summary(&outcome.publication);
    if (outcome.publication.trouble.message[0])
        say("%s", outcome.publication.trouble.message);
    supervise_exit_like(outcome.status);
}
