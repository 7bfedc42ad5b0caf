/* A selection from a result, and all that has been worked out of it. Each part and each view is
 * built when it is first asked for, and then never changes; so an analysis is passed as const, and
 * reports only read it. It borrows its result, and owns all that its functions return. Not
 * thread-safe. */
#pragma once

#include "analysis/figures.h"
#include "model/view.h"
#include "result/result.h"

/* What a report asks for. */
struct query {
    const char *region;      /* NULL: the whole run, with start-up and shutdown */
    int64_t rank, last_rank; /* NONE: all processes */
    bool shows_loops;        /* in the call trees */
    bool shows_wall_time;    /* likewise, in place of CPU time */
    size_t most_nodes;       /* of a call tree; 0 for all */
    /* These two cut the views that can be cut; see model/view.h. */
    const char *under; /* a function, or NULL */
    bool has_stretch;
    double from, to; /* seconds since the run began */
    enum folding { FOLD_IN_SUMMARY, FOLD_ALWAYS, FOLD_NEVER } folding; /* of libraries' internals */
    bool is_summary;
    bool allows_rounding;    /* the advice may use flags that change it */
    bool shortens_names;     /* for a reader, and not for a program */
    bool names_constructs;   /* likewise: an OpenMP body is apart from its function */
    const struct view *view; /* and its options, if it has any: see its header */
    const void *options;
};
#define WHOLE_RUN ((struct query){.rank = NONE, .last_rank = NONE})

struct analysis {
    const struct result *stored; /* as it was given */
    const struct result *result; /* the same, with any selected members of pools unpacked */
    struct query query;
    int64_t region, rank, last_rank; /* as selected, or NONE */
    id_list focus_sets;              /* those with the region of efficiencies, sorted */
    int64_t abridged,
        left_in_pool; /* a selected process that has only hotspots, or not even those; or NONE */
    const bool *is_under;    /* for each context; NULL if the query names no function */
    const int64_t *shown_as; /* only in hotspots_analysis: where each context's time goes */
    struct analysis_cache *cache;
};

/* Fails if the query names nothing. Free the analysis either way; a zeroed one may be freed. */
bool analysis_open(struct analysis *analysis, const struct result *result, struct query query,
                   struct error *error);
void analysis_free(struct analysis *analysis);

/* The view's table. */
const struct table *analysis_get(const struct analysis *analysis, const struct view *view);

/* Defines `const type *name(analysis)`, which has `build(analysis, type *zeroed)` make it once. Of
 * a list, the analysis takes the items. */
#define ANALYSIS_PART(type, name, build) DEFINE_PART(type, name, build, NULL)
#define ANALYSIS_LIST(type, name, build) DEFINE_PART(type, name, build, ((type *)part)->items)
#define DEFINE_PART(type, name, build, owned)                             \
    static void name##_build(const struct analysis *analysis, void *part) \
    {                                                                     \
        build(analysis, part);                                            \
        analysis_own(analysis, owned);                                    \
    }                                                                     \
    const type *name(const struct analysis *analysis)                     \
    {                                                                     \
        return analysis_part(analysis, sizeof(type), name##_build);       \
    }
const void *analysis_part(const struct analysis *analysis, size_t size,
                          void (*build)(const struct analysis *analysis, void *part));

/* As TABLE_OF, for a list that the analysis is to take. */
#define OWNED_TABLE(analysis, title, list, ...) \
    (analysis_own(analysis, (list).items), TABLE_OF(title, list, __VA_ARGS__))

bool selects_all_ranks(const struct analysis *analysis);
bool selects_process(const struct analysis *analysis, int64_t process);
bool selects_thread(const struct analysis *analysis, int64_t thread);
bool is_in_focus(const struct analysis *analysis, int64_t region_set);
bool selects(const struct analysis *analysis, int64_t thread, int64_t region_set);

bool selects_moment(const struct analysis *analysis, const struct result_moment *moment);

static inline bool selects_path(const struct analysis *analysis, int64_t context)
{
    return !analysis->is_under || (context != NONE && analysis->is_under[context]);
}

/* The enum cut that the query asks for. */
static inline int cuts_of(const struct query *query)
{
    return (query->under ? BY_PATH : 0) | (query->has_stretch ? BY_TIME : 0);
}

/* The region of efficiencies: the selected one, else Global. */
static inline int64_t focus_region(const struct analysis *analysis)
{
    return analysis->region == NONE ? GLOBAL_REGION : analysis->region;
}

/* Memory that lives as long as the analysis: from malloc, text, or zeroed. */
void *analysis_own(const struct analysis *analysis, void *owned);
const char *analysis_keep(const struct analysis *analysis, char *owned);
void *analysis_new(const struct analysis *analysis, size_t count, size_t size);
const char *analysis_text(const struct analysis *analysis, const char *format, ...)
    PRINTF_LIKE(2, 3);
const char *duration_text(const struct analysis *analysis, double time);
const char *number_text(const struct analysis *analysis, double value);
const char *bytes_text(const struct analysis *analysis, double bytes);
const char *date_of(const struct analysis *analysis, int64_t nanoseconds);

/* For analysis_open. */
struct analysis_cache *analysis_cache_new(void);
/* For analysis/shapes.c. Returns the one that is kept, zeroed if it is new. */
struct analysis *analysis_child(const struct analysis *analysis);
