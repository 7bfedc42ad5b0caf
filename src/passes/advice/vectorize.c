/* Whether vectors would make an innermost loop faster. */
#include "base/text.h"
#include "passes/advice/rules.h"

#define FEWEST_TRIPS 8
#define LEAST_ROOM 1.5      /* under the memory's roof */
#define LEAST_DRAM_ROOM 2.5 /* that roof is the best kernel's; most streams reach about half */
#define LEAST_GAIN 1.2
#define RARE_SHARE 0.02 /* of its time, in calls */
#define USUAL_BITS 256  /* compilers avoid wider vectors unless they are asked */
#define SIMPLE_LOOP 64  /* instructions */
/* An element that is not beside the next is moved by itself, and then put in its lane. */
#define SCATTERED_COST 1.5
/* Of the ideal gain, what a compiler's first try is taken to reach, and by how much the better
 * order of its code may beat it. */
#define LOW_PART 0.2
#define HIGH_PART 1.2

/* Of its accesses in the windows. */
struct mix {
    double all, unit, scattered, bytes, stack;
};

static struct mix mix_of(const struct facts *loop)
{
    struct mix mix = {0};
    LIST_EACH (each, loop->accesses) {
        const struct result_access *access = *each;
        double count = (double)access->count;
        mix.all += count;
        mix.stack += (double)access->on_stack;
        mix.scattered += access->pattern >= PATTERN_FIXED ? count : 0;
        mix.unit += access->pattern == PATTERN_UNIT ? count : 0;
        mix.bytes += access->pattern == PATTERN_UNIT ? count * (double)access->size : 0;
    }
    return mix;
}

/* 0 for scalar code. Code without arithmetic shows its width in its accesses. */
static int present_bits(const struct facts *loop)
{
    const struct work_figures *work = &loop->row->work;
    struct mix mix = mix_of(loop);
    if (work->flops > 0)
        return work->vector_share >= 0.5 ? (int)MAX(work->vector_bits, 128) : 0;
    return mix.bytes >= 12 * mix.unit && mix.unit ? 8 << (int)lround(log2(mix.bytes / mix.unit))
           : 2 * loop->row->counted.work.of[WORK_VECTOR_INT_OPS] > work->int_ops ? 128
                                                                                 : 0;
}

bool runs_vectors(const struct facts *loop)
{
    return present_bits(loop) > 0;
}

static int element_bits(const struct facts *loop, struct mix mix)
{
    const struct work_figures *work = &loop->row->work;
    if (work->flops > 0)
        return work->dp_flops > work->flops / 2 ? 64 : 32;
    return mix.unit && mix.bytes <= 4 * mix.unit ? 32 : 64;
}

/* The last trips of a visit stay as they are. */
static double ideal_speedup(const struct facts *loop, struct mix mix, double lanes)
{
    const struct work_figures *work = &loop->row->work;
    double scattered = mix.all ? mix.scattered / mix.all * (double)(work->loads + work->stores) /
                                     (double)loop->whole.of[WORK_INSTRUCTIONS]
                               : 0;
    double rest = fmin((lanes - 1) / 2 / loop->row->mean_trips, 1);
    return 1 / (rest + (1 - rest) * (SCATTERED_COST * scattered + (1 - scattered) / lanes));
}

static bool calls_rarely(const struct facts *loop)
{
    return (double)loop->samples * RARE_SHARE >= 1 &&
           loop->row->self.covered >= (1 - RARE_SHARE) * loop->cpu_s;
}

static struct judgement judge_shape(const struct analysis *analysis, const struct facts *loop,
                                    struct mix mix)
{
    const struct loop_row *row = loop->row;
    int bits = present_bits(loop), widest = machine_vector_bits(analysis->result);
    bool is_simple = !mix.scattered && !(loop->traits & TRAIT(ONLY_SSE)) && row->work.flops > 0 &&
                     row->work.instructions < SIMPLE_LOOP * row->iterations;
    if (bits && (bits >= MIN(widest, USUAL_BITS) || !is_simple))
        return (struct judgement){
            "is vectorized", .evidence = analysis_text(analysis, "It runs %d-bit vectors.", bits)};
    if (loop->traits & TRAIT(INNER_LOOP))
        return (struct judgement){"has inner loops",
                                  .evidence = "Only an innermost loop is vectorized."};
    if (!(row->mean_trips >= FEWEST_TRIPS))
        return (struct judgement){
            "few trips", .evidence = analysis_text(analysis, "It makes only %s trips in a visit.",
                                                   number_text(analysis, row->mean_trips))};
    if (loop->traits & (TRAIT(SYSTEM_CALL) | TRAIT(MPI) | TRAIT(OPENMP) | TRAIT(GPU)) ||
        (loop->traits & TRAIT(OWN_CALL) && !calls_rarely(loop)))
        return (struct judgement){
            "makes calls",
            .evidence =
                "It calls a function, which would have to be inlined before vectors could help."};
    return (struct judgement){0};
}

