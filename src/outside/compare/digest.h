/* What a comparison keeps of a run, so that hundreds fit in memory. Times are seconds, and what was
 * not measured is NAN or NONE. It owns its text. */
#pragma once

#include <string.h>

#include "base/files.h"
#include "compare/subject.h"

#define MATCH_KEYS 3

/* A function or a loop. */
struct part {
    const char *name;
    struct place place;
    /* What finds it again in another build, from the surest to the loosest; or NULL. */
    const char *keys[MATCH_KEYS];
    const char *module, *build; /* only if it has no name but an address, which a rebuild moves */
    bool is_code, is_system, is_own_script, is_spinning;
    bool is_borrowed; /* from a library or a package */
    double time, error;
    double busiest; /* of a function: the most time of any thread */
    int64_t flops, instructions;
};
typedef LIST(struct part) part_list;

struct digest {
    const char *path, *experiment, *label, *size, *tags, *program, *cpu_model;
    int64_t started;
    struct run_row run;
    struct region_rows regions; /* the first is the one in focus */
    part_list functions, loops;
    bool has_samples;
    text_list texts;
};

struct digest digest_of(struct subject *subject, const char *path, const char *experiment);
void digest_free(struct digest *digest);

static inline bool digest_ended_well(const struct digest *digest)
{
    return digest->run.complete && digest->run.exit_code <= 0;
}

/* Text that is not known may be the same as any. */
static inline bool is_same_text(const char *a, const char *b)
{
    return !a || !b || !strcmp(a, b);
}

const struct region_row *digest_region(const struct digest *digest, const char *name);

/* Where a module was rebuilt, its nameless functions become one, and their loops are dropped. */
void digests_fold_nameless(struct digest *digests, size_t count);

/* For each part of `to`, its place in `from` or NONE. The caller frees. */
int64_t *match_parts(const part_list *from, const part_list *to);
