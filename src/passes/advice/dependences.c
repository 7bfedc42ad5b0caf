/* Which dependences stand in the way, and how to say so. */
#include <string.h>

#include "base/text.h"
#include "passes/advice/rules.h"

static const struct {
    const char *name, *summary;
    const char *sentence; /* takes the sink, the source and the distance */
} kinds[DEPENDENCE_KIND_COUNT] = {
    [DEPENDENCE_INDUCTION] = {"induction", NULL, NULL},
    [DEPENDENCE_KEPT_LOAD] = {"kept_load", NULL, NULL},
    [DEPENDENCE_PRIVATE] = {"private", NULL, NULL},
    [DEPENDENCE_REDUCTION] = {"reduction", NULL, NULL},
    [DEPENDENCE_FLOW] = {"flow", "needs an earlier trip", "%s reads what %s wrote %s."},
    [DEPENDENCE_ANTI] = {"anti", "overwrites what it reads", "%s overwrites what %s read %s."},
    [DEPENDENCE_OUTPUT] = {"output", "trips write one place", "%s overwrites what %s wrote %s."},
    [DEPENDENCE_CARRIED_SCALAR] = {"carried_scalar", "carries a variable",
                                   "%s uses a value that %s set %s."},
    [DEPENDENCE_SHARED_UPDATE] = {"shared_update", "trips update one element",
                                  "%s updates an element that %s updated %s."},
    [DEPENDENCE_RECURRENCE] = {"recurrence", "recurrence", "%s needs the result of %s from %s."},
    [DEPENDENCE_EXIT] = {"exit", "data decide its end",
                         "The test at %s decides from the data when the loop ends."},
};

const char *dependence_name(enum dependence_kind kind)
{
    return kinds[kind].name;
}

static bool blocks(const struct result_dependence *dependence, int lanes)
{
    bool is_far = dependence->in_memory && dependence->least_distance >= lanes;
    return dependence->kind >= DEPENDENCE_FLOW && !(lanes && (dependence->is_forward || is_far));
}

/* Data in memory say more to a reader than a register does. */
static int64_t clarity_of(const struct result_dependence *dependence)
{
    static const int64_t clarities[DEPENDENCE_KIND_COUNT] = {
        [DEPENDENCE_OUTPUT] = 1,    [DEPENDENCE_EXIT] = 2, [DEPENDENCE_CARRIED_SCALAR] = 3,
        [DEPENDENCE_ANTI] = 4,      [DEPENDENCE_FLOW] = 5, [DEPENDENCE_SHARED_UPDATE] = 6,
        [DEPENDENCE_RECURRENCE] = 6};
    return 2 * clarities[dependence->kind] + dependence->in_memory;
}

const struct result_dependence *blocking_dependence(const struct facts *loop, int lanes)
{
    const struct result_dependence *found = NULL;
    LIST_EACH (each, loop->dependences)
        if (blocks(*each, lanes) && (!found || clarity_of(*each) > clarity_of(found)))
            found = *each;
    return found;
}

const struct result_dependence *dependence_of_kind(const struct facts *loop,
                                                   enum dependence_kind kind)
{
    LIST_EACH (each, loop->dependences)
        if ((*each)->kind == kind)
            return *each;
    return NULL;
}

const char *dependence_class(const struct facts *loop)
{
    return blocking_dependence(loop, 0)                     ? "carried"
           : !loop->is_analysed                             ? "not_analysed"
           : dependence_of_kind(loop, DEPENDENCE_REDUCTION) ? "reduction"
                                                            : "none_observed";
}

const char *context_text(const struct analysis *analysis, int64_t id)
{
    const struct result *result = analysis->result;
    if (id == NONE)
        return "another line";
    const struct result_context *context = &result->contexts.items[id];
    struct place place = place_at(result, context->function, context->file, context->line);
    return place.file && place.line != NONE
               ? analysis_text(analysis, "%s:%ld", path_base(place.file), place.line)
               : "the loop";
}

static const char *distance_text(const struct analysis *analysis,
                                 const struct result_dependence *dependence)
{
    int64_t least = dependence->least_distance, most = dependence->most_distance;
    if (least == NONE)
        return "in an earlier trip";
    if (least == most && most < FAR_DISTANCE)
        return analysis_text(analysis, "%ld trip%s before", least, text_plural(least));
    return most < FAR_DISTANCE ? analysis_text(analysis, "%ld to %ld trips before", least, most)
                               : analysis_text(analysis, "%ld or more trips before", least);
}

