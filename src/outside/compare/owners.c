#include "compare/owners.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

struct owners owners_of(const struct survey *survey)
{
    struct owners owners = {0};
    uid_t first = 0;
    for (size_t i = 0; i < survey->inputs->files.count; i++) {
        uid_t owner = survey->inputs->files.items[i].owner;
        if (survey->readings[i].outcome != READING_JOB || !owner)
            continue;
        owners.are_several |= first && owner != first;
        first = owner;
    }
    return owners;
}

static char *look_up(uid_t owner)
{
    const struct passwd *entry = getpwuid(owner);
    return entry ? text_valid(entry->pw_name) : text_format("%u", owner);
}

const char *user_of(struct owners *owners, const struct survey *survey, size_t input)
{
    const struct input *file = &survey->inputs->files.items[input];
    const char *owner =
        *LIST_AT(owners->names, &owners->places, KEY(file->owner), look_up(file->owner));
    size_t length = strcspn(file->experiment, "/");
    bool is_in_own_folder = length == strlen(owner) && !strncmp(file->experiment, owner, length);
    return file->owner && (owners->are_several || is_in_own_folder)
               ? owner
               : survey->readings[input].job.user;
}

void owners_free(struct owners *owners)
{
    map_free(&owners->places);
    text_list_free(&owners->names);
}
