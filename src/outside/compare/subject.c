#include "compare/subject.h"

#include <stdio.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "analysis/region_views.h"
#include "node/recover.h"

/* By its contents, because TALP's files can have any name. */
static bool looks_like_json(const char *path)
{
    const char *dot = strrchr(path, '.');
    char start[8] = "";
    if (dot && !strcasecmp(dot, ".json"))
        return true;
    FILE *file = dot && !strcmp(dot, RESULT_SUFFIX) ? NULL : fopen(path, "re");
    if (file) {
        (void)!fread(start, 1, sizeof start - 1, file);
        fclose(file);
    }
    return strchr(start, '{');
}

static bool open_with(bool (*read)(const char *path, struct result *result, struct error *error),
                      struct subject *subject, const char *path, const char *region,
                      struct error *error)
{
    struct error cause;
    *subject = (struct subject){.is_talp = looks_like_json(path)};
    if (subject->is_talp)
        return subject_read_talp(subject, path, region, error);
    if (!read(path, &subject->result, error))
        return false;
    if (!subject->result.processes.count)
        return fail(error, "%s has no measured process; name the result of a run", path);
    if (!analysis_open(&subject->analysis, &subject->result,
                       (struct query){region, NONE, .last_rank = NONE}, &cause))
        return fail(error, "%s: %s", path, cause.message);
    subject->run = *run_of(&subject->analysis);
    subject->regions = *regions_of(&subject->analysis);
    return true;
}

bool subject_open(struct subject *subject, const char *path, const char *region,
                  struct error *error)
{
    return open_with(recover_and_read, subject, path, region, error);
}

static bool read_as_stored(const char *path, struct result *result, struct error *error)
{
    return result_read(result, path, error);
}

bool subject_open_as_stored(struct subject *subject, const char *path, const char *region,
                            struct error *error)
{
    return open_with(read_as_stored, subject, path, region, error);
}

struct table subject_table(const struct subject *subject, const struct view *view)
{
    if (view == &run_view)
        return run_table(&subject->run);
    return view == &regions_view ? region_table(&subject->regions)
                                 : *analysis_get(&subject->analysis, view);
}

void subject_free(struct subject *subject)
{
    analysis_free(&subject->analysis);
    result_free(&subject->result);
}
