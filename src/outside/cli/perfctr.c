#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/run_options.h"
#include "launch/launch.h"
#include "launch/program.h"
#include "launch/supervise.h"
#include "perfctr/cpu_list.h"
#include "perfctr/environment.h"
#include "perfctr/listings.h"
#include "perfctr/output.h"
#include "perfctr/timeline.h"

#define SAMPLE_PERIOD (4 * MILLISECOND)

enum {
    CPUS,
    PINNED_CPUS,
    GROUP,
    MARKERS,
    GROUPS,
    HELP,
    EVENTS,
    SEARCH,
    INFO,
    CSV,
    OUTPUT,
    TIMELINE,
    STETHOSCOPE,
    ROTATION,
    STATISTICS,
    ZEROES,
    SKIP,
    FORCE,
    MODE,
    VERBOSITY,
    VERSION,
    GPUS,
    GPU_GROUP,
    AMD_GPUS,
    AMD_GPU_GROUP
};

static const struct verb_option options[] = {
    [CPUS] = {"cpus", 'c', "LIST", "The CPUs, as 0,2-5 or S0:0-3 or E:N:4:1:2; threads may move"},
    [PINNED_CPUS] = {"pin", 'C', "LIST", "The same, and pin the threads to them"},
    [GROUP] = {"group", 'g', "SET", "A group, its file, or EVENT:COUNTER,...; may be repeated"},
    [MARKERS] = {"marker", 'm', NULL, "Report each marker's region, and not the whole run"},
    [GROUPS] = {"groups", 'a', NULL, "List the groups"},
    [HELP] = {"describe", 'H', NULL, "Describe the groups of -g"},
    [EVENTS] = {"events", 'e', NULL, "List the events"},
    [SEARCH] = {"search", 'E', "TEXT", "List the events whose names hold this"},
    [INFO] = {"info", 'i', NULL, "Describe the CPU"},
    [CSV] = {"csv", 'O', NULL, "Print CSV"},
    [OUTPUT] = {"output", 'o', "FILE",
                "To a .txt, .json, .xml or CSV file; %h, %p, %j and %r are replaced"},
    [TIMELINE] = {"timeline", 't', "TIME", "Print a line on stderr at this interval, as 500ms"},
    [STETHOSCOPE] = {"stethoscope", 'S', "TIME", "Measure the CPUs for this long, with no program"},
    [ROTATION] = {"rotation", 'T', "TIME", "Accepted; the kernel rotates the groups"},
    [STATISTICS] = {"stats", 0, NULL, "STAT tables also for one thread"},
    [ZEROES] = {"zeroes", 'Z', NULL, "Show undefined values as 0, and not as -"},
    [SKIP] = {"skip", 's', "HEX", "A mask of the created threads to leave unpinned"},
    [FORCE] = {"force", 'f', NULL, "Accepted; no counter is ever taken from another tool"},
    [MODE] = {"mode", 'M', "N", "Accepted; eaves always uses perf_event_open"},
    [VERBOSITY] = {"verbose", 'V', "N", "From 0 to 3; passed on as LIKWID_DEBUG"},
    [VERSION] = {"version", 'v', NULL, "Print the version"},
    [GPUS] = {"gpus", 'G', "LIST", "The NVIDIA GPUs, as the program numbers them (0)"},
    [GPU_GROUP] = {"gpugroup", 'W', "SET", "Their group, its file, or a list of NVIDIA's metrics"},
    [AMD_GPUS] = {"rocmgpus", 'I', "LIST", "The AMD GPUs (0), whose markers get times and calls"},
    [AMD_GPU_GROUP] = {"rocmgroup", 'R', "SET", "Accepted; AMD's counters are not read"},
    {0},
};

struct session {
    const struct arguments *arguments;
    struct planner planner;
    const char *plan_text;
    char *sets; /* as LIKWID_EVENTS has them */
    id_list cpus;
    struct gpu_request gpus[2]; /* NVIDIA's and AMD's */
    struct perfctr_output output;
};

