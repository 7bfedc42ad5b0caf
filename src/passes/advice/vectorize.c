/* Whether vectors would make an innermost loop faster, and whether its compiler can make them. */
#include <string.h>

#include "base/text.h"
#include "passes/advice/dependences.h"
#include "passes/advice/directive.h"
#include "passes/advice/rules.h"
#include "passes/advice/vector_model.h"

#define FEWEST_TRIPS 8
#define LEAST_GAIN 1.3
#define USUAL_BITS 256 /* compilers avoid wider vectors unless they are asked */
#define SIMPLE_LOOP 64 /* instructions */
/* Those that glibc has in vector form, from its version 2.22 on. */
#define VECTOR_FUNCTIONS "?(d|a)@(sqrt|exp|log|pow|sin|cos|fmin|fmax|floor|ceil)?(f)"

bool runs_vectors(const struct facts *loop)
{
    return present_bits(loop) > 0;
}

static struct judgement against(const char *summary, const char *evidence)
{
    return (struct judgement){summary, .evidence = evidence};
}

static const char *producer_of(const struct facts *loop)
{
    return loop->reading && loop->reading->producer ? loop->reading->producer : "";
}

static int usual_bits(const struct analysis *analysis)
{
    return CLAMP(machine_vector_bits(analysis->result), 128, USUAL_BITS);
}

/* Code without floating-point operations shows its instruction set only in its flags. */
static bool is_built_for_sse(const struct facts *loop)
{
    return loop->traits & TRAIT(ONLY_SSE) ||
           (loop->row->work.flops <= 0 && text_matches(producer_of(loop), "* -march=x86-64 *", 0) &&
            !strstr(producer_of(loop), "-mavx"));
}

static struct judgement judge_calls(const struct analysis *analysis, const struct facts *loop)
{
    const unsigned others =
        TRAIT(SYSTEM_CALL) | TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU) | TRAIT(OWN_CALL);
    const struct loop_note *call = loop->traits & others ? note_of(loop, NOTE_CALL) : NULL;
    EACH_NOTE (note, loop)
        if (note->kind == NOTE_MATHS && loop->traits & TRAIT(CALL) &&
            !text_matches(note->name, VECTOR_FUNCTIONS, 0))
            return against(
                "makes calls",
                analysis_text(analysis,
                              "It calls `%s` at %s, which has no vector form in older C libraries.",
                              note->name, line_text(analysis, loop, note->line)));
    if (!(loop->traits & others))
        return (struct judgement){0};
    if (!call && loop->reading && loop->reading->is_read)
        return against("makes calls", "It makes calls that its text does not show, such as of an "
                                      "operator, or of `memcpy` in place of a loop.");
    return against(
        "makes calls",
        analysis_text(analysis,
                      "It calls %s, which would have to be inlined before vectors could help.",
                      call ? analysis_text(analysis, "`%s` at %s", call->name,
                                           line_text(analysis, loop, call->line))
                           : "a function"));
}

static struct judgement judge_shape(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_row *row = loop->row;
    struct mix mix = mix_of(loop);
    int bits = present_bits(loop);
    bool is_simple = mix.unit + mix.stack >= mix.all && row->work.flops > 0 &&
                     row->work.instructions < SIMPLE_LOOP * row->iterations;
    if (loop->traits & TRAIT(INNER_LOOP))
        return against("has inner loops", "Only an innermost loop is vectorized.");
    if (bits && (bits >= usual_bits(analysis) || !is_simple))
        return against("is vectorized", analysis_text(analysis, "It runs %d-bit vectors.", bits));
    if (!(row->mean_trips >= FEWEST_TRIPS))
        return against("few trips", analysis_text(analysis, "It makes only %s trips in a visit.",
                                                  number_text(analysis, row->mean_trips)));
    if (loop->traits & TRAIT(ATOMIC))
        return against("atomic updates", "It has atomic updates, which have no vector form.");
    return judge_calls(analysis, loop);
}

