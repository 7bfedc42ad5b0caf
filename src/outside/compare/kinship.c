#include "compare/kinship.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "compare/owners.h"

#define FEWEST_SAMPLES 25
/* The share of time in common functions under which runs look unrelated. */
#define RELATED_IF_RENAMED 0.5
#define RELATED 0.1

static double own_time(const struct digest *run)
{
    double time = 0;
    LIST_EACH (part, run->functions)
        time += part->is_code && !part->is_system ? part->time : 0;
    return time;
}

/* Every program has a main, so that tells something only with its file or the program's name. */
static bool is_same_main(const struct part *a, const struct part *b, bool is_renamed)
{
    if (!text_matches(a->name, "@(main|MAIN__|<module>)", 0))
        return true;
    return a->place.file && b->place.file
               ? !strcmp(path_base(a->place.file), path_base(b->place.file))
               : !is_renamed;
}

/* The larger of the two runs' shares of time in functions that both have. Programs of two names are
 * not related by a library that both call. */
static double common_share(const struct digest *a, const struct digest *b, bool is_renamed)
{
    int64_t *sources = match_parts(&a->functions, &b->functions);
    double of_a = 0, of_b = 0;
    LIST_EACH (part, b->functions) {
        int64_t source = sources[part - b->functions.items];
        if (source == NONE || !part->is_code || part->is_system ||
            (is_renamed && part->is_borrowed) ||
            !is_same_main(&a->functions.items[source], part, is_renamed) ||
            (is_renamed && part->module &&
             strcmp(part->build, a->functions.items[source].build) != 0))
            continue;
        of_a += a->functions.items[source].time;
        of_b += part->time;
    }
    free(sources);
    return fmax(share_of(of_a, own_time(a)), share_of(of_b, own_time(b)));
}

static bool share_a_region(const struct digest *a, const struct digest *b)
{
    for (size_t i = 1; i < a->regions.count; i++)
        if (digest_region(b, a->regions.items[i].name))
            return true;
    return a->regions.count < 2 || b->regions.count < 2;
}

/* A script's time moves into other functions altogether when its loops go to a library. */
static bool share_a_script(const struct digest *a, const struct digest *b)
{
    LIST_EACH (part, a->functions) {
        if (!part->is_own_script || !part->place.file)
            continue;
        LIST_EACH (other, b->functions)
            if (other->place.file && !strcmp(part->place.file, other->place.file))
                return true;
    }
    return false;
}

bool look_related(const struct digest *a, const struct digest *b)
{
    bool is_renamed = !is_same_text(a->program, b->program);
    if (!a->has_samples || !b->has_samples)
        return share_a_region(a, b);
    if (own_time(a) < FEWEST_SAMPLES * a->run.sample_period_s ||
        own_time(b) < FEWEST_SAMPLES * b->run.sample_period_s)
        return !is_renamed;
    return share_a_script(a, b) ||
           common_share(a, b, is_renamed) >= (is_renamed ? RELATED_IF_RENAMED : RELATED);
}

bool are_of_one_program(const struct digest *a, const struct digest *b)
{
    return is_same_text(a->program, b->program) || look_related(a, b);
}

/* A result that cannot be opened tells nothing. */
static bool are_files_of_one_program(const char *first, const char *second)
{
    struct digest digests[2] = {0};
    for (int i = 0; i < 2; i++) {
        struct subject subject;
        struct error error;
        const char *path = i ? second : first;
        if (subject_open_as_stored(&subject, path, NULL, &error))
            digests[i] = digest_of(&subject, path, "");
        subject_free(&subject);
    }
    bool are_of_one = are_of_one_program(&digests[0], &digests[1]);
    digest_free(&digests[0]);
    digest_free(&digests[1]);
    return are_of_one;
}

/* Experiments are one user's, each in a folder of its own, and some have more than one run. Only a
 * site's folder has batch scripts. */
bool are_unrelated_jobs(const struct survey *survey)
{
    const struct input *files = survey->inputs->files.items;
    LIST_EACH (file, survey->inputs->files)
        if (file->is_script)
            return true;
    struct owners owners = owners_of(survey);
    struct map programs = {0}, users = {0}, firsts = {0}, met = {0};
    bool is_mixed = false, has_series = false;
    for (size_t i = 0; !is_mixed && i < survey->inputs->files.count; i++) {
        const char *program = survey->readings[i].job.program;
        if (survey->readings[i].outcome != READING_JOB || !*program)
            continue;
        const char *user = user_of(&owners, survey, i);
        int64_t *first = map_at(&firsts, TEXT_KEY(files[i].experiment, 0));
        has_series |= *first != NONE;
        *first = *first == NONE ? (int64_t)i : *first;
        map_at(&programs, TEXT_KEY(program, 0));
        if (*user)
            map_at(&users, TEXT_KEY(user, 0));
        bool is_newcomer = !++*map_at(&met, TEXT_KEY(program, *first)) && *first != (int64_t)i;
        is_mixed = (programs.count > 1 && users.count > 1) ||
                   (is_newcomer && !are_files_of_one_program(files[*first].path, files[i].path));
    }
    bool are_unrelated = is_mixed || (programs.count > 1 && !has_series);
    struct map *maps[] = {&programs, &users, &firsts, &met};
    for (size_t i = 0; i < LENGTH(maps); i++)
        map_free(maps[i]);
    owners_free(&owners);
    return are_unrelated;
}