/* In nanoseconds; 0 if the option is absent. */
static int64_t duration_of(const struct arguments *arguments, int option)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"s", SECOND}, {"ms", MILLISECOND}, {"us", MICROSECOND}};
    const char *text = arguments->values[option];
    char *unit = NULL;
    double number = text ? strtod(text, &unit) : 0;
    for (size_t i = 0; text && i < LENGTH(units); i++)
        if (!strcasecmp(unit, units[i].name) && number * (double)units[i].length >= MICROSECOND &&
            number < 1e9)
            return (int64_t)(number * (double)units[i].length);
    if (text)
        usage_error(arguments->verb, "-%c takes a time with s, ms or us, as 500ms, not \"%s\"",
                    options[option].letter, text);
    return 0;
}

static void check_gpu_options(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    int groups = 0;
    LIST_EACH (given, arguments->given)
        groups += given->option == GPU_GROUP;
    if (groups > 1)
        usage_error(arguments->verb,
                    "a GPU counts one set in a run; give -W once, and run again for the next");
    if (values[GPUS] && !groups)
        usage_error(arguments->verb, "name the GPUs' group with -W; -a lists the groups");
    if (groups && (values[TIMELINE] || values[STETHOSCOPE]))
        usage_error(arguments->verb, "-t and -S are only for CPUs; leave out -W");
    if ((values[AMD_GPUS] || values[AMD_GPU_GROUP]) && !values[MARKERS])
        usage_error(arguments->verb,
                    "on AMD's GPUs only markers are timed; add -m, or use `eaves run`");
}

static void check_options(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    check_gpu_options(arguments);
    for (int option = TIMELINE; option <= ROTATION; option++)
        duration_of(arguments, option);
    option_number(arguments, MODE, -1, 1, 0);
    option_number(arguments, VERBOSITY, 0, 3, 0);
    if (values[SKIP] && !text_matches(values[SKIP], "?(0[xX])+([0-9a-fA-F])", 0))
        usage_error(arguments->verb, "-s takes a hexadecimal mask, not \"%s\"", values[SKIP]);
    if (!!values[MARKERS] + !!values[TIMELINE] + !!values[STETHOSCOPE] > 1)
        usage_error(arguments->verb, "give only one of -m, -t and -S");
    if (!values[GROUP] && !values[GPU_GROUP] && !values[AMD_GPU_GROUP] && !values[AMD_GPUS])
        usage_error(arguments->verb, "name a group or events with -g; -a lists the groups");
    if (!values[HELP] && !arguments->rest_count == !values[STETHOSCOPE])
        usage_error(arguments->verb, "give either a program to run, or -S TIME");
}

static void make_plan(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    struct error error;
    session->planner.flags = arguments->values[MARKERS] ? PLAN_SWITCHES : 0;
    session->planner.is_for_cpus = arguments->values[STETHOSCOPE];
    LIST_EACH (given, arguments->given) {
        if (given->option == GROUP && !planner_add(&session->planner, given->value, &error))
            usage_error(arguments->verb, "%s", error.message);
        if (given->option == GROUP)
            text_append(&session->sets, "%s%s", session->sets ? "|" : "", given->value);
    }
    if (session->sets && !(session->plan_text = planner_finish(&session->planner, &error)))
        usage_error(arguments->verb, "%s", error.message);
}

