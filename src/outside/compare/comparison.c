#include "compare/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "compare/kinship.h"

struct table (*const comparison_tables[])(const struct comparison *comparison) = {
    comparison_verdicts,  comparison_runs,     comparison_regions, comparison_efficiencies,
    comparison_functions, comparison_loops,    comparison_scaling, comparison_laggards,
    comparison_history,   comparison_warnings, comparison_times,   NULL};

const char *comparison_duration(struct comparison *comparison, double time)
{
    return *LIST_ADD(comparison->texts) = text_duration(time);
}

void comparison_conclude(struct comparison *comparison, const struct digest *about,
                         const char *sentence)
{
    LIST_ADD(comparison->verdicts)->text =
        about && *about->experiment ? COMPARISON_TEXT("%s: %s", about->experiment, sentence)
                                    : sentence;
}

struct point_row point_of(const struct digest *run, const struct region_row *region)
{
    bool is_whole = region->work.is_whole > 0;
    return (struct point_row){.experiment = run->experiment,
                              .region = region->name,
                              .size = run->size,
                              .label = run->label,
                              .file = run->path,
                              .started = run->run.started,
                              .ranks = run->run.ranks,
                              .threads = run->run.threads,
                              .ended_well = digest_ended_well(run),
                              .flops = is_whole ? region->work.flops : NONE,
                              .instructions = is_whole ? region->work.instructions : NONE,
                              .elapsed_s = region->elapsed_s,
                              .useful_s = region->sums.useful,
                              .efficiency = region->efficiency};
}

#define WARN(...) (LIST_ADD(comparison->warnings)->text = COMPARISON_TEXT(__VA_ARGS__))

static void check_runs(struct comparison *comparison, const struct digest *const *runs,
                       size_t count)
{
    const struct digest *first = runs[0], *stranger = NULL, *moved = NULL, *counted = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct digest *run = runs[i];
        if (!run->run.complete)
            WARN("%s is partial: it was killed, or data is missing.", run->path);
        else if (run->run.exit_code > 0)
            WARN("The command of %s failed, with exit code %ld.", run->path, run->run.exit_code);
        stranger = stranger || !i || look_related(first, run) ? stranger : run;
        moved = moved || is_same_text(first->cpu_model, run->cpu_model) ? moved : run;
        counted = counted || !run->run.times_perturbed ? counted : run;
    }
    if (stranger)
        WARN("%s and %s look like unrelated programs: they have little in common.", first->path,
             stranger->path);
    if (moved)
        WARN("%s and %s ran on different CPU models.", first->path, moved->path);
    if (counted)
        WARN("Counting perturbed the times of %s. Compare its counts, or use `eaves roofline`.",
             counted->path);
}

static int compare_sizes_of(const struct digest *a, const struct digest *b)
{
    return a->run.threads != b->run.threads ? COMPARE(a->run.threads, b->run.threads)
                                            : COMPARE(a->run.ranks, b->run.ranks);
}

static int compare_runs(const void *left, const void *right)
{
    const struct digest *a = *(const struct digest *const *)left,
                        *b = *(const struct digest *const *)right;
    int order = strcmp(a->experiment, b->experiment);
    order = order ? order : compare_sizes_of(a, b);
    return order                      ? order
           : a->started != b->started ? COMPARE(a->started, b->started)
                                      : COMPARE(a, b);
}

/* A size scales by its latest run, unless that failed and an earlier one did not. */
static void compare_experiment(struct comparison *comparison, const struct digest *const *runs,
                               size_t count)
{
    const struct digest **latest = NEW(const struct digest *, count);
    size_t sizes = 0;
    check_runs(comparison, runs, count);
    for (size_t first = 0, end = 0; first < count; first = end, sizes++) {
        for (latest[sizes] = runs[first]; end < count && !compare_sizes_of(runs[first], runs[end]);
             end++)
            if (digest_ended_well(runs[end]) || !digest_ended_well(latest[sizes]))
                latest[sizes] = runs[end];
        if (comparison->is_of_folder || (end - first > 1 && comparison->runs.count > 2))
            compare_over_time(comparison, runs + first, end - first);
    }
    /* Two runs that were named are compared whatever they are, but make no study. */
    if (sizes > 1 && (count > 2 || are_of_one_program(runs[0], runs[1])))
        compare_sizes(comparison, latest, sizes);
    free(latest);
}

