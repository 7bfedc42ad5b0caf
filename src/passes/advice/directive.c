#include "passes/advice/directive.h"

#include <string.h>

#include "base/text.h"
#include "passes/advice/dependences.h"

#define CHUNKS_FOR_EACH_THREAD 8 /* smaller ones cost more to hand out than they save */
#define BIT(kind) (UINT64_C(1) << NOTE_##kind)

static const struct {
    const char *in_c, *in_fortran;
    uint64_t obstacles, lacks; /* the kinds of note that stop it, and whose clauses it has not */
} constructs[] = {
    [FOR_VECTORS] = {"simd", "simd", BIT(ITERATOR),
                     BIT(FIRST_PRIVATE) | BIT(FIRST_AND_LAST) | BIT(LAST_IF_SET)},
    [FOR_THREADS] = {"parallel for", "parallel do", BIT(PURE), 0},
    [FOR_BOTH] = {"parallel for simd", "parallel do simd", BIT(PURE) | BIT(ITERATOR),
                  BIT(LAST_IF_SET)},
    [FOR_DEVICE] = {"target teams distribute parallel for", "target teams distribute parallel do",
                    BIT(PURE), BIT(LINEAR) | BIT(FIRST_AND_LAST) | BIT(LAST_IF_SET)},
    [FOR_TEAMS] = {"target teams distribute", "target teams distribute", BIT(PURE),
                   BIT(LINEAR) | BIT(FIRST_AND_LAST) | BIT(LAST_IF_SET)},
};

static const char *unread_text(const struct facts *loop)
{
    if (!loop->reading)
        return "The program has no lines for it. Build with `-g`, and repeat `eaves advise`.";
    if (note_of(loop, NOTE_ARRAY_STATEMENT))
        return "It is an array statement, and must first be written as a `do` loop.";
    return "Its text was not read: the file was missing, was changed after the build or left out "
           "with --no-source, or a macro or another loop on its line hides it.";
}

/* The names of all notes of those kinds, in backticks or not; "" if there is none. */
static const char *names_of(const struct analysis *analysis, const struct facts *loop,
                            uint64_t kinds, const char *quote)
{
    char *names = text_copy("");
    EACH_NOTE (note, loop)
        if (kinds >> note->kind & 1)
            text_append(&names, "%s%s%s%s%s", *names ? ", " : "", quote, note->name,
                        note->kind >= NOTE_READS_ARRAY && note->detail ? note->detail : "", quote);
    return analysis_keep(analysis, names);
}

/* The directive is for all instances of the template, whose names have their types. */
static bool has_only_numbers(const struct analysis *analysis, const struct facts *loop)
{
    const struct result *result = analysis->result;
    const struct result_function *own =
        &result->functions.items[result->loops.items[loop->row->id].function];
    LIST_EACH (each, result->functions)
        if (each->file == own->file && each->line == own->line &&
            (strstr(each->name, "complex") ||
             !text_matches(each->name, "*<@(float|double|int|long|unsigned)[,> ]*", 0)))
            return false;
    return true;
}

struct judgement directive_obstacle(const struct analysis *analysis, const struct facts *loop,
                                    enum construct_kind kind)
{
    uint64_t obstacles = constructs[kind].obstacles | BIT(UNCOUNTED) | BIT(LEAVES) | BIT(NO_ROOM) |
                         BIT(CONSTEXPR) | BIT(LARGE) | BIT(INNER_DIRECTIVE);
    if (!loop->reading || !loop->reading->is_read)
        return (struct judgement){"text not read", .evidence = unread_text(loop)};
    EACH_NOTE (note, loop)
        if (obstacles >> note->kind & 1)
            return note_judgement(analysis, loop, note);
    const struct loop_note *total = note_of(loop, NOTE_REDUCTION);
    if (total && total->is_sure && !has_only_numbers(analysis, loop))
        return (struct judgement){"no clause fits",
                                  .evidence =
                                      analysis_text(analysis,
                                                    "The template's type of `%s` is no "
                                                    "plain number, and needs `declare reduction`.",
                                                    total->name)};
    const char *lacking = names_of(analysis, loop, constructs[kind].lacks, "`"),
               *unsized = names_of(analysis, loop, kind >= FOR_DEVICE ? BIT(UNSIZED) : 0, "`");
    if (*lacking)
        return (struct judgement){
            "no clause fits",
            .evidence = analysis_text(analysis,
                                      "It has no clause that gives each trip its own %s "
                                      "and keeps the value. Declare that inside the loop.",
                                      lacking)};
    return *unsized ? (struct judgement){"sizes not known",
                                         .evidence = analysis_text(
                                             analysis, "`map` needs the number of elements of %s.",
                                             unsized)}
                    : (struct judgement){0};
}

const struct facts *collapsible_inner(const struct facts *loop)
{
    const struct loop_note *only = note_of(loop, NOTE_HOLDS_ONLY);
    const struct facts *inner = loop->inner;
    if (!only || !inner || !has_text(inner) || inner->row->place.line != only->line ||
        inner->row->place.file != loop->row->place.file)
        return NULL;
    const struct safety *safety = &inner->safety;
    const struct loop_note *index = note_of(inner, NOTE_INDEX);
    bool is_free = !safety->tie.summary && !safety->doubt.summary && !safety->withheld.summary &&
                   !safety->has_counter && !loop->safety.has_counter && index && !index->amount;
    EACH_NOTE (note, inner)
        is_free &= note->kind != NOTE_LEAVES && note->kind != NOTE_DIRECTIVE &&
                   note->kind != NOTE_LAST_IF_SET;
    return is_free ? inner : NULL;
}

static void add_clause(char **text, const char *opening, const char *names)
{
    if (*names)
        text_append(text, " %s%s)", opening, names);
}