static void make_gpu_requests(struct session *session)
{
    const char *const *values = session->arguments->values;
    const char *lists[] = {values[GPUS], values[AMD_GPUS]};
    struct error error;
    session->gpus[0].set = values[GPU_GROUP];
    session->gpus[1].set = values[AMD_GPU_GROUP] ? values[AMD_GPU_GROUP]
                           : values[AMD_GPUS]    ? "Custom"
                                                 : NULL;
    for (size_t i = 0; i < LENGTH(lists); i++) {
        struct gpu_request *request = &session->gpus[i];
        request->interface = i ? GPU_HIP : GPU_CUDA;
        if (request->set && !(gpu_request_read(request, lists[i] ? lists[i] : "0", &error) &&
                              (values[HELP] || gpu_request_check(request, &error))))
            usage_error(session->arguments->verb, "%s", error.message);
    }
    if (values[AMD_GPU_GROUP])
        say("AMD's counters are not read, so markers have only times and calls; use rocprofv3 for "
            "more");
}

static void add_gpu_tables(struct session *session, const struct result *result)
{
    bool has_markers = session->arguments->values[MARKERS];
    struct grid_options grid_options = session->output.options;
    grid_options.is_for_gpus = true;
    for (const struct gpu_request *request = session->gpus;
         request < session->gpus + LENGTH(session->gpus); request++) {
        sheet_list sheets = sheets_of_gpus(request, result, has_markers);
        grids_add(&session->output.of_gpus, &request->plan, &sheets, grid_options);
        if (request->set && !sheets.count)
            say(has_markers ? "no GPU marker's region was finished; build with -DLIKWID_NVMON or "
                              "-DLIKWID_ROCMON"
                            : "the program did not start CUDA, or did not exit normally, so there "
                              "is no table for GPUs");
        sheets_free(&sheets);
    }
}

static bool choose_cpus(struct session *session, struct error *error)
{
    const char *const *values = session->arguments->values;
    const char *list = values[PINNED_CPUS] ? values[PINNED_CPUS]
                       : values[CPUS]      ? values[CPUS]
                                           : "N";
    struct topology topology;
    bool is_loaded = topology_load(&topology, error);
    if (is_loaded && !cpu_list_read(&topology, list, &session->cpus, error))
        usage_error(session->arguments->verb, "in the CPU list \"%.100s\", %s", list,
                    error->message);
    topology_free(&topology);
    return is_loaded;
}

static void print_result(struct session *session, const char *path)
{
    const struct plan *plan = &session->planner.plan;
    bool has_markers = session->arguments->values[MARKERS];
    struct result result;
    struct error error;
    if (result_read(&result, path, &error)) {
        sheet_list sheets =
            (has_markers ? sheets_of_markers : sheets_of_run)(plan, &result, &session->cpus);
        add_gpu_tables(session, &result);
        perfctr_output_print(&session->output, plan, &sheets, &result);
        if (has_markers && session->sets && !sheets.count)
            say("no marker's region was finished; build with -DLIKWID_PERFMON, or leave out -m");
        sheets_free(&sheets);
    } else {
        say("%s", error.message);
    }
    result_free(&result);
}

static void export_environment(struct session *session, const char *folder)
{
    const struct arguments *arguments = session->arguments;
    const char *const *values = arguments->values;
    char *marker_file = text_format("%s/likwid_%d.txt", folder, getpid());
    likwid_environment_export(
        &(struct likwid_environment){values[PINNED_CPUS], values[MARKERS] && session->sets,
                                     values[FORCE], option_number(arguments, VERBOSITY, 0, 3, 0),
                                     values[SKIP], session->sets, marker_file},
        &session->cpus);
    unsetenv(COUNT_VARIABLE);
    unsetenv(PLAN_VARIABLE);
    if (session->sets)
        run_options_export_plan(&session->planner.plan, session->plan_text);
    for (size_t i = 0; i < LENGTH(session->gpus); i++)
        if (session->gpus[i].set)
            gpu_request_export(&session->gpus[i], values[MARKERS]);
    free(marker_file);
}