/* What a directive does not get past. */
static struct judgement judge_compiler(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_note *choice = note_of(loop, NOTE_SWITCH),
                           *indirect = note_of(loop, NOTE_INDIRECT);
    const struct loop_note *present = note_of(loop, NOTE_DIRECTIVE),
                           *chosen = note_of(loop, NOTE_CHOSEN_SUBSCRIPT);
    const struct loop_note *fixed = branch_to_hoist(analysis, loop),
                           *branch = fixed ? fixed : note_of(loop, NOTE_BRANCH);
    struct mix mix = mix_of(loop);
    if (loop->reading && loop->reading->refusal)
        return against("the compiler refuses",
                       analysis_text(analysis,
                                     "With its directive, your compiler kept it scalar: %s.",
                                     loop->reading->refusal));
    if (present && present->is_sure && strstr(producer_of(loop), "-fopenmp"))
        return against("the compiler refuses", "It has a `simd` directive, and is still scalar.");
    if (loop->traits & TRAIT(UNOPTIMISED))
        return against("not optimised", "It was built without optimisation.");
    if (loop->traits & TRAIT(CHECK))
        return against("has an error check",
                       "It has a test that could end it, and never did. Vectors need that "
                       "test in a loop of its own.");
    if (choice)
        return against("chooses among cases",
                       analysis_text(analysis, "The choice at %s must first become conditions.",
                                     line_text(analysis, loop, choice->line)));
    if (mix.scatters || (indirect && indirect->amount))
        return against("scattered stores",
                       "It stores to places that come from data, one at a time.");
    if (chosen)
        return against("chosen subscripts",
                       analysis_text(analysis,
                                     "A condition sets the subscript `%s` at %s, so vectors would "
                                     "fetch its elements one at a time. Load both candidates, and "
                                     "choose between their values.",
                                     chosen->name, line_text(analysis, loop, chosen->line)));
    if (branch && loop->traits & TRAIT(CALL))
        return against("branches", analysis_text(analysis,
                                                 "Compilers call vector functions only in a loop "
                                                 "without branches, and it has one at %s.",
                                                 line_text(analysis, loop, branch->line)));
    if (note_of(loop, NOTE_BRANCH) &&
        (mix.near || mix.far || mix.gathers || usual_bits(analysis) < USUAL_BITS))
        return against("branches",
                       analysis_text(analysis,
                                     "Under the condition at %s, vectors can load and store only "
                                     "neighbouring elements, and only with AVX.",
                                     line_text(analysis, loop, note_of(loop, NOTE_BRANCH)->line)));
    return (struct judgement){0};
}

static struct judgement judge_safety(const struct facts *loop)
{
    const struct safety *safety = &loop->safety;
    if (safety->safe_lanes &&
        safety->safe_lanes * element_bits(loop) < MAX(2 * present_bits(loop), 128))
        return safety->tie.summary ? safety->tie : safety->doubt;
    return safety->doubt.summary ? safety->doubt : safety->withheld;
}

static struct judgement judge_gain(const struct analysis *analysis, const struct facts *loop,
                                   int bits)
{
    enum roof slowest;
    double waiting = memory_time(analysis, loop, loop->threads, &slowest) / loop->cpu_s;
    struct mix mix = mix_of(loop);
    if (vector_speedup(analysis, loop, bits) >= LEAST_GAIN)
        return (struct judgement){0};
    if (vector_issue_speedup(analysis, loop, bits) >= LEAST_GAIN)
        return against("bound by memory",
                       analysis_text(analysis,
                                     "It runs at %.0f%% of the %s roof, so vectors would wait too.",
                                     fmin(100 * waiting, 100), roof_name(slowest)));
    if (divider_cycles(loop) * (double)loop->row->iterations * cycle_time(analysis) >
        loop->cpu_s / 2)
        return against("bound by division", "Its divisions would take as long in wider vectors.");
    return mix.near + mix.far + mix.gathers > 0.1 * mix.all
               ? against("scattered accesses", "Much of what it does is to move elements that do "
                                               "not lie together, one at a time.")
               : against(
                     "little to gain",
                     "Its visits are too short, or its trips wait too long, for vectors to help.");
}