static const char *evidence_of(const struct analysis *analysis, const struct facts *loop,
                               struct mix mix, double room)
{
    int bits = present_bits(loop);
    char *text =
        bits ? text_format("It runs only %d-bit vectors", bits) : text_copy("It runs scalar code");
    text_append(&text, ", for %s trips in a visit. %s",
                number_text(analysis, loop->row->mean_trips), independence_text(analysis, loop));
    if (mix.scattered > 0.05 * mix.all)
        text_append(&text,
                    " %.0f%% of its accesses have gaps or are irregular, which limits the gain.",
                    100 * mix.scattered / mix.all);
    if (mix.stack > 0.25 * mix.all)
        text_append(&text, " %.0f%% go to the stack.", 100 * mix.stack / mix.all);
    if (isfinite(room))
        text_append(&text, " Memory could serve it %.1f times as fast.", room);
    return analysis_keep(analysis, text);
}

static const char *action_of(const struct analysis *analysis, const struct facts *loop)
{
    if (present_bits(loop))
        return "Use wider vector types, or build with `-march=native -mprefer-vector-width=256`.";
    int64_t nearest = FAR_DISTANCE;
    bool has_limit = false;
    LIST_EACH (each, loop->dependences) {
        has_limit |= (*each)->kind >= DEPENDENCE_FLOW && !(*each)->is_forward;
        if ((*each)->kind >= DEPENDENCE_FLOW && !(*each)->is_forward)
            nearest = MIN(nearest, (*each)->least_distance);
    }
    const char *simd = has_limit ? analysis_text(analysis, "simd safelen(%ld)", nearest) : "simd";
    return analysis_text(
        analysis,
        "If that holds for every input, put %s before it, and build with `-fopenmp-simd`.%s%s",
        directive_text(analysis, loop, simd, simd), clauses_text(analysis, loop),
        loop->traits & TRAIT(OWN_CALL)
            ? " It makes a call now and then: keep a scalar copy of the loop for that case."
        : loop->traits & TRAIT(CALL)
            ? " The maths library's vector functions also need `-ffast-math`."
            : "");
}

struct judgement judge_vectors(const struct analysis *analysis, const struct facts *loop)
{
    struct mix mix = mix_of(loop);
    int own = MAX(present_bits(loop), element_bits(loop, mix));
    int widest = MAX(machine_vector_bits(analysis->result), 128);
    int built = loop->traits & TRAIT(ONLY_SSE) ? 128 : MIN(widest, USUAL_BITS);
    const struct result_dependence *blocking = blocking_dependence(loop, MAX(widest / own, 2));
    struct judgement against = judge_shape(analysis, loop, mix);
    if (blocking && !runs_vectors(loop))
        return dependence_judgement(analysis, blocking);
    if (against.summary || blocking || !loop->is_analysed)
        return against.summary ? against
               : blocking      ? dependence_judgement(analysis, blocking)
                               : unseen_judgement(analysis, loop);
    enum roof slowest;
    double room = loop->cpu_s / memory_time(analysis, loop, loop->threads, &slowest);
    if (room < (slowest == ROOF_DRAM ? LEAST_DRAM_ROOM : LEAST_ROOM))
        return (struct judgement){
            "bound by memory",
            .evidence = analysis_text(
                analysis, "It runs at %.0f%% of the %s roof, so vectors would wait too.",
                fmin(100 / room, 100), roof_name(slowest))};
    double high = fmin(ideal_speedup(loop, mix, (double)widest / own), room);
    double low = fmin(ideal_speedup(loop, mix, (double)built / own), room);
    if (high < LEAST_GAIN)
        return (struct judgement){"scattered accesses",
                                  .evidence = "Most of what it does is to move elements that do "
                                              "not lie together, one at a time."};
    /* With branches, vectors run both sides. */
    bool branches = loop->row->work.branches > loop->row->iterations * 3 / 2 &&
                    (loop->traits & TRAIT(OWN_CALL) || !(loop->traits & TRAIT(CALL)));
    return (struct judgement){present_bits(loop) ? "narrow" : "scalar",
                              evidence_of(analysis, loop, mix, room),
                              action_of(analysis, loop),
                              {branches ? 1 : 1 + LOW_PART * fmax(low - 1, 0), HIGH_PART * high}};
}