/* The result is only a step on the way, so it lies in a folder of its own on this node. */
static bool measure_program(struct session *session, int *status, struct error *error)
{
    const struct arguments *arguments = session->arguments;
    char *folder = text_format("%s/eaves-XXXXXX", temporary_folder());
    bool is_ready = mkdtemp(folder) || fail(error, "cannot write in %s: %s; set TMPDIR",
                                            temporary_folder(), strerror(errno));
    char *name = text_format("%s/perfctr", folder);
    struct run run;
    struct launch_outcome outcome = {0};
    if (is_ready && (is_ready = launch_resolve_output(name, &run, error))) {
        export_environment(session, folder);
        struct timeline timeline = {&session->planner.plan, &session->cpus, run.output,
                                    duration_of(arguments, TIMELINE),
                                    arguments->values[CSV] ? ',' : ' '};
        pid_t watcher = timeline.interval ? timeline_start(&timeline) : 0;
        is_ready = launch(&(struct launch_request){.command = arguments->rest,
                                                   .output = name,
                                                   .sample_period = SAMPLE_PERIOD,
                                                   .with_mpi = true,
                                                   .is_alone = true},
                          &outcome, error);
        timeline_stop(watcher);
    }
    if (outcome.publication.path[0])
        print_result(session, outcome.publication.path);
    if (outcome.publication.trouble.message[0])
        say("%s", outcome.publication.trouble.message);
    *status = outcome.status;
    folder_remove(folder);
    free(name);
    free(folder);
    return is_ready;
}

static void measure_cpus(struct session *session)
{
    const struct plan *plan = &session->planner.plan;
    sheet_list sheets =
        sheets_of_cpus(plan, &session->cpus, duration_of(session->arguments, STETHOSCOPE));
    perfctr_output_print(&session->output, plan, &sheets, NULL);
    sheets_free(&sheets);
}

static bool measure(struct session *session, int *status, struct error *error)
{
    const struct arguments *arguments = session->arguments;
    const char *const *values = arguments->values;
    session->output.options = (struct grid_options){values[STATISTICS], values[ZEROES], false};
    if (!choose_cpus(session, error) ||
        (arguments->rest_count && !program_check(arguments->rest[0], error)) ||
        !perfctr_output_open(&session->output, values[OUTPUT], values[CSV], error))
        return false;
    if (values[STETHOSCOPE])
        measure_cpus(session);
    return (values[STETHOSCOPE] || measure_program(session, status, error)) &&
           perfctr_output_close(&session->output, error);
}

static bool list(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    struct error ignored;
    if (values[VERSION])
        puts("likwid-perfctr -- eaves " EAVES_VERSION);
    else if (values[GROUPS])
        list_groups();
    else if (values[EVENTS] || values[SEARCH])
        list_events(values[SEARCH] ? values[SEARCH] : "");
    else
        return values[INFO] &&
               perfctr_output_open(&(struct perfctr_output){0}, NULL, false, &ignored);
    return true;
}

static int run(const struct arguments *arguments)
{
    static struct session session;
    struct error error;
    int status = 0;
    if (list(arguments))
        return EXIT_SUCCESS;
    check_options(arguments);
    session.arguments = arguments;
    make_plan(&session);
    make_gpu_requests(&session);
    if (arguments->values[HELP]) {
        list_help(&session.planner, &session.gpus[0]);
    } else if (!measure(&session, &status, &error)) {
        say("%s", error.message);
        return EXIT_FAILURE;
    }
    supervise_exit_like(status);
}

const struct verb perfctr_verb = {
    .name = "perfctr",
    .usage = "-g SET [OPTIONS] COMMAND...",
    .summary = "Measure counters, with the options and tables of likwid-perfctr\n\n"
               "Without hardware counters, the events that counting can know are counted.",
    .examples = "  eaves perfctr -C 0-3 -g FLOPS_DP -m ./app\n"
                "  eaves perfctr -g PAPI_FP_OPS,page-faults -O ./app\n"
                "  eaves perfctr -G 0 -W FLOPS_SP -m ./app\n"
                "  eaves perfctr -a\n",
    .options = options,
    .takes_command = true,
    .run = run,
};
