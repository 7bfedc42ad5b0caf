/* Verbs that eaves starts for itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cli/verb.h"
#include "formats/likwid_helper.h"
#include "merge/review.h"
#include "node/collector.h"
#include "node/running_process.h"
#include "perfctr/stand_in.h"
#include "planner/planner.h"
#include "report/export_talp.h"
#include "report/export_tau.h"
#include "segment/launchers.h"
#include "segment/node.h"

/* Only a node that held the whole job may write the job's file. */
static void rescue_talp_report(const struct result *result, const char *pattern, unsigned options)
{
    struct talp_profile profile = export_talp(result, options);
    if (profile.processes.count) {
        bool is_whole = options & TALP_ONE_FILE && (int)profile.processes.count >= profile.ranks;
        char *path = talp_expand_path(pattern, profile.processes.items, !is_whole);
        profile.is_cut_short = true;
        talp_write_file(&profile, path);
        free(path);
    }
    talp_profile_free(&profile);
}

static void rescue_reports(const struct result *result, const char *path, struct client_notice talp,
                           bool owes_profiles)
{
    if (talp.owes_report)
        rescue_talp_report(result, path, talp.report_options);
    if (owes_profiles)
        export_tau_as_noted(result, "profile", false);
}

static int collect(const struct arguments *arguments)
{
    return arguments->rest_count == 1 && collector_run(arguments->rest[0], rescue_reports)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

/* For a stand-in outside `eaves run`: "tau", or "likwid" and its groups. Prints the plan. */
static int print_plan(const struct arguments *arguments)
{
    static struct planner planner;
    struct error error;
    bool is_sound = true;
    if (arguments->rest_count == 2) {
        planner.flags = PLAN_SWITCHES | PLAN_MAY_CHANGE;
        for (char *rest = arguments->rest[1], *set; is_sound && (set = strsep(&rest, "|"));)
            is_sound = planner_add(&planner, set, &error);
    } else {
        planner.passes_unknown = true;
        planner_add_tau(&planner, &error);
    }
    const char *text = is_sound && planner.groups.count ? planner_finish(&planner, &error) : NULL;
    if (!text && planner.groups.count && launched_task().rank == 0)
        say("%s", error.message);
    PLAN_EACH (note, planner.plan.notes)
        if (text && launched_task().rank == 0)
            say("%s", *note);
    fputs(text ? text : "", stdout);
    planner_free(&planner);
    return text ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* For the stand-in: a segment, and the prefix of the files' names. */
static int write_tau_files(const struct arguments *arguments)
{
    struct result result;
    struct error error;
    if (arguments->rest_count != 2)
        return EXIT_USAGE;
    bool is_merged = merge_running_process(arguments->rest[0], &result, &error);
    if (!is_merged)
        say("%s", error.message);
    LIST_EACH (warning, result.warnings)
        if (is_warning_of_loss(warning))
            say("%s", warning->text);
    if (is_merged)
        export_tau_as_noted(&result, arguments->rest[1], launched_task().rank == 0);
    result_free(&result);
    return is_merged ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int answer_likwid(const struct arguments *arguments)
{
    return stand_in_answer(arguments->rest, (size_t)arguments->rest_count);
}

const struct verb likwid_verb = {.name = LIKWID_VERB, .takes_command = true, .run = answer_likwid};
const struct verb plan_verb = {.name = PLAN_VERB, .takes_command = true, .run = print_plan};
const struct verb tau_verb = {.name = TAU_VERB, .run = write_tau_files};
const struct verb collect_verb = {.name = COLLECTOR_VERB, .run = collect};
