#include "compare/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "compare/claims.h"
#include "compare/owners.h"
#include "compare/program.h"

#define HOUR 3600.0
#define UNKNOWN "[unknown]"
#define NO_FINDING "[no finding]"
#define NOT_JUDGED "[not judged]"
#define FORMAT(list, ...) text_list_format(&ranking->list, __VA_ARGS__)

static const char *or_else(const char *text, const char *otherwise)
{
    return *text ? text : otherwise;
}

static double sum_of(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

static void add_hours(struct hours *sum, struct hours part)
{
    sum->held += part.held;
    sum->unjudged += part.unjudged;
    sum->lost = sum_of(sum->lost, part.lost);
    sum->idle = sum_of(sum->idle, part.idle);
    sum->lost_share = share_of(sum->lost, sum->held - sum->unjudged);
}

static void charge(struct ranked_run *row, const struct claimant *claimant)
{
    const struct core_use *use = claimant->use;
    struct core_time time = core_time_of(use, claimant->claim);
    row->names[BY_CAUSE] = time.cause         ? time.cause->name
                           : isnan(time.lost) ? NOT_JUDGED
                                              : NO_FINDING;
    row->cause_kind = time.cause ? time.cause->key : NULL;
    row->job = claimant->job;
    row->cores = use->used + use->spare;
    row->elapsed_s = use->elapsed_s;
    row->hours = (struct hours){time.held / HOUR, time.unjudged / HOUR, time.lost / HOUR,
                                share_of(time.lost, time.held - time.unjudged), time.idle / HOUR};
}

static bool is_wanted(const struct ranking *ranking, const struct ranked_run *row)
{
    for (int by = 0; by < GROUPING_COUNT; by++)
        if (ranking->only[by] && strcmp(ranking->only[by], row->names[by]) != 0 &&
            (by != BY_CAUSE || !row->cause_kind || strcmp(ranking->only[by], row->cause_kind) != 0))
            return false;
    return true;
}

/* What was passed over, and the first of each. */
struct tally {
    size_t count;
    const char *first;
};
enum { EXPERIMENTS, COPIES, TALP_FILES, RENAMED, TALLY_COUNT };

static void note(struct tally *tally, const char *path)
{
    tally->first = tally->count++ ? tally->first : path;
}

/* What is known while the survey's inputs are gone through. */
struct intake {
    struct owners owners;
    struct map runs, jobs;
    claimant_list claimants; /* one for each of the ranking's rows */
    struct tally tallies[TALLY_COUNT];
};

/* A run outside any batch system is a job of its own. */
static int64_t number_job(struct intake *intake, const struct ranked_run *row)
{
    int64_t next = (int64_t)intake->claimants.count;
    if (!row->job_id)
        return next;
    char *name = text_format("%s/%s", row->names[BY_USER], row->job_id);
    int64_t *number = map_at(&intake->jobs, TEXT_KEY(name, 0));
    free(name);
    return *number = *number == NONE ? next : *number;
}

static void add_run(struct ranking *ranking, struct intake *intake, const struct survey *survey,
                    size_t input)
{
    const char *path = survey->inputs->files.items[input].path;
    const struct job *job = &survey->readings[input].job;
    /* An id alone comes again when a scheduler starts its numbers anew. */
    if (++*map_at(&intake->runs, TEXT_KEY(job->id, job->use.started))) {
        note(&intake->tallies[COPIES], path);
        return;
    }
    const char *user = or_else(user_of(&intake->owners, survey, input), UNKNOWN);
    if (*job->user && strcmp(job->user, user) != 0)
        note(&intake->tallies[RENAMED], path);
    struct ranked_run row = {{[BY_PROGRAM] = or_else(job->program, UNKNOWN),
                              [BY_USER] = text_list_copy(&ranking->texts, user),
                              [BY_ACCOUNT] = or_else(job->account, UNKNOWN)},
                             .job_id = or_else(job->job_id, NULL),
                             .started = job->started,
                             .ended_well = job->ended_well};
    row.file = *LIST_ADD(ranking->texts) = text_valid(path);
    struct claimant claimant = {&job->use, number_job(intake, &row),
                                .is_script = survey->inputs->files.items[input].is_script};
    *LIST_ADD(intake->claimants) = claimant;
    *LIST_ADD(ranking->runs) = row;
}

/* The cores are divided among all runs of a job, also those that are not wanted. */
static void add_runs(struct ranking *ranking, struct intake *intake, const struct survey *survey)
{
    for (size_t i = 0; i < survey->inputs->files.count; i++) {
        const struct input *input = &survey->inputs->files.items[i];
        if (survey_fault(survey, i))
            *LIST_ADD(ranking->left_out) = text_valid(survey_fault(survey, i));
        else if (input->is_talp || survey->readings[i].outcome == READING_EXPERIMENT)
            note(&intake->tallies[input->is_talp ? TALP_FILES : EXPERIMENTS], input->path);
        else if (survey->readings[i].outcome == READING_JOB)
            add_run(ranking, intake, survey, i);
    }
    claims_settle(&intake->claimants);
    ranking->runs.count = 0;
    LIST_EACH (claimant, intake->claimants) {
        struct ranked_run row = ranking->runs.items[claimant - intake->claimants.items];
        charge(&row, claimant);
        if (is_wanted(ranking, &row))
            ranking->runs.items[ranking->runs.count++] = row;
    }
}

static void warn(struct ranking *ranking, const struct inputs *inputs, const struct tally *tallies)
{
    static const char *const words[TALLY_COUNT] = {
        [EXPERIMENTS] = "Counted runs and measurements of a machine are no jobs, and are left out",
        [COPIES] = "Copies of another result are left out",
        [TALP_FILES] = "JSON files name no program, and are left out",
        [RENAMED] = "Results that name another user count for the owner of their file"};
    for (int i = 0; i < TALLY_COUNT; i++) {
        char *first = text_valid(tallies[i].first);
        if (tallies[i].count > 1)
            FORMAT(warnings, "%s: %s and %zu more.", words[i], first, tallies[i].count - 1);
        else if (first)
            FORMAT(warnings, "%s: %s.", words[i], first);
        free(first);
    }
    if (inputs->spools)
        FORMAT(warnings, "Runs that are under way or not yet merged are left out: %zu.",
               inputs->spools);
    if (inputs->linked_folders)
        FORMAT(warnings, "Links to folders are not followed: %zu.", inputs->linked_folders);
}

/* What was not judged comes last. */
static int compare_hours(const struct hours *a, const struct hours *b)
{
    int order = COMPARE(fmax(b->lost, -1), fmax(a->lost, -1));
    return order ? order : COMPARE(b->held, a->held);
}

static int compare_runs(const void *left, const void *right)
{
    const struct ranked_run *a = left, *b = right;
    int order = compare_hours(&a->hours, &b->hours);
    return order ? order : strcmp(a->file, b->file);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group_row *a = left, *b = right;
    int order = compare_hours(&a->hours, &b->hours);
    return order ? order : strcmp(a->name, b->name);
}

/* The jobs of one group that have one cause. */
struct share {
    int64_t group, jobs;
    const struct ranked_run *first;
    double lost;
};
typedef LIST(struct share) share_list;

static int compare_shares(const void *a, const void *b)
{
    return COMPARE(((const struct share *)b)->lost, ((const struct share *)a)->lost);
}

/* Of causes that are equally common, the costlier comes first and stays. */
static void name_causes(group_list *groups, share_list *shares)
{
    LIST_SORT(*shares, compare_shares);
    LIST_EACH (share, *shares) {
        struct group_row *group = &groups->items[share->group];
        if (share->jobs <= group->cause_jobs)
            continue;
        group->costliest_cause = group->costliest_cause ? group->costliest_cause : group->cause;
        group->cause = share->first->names[BY_CAUSE];
        group->cause_kind = share->first->cause_kind;
        group->cause_jobs = share->jobs;
    }
}

/* By GROUPING_COUNT, all runs are one group. They are sorted, so a group's first is its worst. A
 * job counts once, however many steps it has. */
static group_list group_runs(const struct ranking *ranking, int by)
{
    group_list groups = {0};
    share_list shares = {0};
    struct map group_places = {0}, share_places = {0}, counted = {0};
    LIST_EACH (run, ranking->runs) {
        const char *name = by < GROUPING_COUNT ? run->names[by] : "all";
        struct group_row *group =
            LIST_AT(groups, &group_places, TEXT_KEY(name, 0),
                    (struct group_row){name, run->file, .hours = {.lost = NAN, .idle = NAN}});
        int64_t place = group - groups.items;
        group->runs++;
        group->jobs += !++*map_at(&counted, KEY(place, run->job));
        add_hours(&group->hours, run->hours);
        if (!run->cause_kind)
            continue;
        struct share *share = LIST_AT(shares, &share_places, TEXT_KEY(run->cause_kind, place),
                                      (struct share){place, .first = run});
        share->jobs += !++*map_at(&counted, TEXT_KEY(run->cause_kind, place, run->job));
        share->lost += run->hours.lost;
    }
    name_causes(&groups, &shares);
    LIST_SORT(groups, compare_groups);
    free(shares.items);
    map_free(&group_places);
    map_free(&share_places);
    map_free(&counted);
    return groups;
}

static const char *number(struct ranking *ranking, double value)
{
    return *LIST_ADD(ranking->texts) = text_number(value);
}

static void conclude(struct ranking *ranking)
{
    const struct hours *all = &ranking->total.hours;
    const struct group_row *worst = ranking->groups[BY_PROGRAM].items;
    int64_t programs = 0;
    LIST_EACH (group, ranking->groups[BY_PROGRAM])
        programs += strcmp(group->name, SCRIPT_NAME) != 0;
    const char *loss = isnan(all->lost_share)
                           ? ""
                           : FORMAT(texts, ", and lost %s (%.0f%% of those judged)",
                                    number(ranking, all->lost), 100 * all->lost_share);
    FORMAT(verdicts, "%ld job%s of %s held %s core-hours%s.", ranking->total.jobs,
           text_plural(ranking->total.jobs),
           programs > 1 ? FORMAT(texts, "%ld programs", programs) : worst->name,
           number(ranking, all->held), loss);
    if (programs > 1 && worst->hours.lost > 0)
        FORMAT(verdicts, "%s lost the most, %s core-hours%s%s.", worst->name,
               number(ranking, worst->hours.lost), worst->cause ? "; its commonest cause is " : "",
               worst->cause ? worst->cause : "");
    if (all->unjudged > 0)
        FORMAT(verdicts,
               "%s core-hours were not judged: start-up, shutdown, and runs with no efficiencies.",
               number(ranking, all->unjudged));
}

static bool explain_lack(const struct ranking *ranking, struct error *error)
{
    for (int by = 0; by < GROUPING_COUNT; by++)
        if (ranking->only[by])
            return fail(error,
                        "no job there matches \"%.200s\" and the other options; --ranking "
                        "alone lists the names",
                        ranking->only[by]);
    if (ranking->left_out.count)
        return fail(error, "no job could be read. Left out: %s", *ranking->left_out.items);
    return fail(error,
                "there is no job to rank; give results of `eaves run`, and tags that they "
                "have. %s",
                ranking->warnings.count ? *ranking->warnings.items : "");
}

bool ranking_analyse(struct ranking *ranking, const struct survey *survey, struct error *error)
{
    struct intake intake = {.owners = owners_of(survey)};
    add_runs(ranking, &intake, survey);
    warn(ranking, survey->inputs, intake.tallies);
    owners_free(&intake.owners);
    map_free(&intake.runs);
    map_free(&intake.jobs);
    free(intake.claimants.items);
    if (!ranking->runs.count)
        return explain_lack(ranking, error);
    LIST_SORT(ranking->runs, compare_runs);
    for (int by = 0; by < GROUPING_COUNT; by++)
        ranking->groups[by] = group_runs(ranking, by);
    group_list all = group_runs(ranking, GROUPING_COUNT);
    ranking->total = *all.items;
    free(all.items);
    conclude(ranking);
    return true;
}

void ranking_free(struct ranking *ranking)
{
    free(ranking->runs.items);
    for (int by = 0; by < GROUPING_COUNT; by++)
        free(ranking->groups[by].items);
    text_list_free(&ranking->verdicts);
    text_list_free(&ranking->warnings);
    text_list_free(&ranking->left_out);
    text_list_free(&ranking->texts);
}
