/* The lists of a result, one for each table in model/ids.def. Include result/result.h to use them.
 */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct result {
#define TABLE(name, row) LIST(struct result_##row) name;
#include "model/ids.def"

    /* These are not stored. */
    char *origin;        /* the file that it was read from, or NULL */
    bool is_of_step;     /* just merged, for a site: see launch/step.h */
    bool is_superseded;  /* a later run under its name has left no result there */
    uint8_t *known_code; /* for each function, or NULL; see result/known_code.h */
};