static void add_reductions(const struct facts *loop, char **text)
{
    EACH_NOTE (note, loop) {
        if (note->kind == NOTE_REDUCTION)
            text_append(text, " reduction(%s:%s)", note->detail ? note->detail : "", note->name);
        if (note->kind == NOTE_LINEAR)
            text_append(text, " linear(%s:%s)", note->name, note->detail ? note->detail : "");
    }
}

/* With equal shares, the thread with the long rows of a triangle would finish last. But threads
 * that took turns at its columns would write to the same cache lines. */
static bool needs_balancing(const struct facts *loop)
{
    bool writes_columns = false;
    for (const struct facts *inner = loop->inner; inner; inner = inner->inner)
        LIST_EACH (access, inner->accesses)
            writes_columns |= (*access)->writes && ((*access)->pattern == PATTERN_FIXED ||
                                                    (*access)->pattern == PATTERN_IRREGULAR);
    return note_of(loop, NOTE_UNEVEN) && !writes_columns;
}

const char *directive_of(const struct analysis *analysis, const struct facts *loop,
                         enum construct_kind kind, int depth)
{
    const struct loop_note *index = note_of(loop, NOTE_INDEX);
    bool has_lanes = kind == FOR_VECTORS || kind == FOR_BOTH;
    char *text = text_copy(loop->language == LANGUAGE_FORTRAN ? constructs[kind].in_fortran
                                                              : constructs[kind].in_c);
    if (depth > 1)
        text_append(&text, " collapse(%d)", depth);
    if (kind == FOR_THREADS && depth == 1 && needs_balancing(loop))
        text_append(&text, " schedule(dynamic, %.0f)",
                    ceil(loop->row->mean_trips / CHUNKS_FOR_EACH_THREAD /
                         (double)cores_for_each_process(analysis)));
    if (has_lanes && loop->safety.safe_lanes)
        text_append(&text, " safelen(%ld)", loop->safety.safe_lanes);
    add_clause(&text, "private(", names_of(analysis, loop, BIT(PRIVATE), ""));
    add_clause(&text, "firstprivate(",
               names_of(analysis, loop, BIT(FIRST_PRIVATE) | BIT(FIRST_AND_LAST), ""));
    add_clause(&text, "lastprivate(",
               names_of(analysis, loop,
                        BIT(LAST_PRIVATE) | BIT(FIRST_AND_LAST) |
                            (index && index->amount && !has_lanes ? BIT(INDEX) : 0),
                        ""));
    add_clause(&text, "lastprivate(conditional: ", names_of(analysis, loop, BIT(LAST_IF_SET), ""));
    add_reductions(loop, &text);
    if (kind >= FOR_DEVICE) {
        add_clause(&text, "map(to: ", names_of(analysis, loop, BIT(READS_ARRAY), ""));
        add_clause(&text, "map(tofrom: ", names_of(analysis, loop, BIT(WRITES_ARRAY), ""));
    }
    return analysis_keep(analysis, text);
}

const char *flags_text(const struct analysis *analysis, unsigned flags)
{
    static const char *const names[FLAG_COUNT] = {"-fopenmp",
                                                  "-fopenmp-simd",
                                                  "-march=native",
                                                  "-ffp-contract=off",
                                                  "-fversion-loops-for-strides",
                                                  "-fno-trapping-math",
                                                  "-fno-math-errno",
                                                  "-fveclib=libmvec",
                                                  "-ffast-math"};
    char *text = text_copy("");
    flags &= ~(flags & FLAG(OPENMP) ? FLAG(SIMD) : 0);
    flags &= ~(flags & FLAG(FAST_MATH) ? FLAG(NO_FUSING) | FLAG(NO_TRAPS) | FLAG(NO_ERRNO) : 0);
    for (int flag = 0; flag < FLAG_COUNT; flag++)
        if (flags >> flag & 1)
            text_append(&text, "%s%s", *text ? " " : "", names[flag]);
    return analysis_keep(analysis, text);
}

static bool reorders_total(const struct facts *loop)
{
    EACH_NOTE (note, loop)
        if (note->kind == NOTE_REDUCTION && note->amount != COPIES_INTEGER && note->detail &&
            strchr("+*", *note->detail))
            return loop->whole.of[WORK_FP_INSTRUCTIONS];
    return false;
}

static const char *action_text(const struct analysis *analysis, const struct facts *loop,
                               const char *directive, unsigned flags)
{
    return analysis_text(
        analysis, "If that holds for every input, put `%s %s` before it%s.%s%s",
        loop->language == LANGUAGE_FORTRAN ? "!$omp" : "#pragma omp", directive,
        flags ? analysis_text(analysis, ", and build with `%s`", flags_text(analysis, flags)) : "",
        flags & FLAG(FAST_MATH)
            ? " The last flag brings the maths library's vector functions. It changes "
              "rounding, so the patch has it only with --allow-rounding."
        : text_starts_with(directive, "simd") && loop->traits & TRAIT(CALL)
            ? " The maths library's vector functions round a little differently."
            : "",
        reorders_total(loop)
            ? " The reduction takes its terms in another order, which changes its rounding."
            : "");
}

void advise_directive(const struct analysis *analysis, const struct facts *loop,
                      const char *directive, struct judgement *judgement)
{
    const struct loop_note *present = note_of(loop, NOTE_DIRECTIVE);
    judgement->directive = present ? NULL : directive;
    judgement->action = action_text(analysis, loop, directive, judgement->flags);
    if (!present)
        return;
    judgement->flags = 0;
    judgement->action = analysis_text(
        analysis, "%s Merge it with the directive or macro at %s, which the patch leaves alone.",
        judgement->action, line_text(analysis, loop, present->line));
}
