/* Which groups and event codes suit this CPU. */
#pragma once

#include <stdbool.h>

/* Names a family in place of the one that is detected. */
#define FAMILY_VARIABLE "EAVES_CPU"
#define MOST_FAMILY_NAMES 5

struct family {
    const char *title;
    /* Of folders of groups and of columns in events.txt, the most special first. The first is
     * LIKWID's. */
    const char *names[MOST_FAMILY_NAMES];
};

const struct family *family_of_this_cpu(void);

/* The family whose groups ask for the most that counting knows. */
const struct family *family_for_counting(void);