/* An experiment of several programs becomes one for each. */
static void separate_programs(struct comparison *comparison)
{
    struct digest *runs = comparison->runs.items;
    size_t count = comparison->runs.count;
    const struct digest **leaders = NEW(const struct digest *, count);
    id_list firsts = {0};
    struct map programs = {0}; /* of each experiment, less one */
    for (size_t i = 0; i < count; i++) {
        LIST_EACH (first, firsts)
            if (!leaders[i] && runs[i].program &&
                !strcmp(runs[*first].experiment, runs[i].experiment) &&
                are_of_one_program(&runs[*first], &runs[i]))
                leaders[i] = &runs[*first];
        if (leaders[i] || !runs[i].program)
            continue;
        leaders[i] = &runs[i];
        *LIST_ADD(firsts) = (int64_t)i;
        ++*map_at(&programs, TEXT_KEY(runs[i].experiment, 0));
    }
    for (size_t i = 0; i < count; i++)
        if (leaders[i] && map_get(&programs, TEXT_KEY(runs[i].experiment, 0)) > 0)
            runs[i].experiment = COMPARISON_TEXT(
                "%s%s%s", runs[i].experiment, *runs[i].experiment ? "/" : "", leaders[i]->program);
    free(leaders);
    free(firsts.items);
    map_free(&programs);
}

void comparison_analyse(struct comparison *comparison)
{
    size_t count = comparison->runs.count;
    const struct digest **runs = NEW(const struct digest *, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = &comparison->runs.items[i];
    digests_fold_nameless(comparison->runs.items, count);
    if (count == 2 && !comparison->is_of_folder)
        compare_two(comparison, runs[0], runs[1]);
    else
        separate_programs(comparison);
    list_sort(runs, count, sizeof *runs, compare_runs);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !strcmp(runs[first]->experiment, runs[end]->experiment))
            end++;
        compare_experiment(comparison, runs + first, end - first);
    }
    free(runs);
}

const struct digest *comparison_flagship(const struct comparison *comparison)
{
    const struct digest *best = comparison->runs.items;
    LIST_EACH (run, comparison->runs) {
        int order = compare_sizes_of(run, best);
        best = order > 0 || (!order && run->started >= best->started) ? run : best;
    }
    return best;
}

struct table comparison_runs(const struct comparison *comparison)
{
#define ROW struct digest
    static const struct column columns[] = {
        COLUMN_AS("file", path, "Run", NAME, NULL),
        COLUMN(experiment, NULL, TEXT, NULL),
        COLUMN(tags, "Tags", TEXT, NULL),
        COLUMN_AS("started", run.started, "Started", TEXT, NULL),
        COLUMN(size, "Size", TEXT, NULL),
        COLUMN_AS("ranks", run.ranks, NULL, COUNT, NULL),
        COLUMN_AS("threads", run.threads, NULL, COUNT, NULL),
        COLUMN_AS("nodes", run.nodes, NULL, COUNT, NULL),
        COLUMN_AS("elapsed_s", run.elapsed_s, "Whole run", SECONDS, MEASURED),
        COLUMN_AS("command", run.command, NULL, TEXT, NULL),
        COLUMN_AS("kind", run.kind, NULL, TEXT, NULL),
        COLUMN_AS("complete", run.complete, "", WHOLE, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("runs", comparison->runs, columns,
                    .legend = "A size of 4x2 is 4 ranks of 2 threads.");
}

#define ROW struct sentence
static const struct column sentence_columns[] = {COLUMN(text, "", TEXT, NULL), {0}};

struct table comparison_verdicts(const struct comparison *comparison)
{
    return TABLE_OF("verdicts", comparison->verdicts, sentence_columns, .legend = NULL);
}

struct table comparison_warnings(const struct comparison *comparison)
{
    return TABLE_OF("warnings", comparison->warnings, sentence_columns, .legend = NULL);
}

void comparison_free(struct comparison *comparison)
{
    LIST_EACH (run, comparison->runs)
        digest_free(run);
    void *owned[] = {
        comparison->runs.items,     comparison->verdicts.items,     comparison->warnings.items,
        comparison->regions.items,  comparison->efficiencies.items, comparison->functions.items,
        comparison->loops.items,    comparison->scaling.items,      comparison->history.items,
        comparison->laggards.items, comparison->times.items};
    for (size_t i = 0; i < LENGTH(owned); i++)
        free(owned[i]);
    text_list_free(&comparison->texts);
}