struct judgement dependence_judgement(const struct analysis *analysis,
                                      const struct result_dependence *dependence)
{
    const char *sink = context_text(analysis, dependence->sink);
    const char *source = context_text(analysis, dependence->source);
    bool has_line = strcmp(sink, "the loop") != 0;
    if (dependence->kind == DEPENDENCE_EXIT && !has_line)
        return (struct judgement){kinds[DEPENDENCE_EXIT].summary,
                                  .evidence = "The data decide when the loop ends."};
    return (struct judgement){
        kinds[dependence->kind].summary,
        .evidence = analysis_text(
            analysis, kinds[dependence->kind].sentence, has_line ? sink : "One instruction",
            strcmp(source, "the loop") ? source : "another", distance_text(analysis, dependence))};
}

struct judgement unseen_judgement(const struct analysis *analysis, const struct facts *loop)
{
    if (loop->traits & TRAIT(UNFOLLOWED))
        return (struct judgement){
            "not analysed",
            .evidence = "It uses x87 registers, or has more instructions than can be followed."};
    return (struct judgement){
        "not analysed",
        .evidence = analysis_text(
            analysis,
            "Only %ld whole trip%s of it could be traced. A longer run, or one with less "
            "work in each trip, shows more.",
            loop->trips_seen, text_plural(loop->trips_seen))};
}

static bool writes_through_index(const struct facts *loop)
{
    LIST_EACH (access, loop->accesses)
        if ((*access)->writes && (*access)->pattern == PATTERN_IRREGULAR)
            return true;
    return false;
}

const char *independence_text(const struct analysis *analysis, const struct facts *loop)
{
    const struct result_dependence *harmless = blocking_dependence(loop, 0);
    if (harmless)
        return analysis_text(analysis, "%s Vectors keep that order.",
                             dependence_judgement(analysis, harmless).evidence);
    return analysis_text(analysis,
                         "No dependence%s was observed on this input, in %s traced trips.%s",
                         dependence_of_kind(loop, DEPENDENCE_REDUCTION) ? " but a reduction" : "",
                         number_text(analysis, (double)loop->trips_seen),
                         writes_through_index(loop)
                             ? " It writes to irregular places, which another input could repeat."
                             : "");
}

const char *directive_text(const struct analysis *analysis, const struct facts *loop,
                           const char *in_c, const char *in_fortran)
{
    static const char *const clauses[REDUCTION_COUNT][2] = {
        {" lastprivate(...)", " lastprivate(...)"},
        {" reduction(+:...)", " reduction(+:...)"},
        {" reduction(*:...)", " reduction(*:...)"},
        {" reduction(max or min:...)", " reduction(max or min:...)"},
        {" reduction(&:...)", " reduction(iand:...)"},
        {" reduction(|:...)", " reduction(ior:...)"},
        {" reduction(^:...)", " reduction(ieor:...)"},
    };
    const struct result_dependence *total = dependence_of_kind(loop, DEPENDENCE_REDUCTION);
    bool is_fortran = loop->language == LANGUAGE_FORTRAN;
    return analysis_text(
        analysis, "`%s %s%s`", is_fortran ? "!$omp" : "#pragma omp", is_fortran ? in_fortran : in_c,
        total && total->reduction != NONE ? clauses[total->reduction][is_fortran] : "");
}

const char *clauses_text(const struct analysis *analysis, const struct facts *loop)
{
    static const struct {
        enum dependence_kind kind;
        const char *sentence;
    } needs[] = {
        {DEPENDENCE_REDUCTION, " The reduction is at %s."},
        {DEPENDENCE_PRIVATE, " Each trip needs its own copy of what %s writes."},
        {DEPENDENCE_KEPT_LOAD,
         " If %s keeps an element in a variable for the next trip, load it again there."},
    };
    char *text = text_copy("");
    for (size_t i = 0; i < LENGTH(needs); i++) {
        const struct result_dependence *found = dependence_of_kind(loop, needs[i].kind);
        if (found)
            text_append(&text, needs[i].sentence, context_text(analysis, found->source));
    }
    text_append(&text, loop->language == LANGUAGE_FORTRAN
                           ? " List its temporaries in `private(...)`."
                           : " Declare its temporaries inside it.");
    return analysis_keep(analysis, text);
}