static unsigned flags_of(const struct analysis *analysis, const struct facts *loop)
{
    unsigned flags = present_bits(loop) || strstr(producer_of(loop), "-fopenmp") ? 0 : FLAG(SIMD);
    if (note_of(loop, NOTE_VARIABLE_STRIDE) &&
        text_matches(producer_of(loop), "!(*-O3*|*-Ofast*)", 0) &&
        text_starts_with(producer_of(loop), "GNU") && !present_bits(loop))
        flags |= FLAG(STRIDES);
    if (is_built_for_sse(loop) && usual_bits(analysis) > 128)
        flags |= FLAG(NATIVE) | (analysis->query.allows_rounding ? 0 : FLAG(NO_FUSING));
    if (present_bits(loop) || strstr(producer_of(loop), "-ffast-math") ||
        strstr(producer_of(loop), "-Ofast"))
        return flags;
    if (note_of(loop, NOTE_BRANCH) || note_of(loop, NOTE_FIXED_BRANCH) ||
        loop->traits & TRAIT(BRANCH))
        flags |= FLAG(NO_TRAPS);
    /* What was inlined may have conditions and square roots too. */
    if (note_of(loop, NOTE_CALL) && loop->language == LANGUAGE_C)
        flags |= FLAG(NO_TRAPS) | (loop->traced->divisions > 0 ? FLAG(NO_ERRNO) : 0);
    EACH_NOTE (note, loop)
        if (note->kind == NOTE_MATHS && loop->language == LANGUAGE_C)
            flags |= strstr(note->name, "sqrt") ? FLAG(NO_ERRNO) : FLAG(NO_TRAPS);
    if (!(loop->traits & TRAIT(CALL)) || text_starts_with(producer_of(loop), "GNU Fortran"))
        return flags;
    return flags | FLAG(FAST_MATH) |
           (text_starts_with(producer_of(loop), "GNU") ? 0 : FLAG(VECTOR_LIBRARY));
}

static const char *evidence_of(const struct analysis *analysis, const struct facts *loop)
{
    struct mix mix = mix_of(loop);
    enum roof slowest;
    int bits = present_bits(loop);
    double room = loop->cpu_s / memory_time(analysis, loop, loop->threads, &slowest);
    double scattered = mix.near + mix.far + mix.gathers;
    char *text =
        bits ? text_format("It runs only %d-bit vectors", bits) : text_copy("It runs scalar code");
    text_append(&text, ", for %s trips in a visit. %s",
                number_text(analysis, loop->row->mean_trips), independence_text(analysis, loop));
    if (scattered > 0.05 * mix.all)
        text_append(&text,
                    " %.0f%% of its accesses have gaps or are irregular, which limits the gain.",
                    100 * scattered / mix.all);
    if (mix.stack > 0.25 * mix.all)
        text_append(&text, " %.0f%% go to the stack.", 100 * mix.stack / mix.all);
    if (isfinite(room))
        text_append(&text, " Memory could serve it %.1f times as fast.", room);
    return analysis_keep(analysis, text);
}

static struct judgement advice_for(const struct analysis *analysis, const struct facts *loop)
{
    struct judgement judgement = {present_bits(loop) ? "narrow" : "scalar",
                                  evidence_of(analysis, loop),
                                  .speedup = vector_speedup(analysis, loop, usual_bits(analysis)),
                                  .flags = flags_of(analysis, loop)};
    struct judgement obstacle = directive_obstacle(analysis, loop, FOR_VECTORS);
    if (present_bits(loop)) {
        judgement.action =
            judgement.flags
                ? analysis_text(analysis, "Build with `%s`.", flags_text(analysis, judgement.flags))
                : "Use wider vector types, or build with `-mprefer-vector-width=256`.";
    } else if (!obstacle.summary) {
        advise_directive(analysis, loop, directive_of(analysis, loop, FOR_VECTORS, 1), &judgement);
    } else if (loop->reading && loop->reading->is_read) {
        return obstacle;
    } else {
        judgement.flags = 0;
        judgement.action = analysis_text(
            analysis, "Have it vectorized. The directive is withheld: %s", obstacle.evidence);
    }
    return judgement;
}

struct judgement judge_vectors(const struct analysis *analysis, const struct facts *loop)
{
    struct judgement shape = judge_shape(analysis, loop), safety = judge_safety(loop);
    bool is_blocked = safety.summary && safety.summary == loop->safety.tie.summary;
    if (is_blocked && !runs_vectors(loop) && !(loop->traits & (TRAIT(INNER_LOOP) | TRAIT(ATOMIC))))
        return safety;
    if (shape.summary || safety.summary)
        return shape.summary ? shape : safety;
    struct judgement compiler =
        present_bits(loop) ? (struct judgement){0} : judge_compiler(analysis, loop);
    if (compiler.summary)
        return compiler;
    struct judgement gain = judge_gain(analysis, loop, usual_bits(analysis));
    return gain.summary ? gain : advice_for(analysis, loop);
}
