#include "passes/advice/dependences.h"

#include <string.h>

#include "base/text.h"

static const struct {
    const char *name, *summary;
    const char *sentence; /* takes the sink, the source and the distance */
} kinds[DEPENDENCE_KIND_COUNT] = {
    [DEPENDENCE_INDUCTION] = {"induction", "carries a counter",
                              "%s steps a counter that %s left %s."},
    [DEPENDENCE_KEPT_LOAD] = {"kept_load", NULL, NULL},
    [DEPENDENCE_PRIVATE] = {"private", "trips write one place", "%s overwrites what %s wrote %s."},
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

const char *line_text(const struct analysis *analysis, const struct facts *loop, int64_t line)
{
    const char *file = loop->row->place.file;
    return analysis_text(analysis, "%s:%ld", file ? path_base(file) : "line", line);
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

/* Each sentence takes the note's name and its line. */
static const struct {
    const char *summary, *sentence;
} note_texts[NOTE_KIND_COUNT] = {
    [NOTE_CARRIED] = {"carries a variable",
                      "`%s` is read at %s with the value of an earlier trip."},
    [NOTE_MAY_BE_CARRIED] = {UNVERIFIED, "`%s` is not set on every path before %s reads it, so it "
                                         "may keep the value of an earlier trip."},
    [NOTE_SHARED] = {"trips share a variable",
                     "Every trip overwrites `%s` at %s, and no clause can give each its own. Make "
                     "it a local variable of the loop, or add the loop's index to it."},
    [NOTE_SHARED_TOTAL] = {"trips update one element",
                           "Every trip updates the same part of `%s` at %s, which no clause can "
                           "name. If it is a total, add it up in a variable first."},
    [NOTE_STATE] = {"a call keeps state",
                    "A function that it calls keeps `%s` from one call to the next.%.0s"},
    [NOTE_UNDECLARED] =
        {"cannot name a variable",
         "No clause can name `%s` (%s): declare it in this function, on every side of any `#if`."},
    [NOTE_UNCOUNTED] =
        {"not a counted loop",
         "%sThe loop at %s must first get one index, a fixed step and a fixed bound."},
    [NOTE_LEAVES] =
        {"jumps out",
         "The `%s` at %s may not leave an OpenMP loop: set a flag there, and test it afterwards."},
    [NOTE_NO_ROOM] = {"shares its line",
                      "%sThe loop at %s must first get a line, and an end, of its own."},
    [NOTE_INNER_DIRECTIVE] = {"has a directive", "%sIt has an OpenMP directive inside, at %s."},
    [NOTE_MACRO] = {UNVERIFIED, "`%s` at %s may be a macro that hides assignments."},
    [NOTE_FRAGMENT] = {UNVERIFIED,
                       "%sThe compiler has cut up the loop at %s, and this is only a part."},
    [NOTE_LARGE] = {"large temporaries",
                    "`%s` (%s) is too large for each thread's stack. Allocate it inside the loop."},
    [NOTE_ITERATOR] = {"has an iterator",
                       "%.0sThe loop at %s must first count with an integer or a pointer."},
    [NOTE_THREAD_LOCAL] = {"thread-local data",
                           "Each thread would have its own `%s` (%s), without the value."},
    [NOTE_CONSTEXPR] = {"constexpr function",
                        "A constexpr function may have no directive.%.0s%.0s"},
    [NOTE_PURE] = {"pure procedure", "A pure procedure may start no threads.%.0s%.0s"},
    [NOTE_PASSED] =
        {UNVERIFIED,
         "A call overwrites something in every trip, which may be `%s` (%s). "
         "Declare what it only reads as constant, and its temporaries inside the loop."},
};

static struct judgement subscripts_judgement(const struct analysis *analysis,
                                             const struct facts *loop, const struct loop_note *note)
{
    enum dependence_kind kind = DEPENDENCE_FLOW + (note->kind - NOTE_FLOW);
    int64_t distance = note->amount ? note->amount : NONE;
    const char *sentence = analysis_text(
        analysis, kinds[kind].sentence, line_text(analysis, loop, note->line),
        line_text(analysis, loop, note->other_line),
        distance_text(analysis, &(struct result_dependence){.least_distance = distance,
                                                            .most_distance = distance}));
    return (struct judgement){
        kinds[kind].summary,
        .evidence =
            analysis_text(analysis, "In `%s`, %s%s", note->name,
                          note->is_sure ? "" : "unless a condition prevents it, ", sentence)};
}

struct judgement note_judgement(const struct analysis *analysis, const struct facts *loop,
                                const struct loop_note *note)
{
    if (note->kind >= NOTE_FLOW && note->kind <= NOTE_OUTPUT)
        return subscripts_judgement(analysis, loop, note);
    enum note_kind kind = note->kind == NOTE_STORE ? NOTE_SHARED : note->kind;
    const char *place = note->kind == NOTE_STORE && note->detail
                            ? analysis_text(analysis, "line %ld of %s", note->line, note->detail)
                            : line_text(analysis, loop, note->line);
    return (struct judgement){
        note_texts[kind].summary,
        .evidence = analysis_text(analysis, note_texts[kind].sentence, note->name, place)};
}

static const char *unseen_text(const struct analysis *analysis, const struct facts *loop)
{
    static const char *const doubts[PROOF_COUNT] = {
        [PROOF_NONE] =
            "An earlier version of eaves traced it, and kept too little. Run `eaves advise` again.",
        [DOUBT_SHORT_VISITS] = "Only its shorter visits were traced whole, and in a longer one "
                               "distant trips may meet.",
        [DOUBT_OVERLAP] =
            "No visit was traced whole, and in other trips %s may write what another trip uses.",
        [DOUBT_SCATTER] = "%s writes to irregular places, and too few whole visits were traced to "
                          "know that none repeats.",
        [DOUBT_CHANGES] = "%s uses irregular places that differ from visit to visit, so trips may "
                          "meet in one that was not traced.",
        [DOUBT_UNSEEN_CODE] = "%s ran, but never while the loop was traced.",
        [DOUBT_FEW_TRIPS] = "Only its shorter visits were traced.",
    };
    if (loop->traits & TRAIT(UNFOLLOWED))
        return "It uses x87 registers, or has more instructions than can be followed.";
    if (!loop->trips_seen)
        return "No whole trip of it could be traced. A longer run, or one with less work in each "
               "trip, shows more.";
    if (!loop->has_trips)
        return analysis_text(
            analysis,
            "Only %ld whole trip%s of a visit could be traced. A longer run, or one with less "
            "work in each trip, shows more.",
            loop->traced->longest_trips, text_plural(loop->traced->longest_trips));
    /* Then no length of a visit lets one array's elements meet. */
    if (loop->traced->proof == DOUBT_SHORT_VISITS && has_text(loop) &&
        !note_of(loop, NOTE_OFFSETS) && !note_of(loop, NOTE_INDIRECT) &&
        !note_of(loop, NOTE_CALLEE_WRITES) && !(loop->traits & TRAIT(OWN_CALL)))
        return NULL;
    const char *doubt = doubts[loop->traced->proof],
               *place = context_text(analysis, loop->traced->doubted);
    return doubt ? analysis_text(analysis, doubt, strchr(place, ':') ? place : "An instruction")
                 : NULL;
}

struct judgement unseen_judgement(const struct analysis *analysis, const struct facts *loop)
{
    const char *text = unseen_text(analysis, loop);
    return (struct judgement){text ? UNVERIFIED : NULL, .evidence = text};
}

const char *independence_text(const struct analysis *analysis, const struct facts *loop)
{
    if (loop->safety.tie.summary)
        return analysis_text(analysis, "%s Vectors keep that order.", loop->safety.tie.evidence);
    bool scatters = false;
    LIST_EACH (access, loop->accesses)
        scatters |= (*access)->writes && (*access)->pattern == PATTERN_IRREGULAR;
    return analysis_text(
        analysis, "No dependence%s was observed on this input, in %s.%s",
        loop->safety.has_counter ? " but a counter"
        : loop->safety.has_total ? " but a reduction"
                                 : "",
        loop->traced->proof != PROOF_STRIDES
            ? "a whole visit"
            : analysis_text(analysis, "%s traced trips or by their strides",
                            number_text(analysis, (double)loop->trips_seen)),
        scatters ? " It writes to irregular places, which another input could repeat." : "");
}
