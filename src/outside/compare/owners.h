/* Whose job a result is. Its author can write any name into it, but cannot give the file away. So
 * where users deliver their own files, the owner decides; where someone has gathered copies, the
 * result does. It starts zeroed, owns its text, and is not thread-safe. */
#pragma once

#include "base/map.h"
#include "compare/survey.h"

struct owners {
    bool are_several; /* not counting root */
    struct map places;
    text_list names;
};

struct owners owners_of(const struct survey *survey);
void owners_free(struct owners *owners);

/* Of an input that is a job. Empty if it is not known. */
const char *user_of(struct owners *owners, const struct survey *survey, size_t input);
