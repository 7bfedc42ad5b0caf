/* From a spool to a result file under the user's chosen name. */
#pragma once

#include "base/error.h"
#include "segment/node.h"

struct publication {
    char path[PATH_MAX];  /* where the result is; empty if there is none */
    char id[128];         /* how the run's id starts */
    struct error trouble; /* empty if it is where the user asked */
};

struct result;

/* Adds to a result between its merge and its publication. */
struct finisher {
    void (*finish)(struct result *result, const void *argument);
    const void *argument;
};

/* Whether a result of this run stands under its output's name already. */
bool publish_is_done(const struct run *run);

/* Merges the spool, publishes the result and removes the spool. An earlier result is kept under a
 * numbered name. If the output folder fails, the result is left in the temporary folder. Returns
 * false, having done nothing, if another process is merging or has merged. */
bool publish_spool(const char *spool, const char *output, const struct finisher *finisher_or_null,
                   struct publication *publication);

/* Likewise for a result that is made from others. */
bool publish_result(const struct result *result, const char *output,
                    struct publication *publication);

/* Reads the result, which another run may since have moved to a number; the path then follows it.
 * Free the result either way. */
bool publication_read(struct publication *publication, struct result *result, struct error *error);
