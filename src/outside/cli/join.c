#include <stdlib.h>

#include "cli/advice_options.h"
#include "cli/results.h"
#include "cli/verb.h"
#include "launch/launch.h"
#include "merge/join.h"
#include "node/recover.h"
#include "sources/accesses/tables.h"

enum { OUTPUT, QUIET, ADVICE };

static const struct verb_option options[] = {
    [OUTPUT] = {"output", 'o', "OUT", "Where to put the joined result"},
    [QUIET] = {"quiet", 'q', NULL, "Print no summary"},
    ADVICE_OPTIONS(ADVICE),
    {0},
};

/* At most one of each kind. */
struct inputs {
    struct result results[RUN_KIND_COUNT];
    const char *names[RUN_KIND_COUNT];
};

static bool read_input(struct inputs *inputs, const char *name, struct error *error)
{
    static const char *const kinds[RUN_KIND_COUNT] = {"native runs", "counted runs",
                                                      "results with rates", "machines"};
    struct result result;
    char *path = find_result(name);
    bool is_read = recover_and_read(path, &result, error);
    free(path);
    int64_t kind = is_read ? result.runs.items->kind : RUN_NATIVE;
    kind = kind == RUN_CORRECTED ? RUN_JOINED : kind;
    if (is_read && inputs->names[kind])
        is_read = fail(error,
                       "%s and %s are both %s; join one each of `eaves run`, `eaves run --count` "
                       "and `eaves machine`",
                       inputs->names[kind], name, kinds[kind]);
    if (!is_read) {
        result_free(&result);
        return false;
    }
    inputs->results[kind] = result;
    inputs->names[kind] = name;
    return true;
}

/* Returns the one that holds all, or NULL. */
static struct result *join(struct inputs *inputs, struct error *error)
{
    const char *const *names = inputs->names;
    struct result *counted = &inputs->results[RUN_COUNTED];
    struct result *base = &inputs->results[names[RUN_JOINED]   ? RUN_JOINED
                                           : names[RUN_NATIVE] ? RUN_NATIVE
                                                               : RUN_COUNTED];
    if (names[RUN_JOINED] && (names[RUN_NATIVE] || names[RUN_COUNTED])) {
        fail(error, "%s has times and work already; only `eaves machine` can be joined to it",
             names[RUN_JOINED]);
        return NULL;
    }
    if (names[RUN_NATIVE] && names[RUN_COUNTED] && !join_counts(base, counted, error))
        return NULL;
    if (names[RUN_MACHINE])
        join_machine(base, &inputs->results[RUN_MACHINE]);
    else if (!base->machines.count && counted->machines.count)
        join_machine(base, counted);
    else if (!base->machines.count)
        join_kept_machine(base);
    return base;
}

static int run(const struct arguments *arguments)
{
    bool adds_advice = arguments->values[ADVICE] || arguments->values[ADVICE + 1];
    advice_options_check(arguments, ADVICE);
    if (arguments->rest_count < 2 - adds_advice || !arguments->values[OUTPUT])
        usage_error(arguments->verb, "name two or three results, and the output with -o OUT");
    struct inputs inputs = {0};
    struct run target;
    struct publication publication = {0};
    struct error *error = &publication.trouble;
    bool done = launch_resolve_output(arguments->values[OUTPUT], &target, error);
    for (char **name = arguments->rest; done && *name; name++)
        done = read_input(&inputs, *name, error);
    struct result *joined = done ? join(&inputs, error) : NULL;
    done = joined && (!adds_advice || result_analysed(joined) ||
                      fail(error, "remarks and devices need an analysed run; use `eaves advise`, "
                                  "or `eaves run --analyse-rank N`"));
    if (done)
        advice_options_apply(arguments, ADVICE, joined);
    done = done && publish_result(joined, target.output, &publication);
    if (!done)
        say("%s", error->message);
    else if (!arguments->values[QUIET])
        print_summary(&publication);
    for (int kind = 0; kind < RUN_KIND_COUNT; kind++)
        result_free(&inputs.results[kind]);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb join_verb = {
    .name = "join",
    .usage = "FILE... -o OUT",
    .summary =
        "Join native, counted and machine results from separate jobs\n\n"
        "Time comes from the native run, and work from the counted one. Both must be of the\n"
        "same binaries. Without a machine, roofs kept for the nodes' CPU model are used.",
    .examples = "  srun eaves run -o native -- ./app\n"
                "  srun eaves run -o counted --count -- ./app\n"
                "  srun -n 1 --exclusive eaves machine -o node\n"
                "  eaves join native counted node -o roofline\n"
                "  eaves join profile --device mi300a --remarks build -o advice\n",
    .options = options,
    .run = run,
};
