/* Whether a loop fetches lines that it, or the loop around it, could have found in the cache. */
#include "passes/advice/dependences.h"
#include "passes/advice/rules.h"

#define MISSING_RATE 0.5 /* of an access that jumps */
#define LEAST_SHARE 0.08 /* of all accesses, the misses that could be saved */
#define LEAST_GAIN 1.2
#define INSTRUCTION_CYCLES 0.4
#define TILE_COST 1.6   /* against a walk along the rows */
#define SWEEP_SHARE 0.5 /* of the time, what the caches beyond the second take */

struct misses {
    double accesses;
    double jumping;  /* of accesses that jump, while the loop around moves them a little */
    double repeated; /* of those that sweep what the last visit did */
    const struct result_access *worst;
    bool would_jump; /* another access, with the loops interchanged */
};

static struct misses misses_of(const struct facts *loop)
{
    struct misses misses = {0};
    LIST_EACH (each, loop->accesses) {
        const struct result_access *access = *each;
        /* The rows of a triangle also start one place further on each time. */
        double count = (double)access->count, outer = fabs(access->outer_stride);
        if (fabs(access->stride) >= 2 * CACHE_LINE)
            outer = fmin(outer, fabs(outer - fabs(access->stride)));
        misses.accesses += count;
        misses.would_jump |= outer >= CACHE_LINE && access->pattern == PATTERN_UNIT;
        if (access->pattern == PATTERN_UNIT && outer == 0)
            misses.repeated += count * fmax(access->miss_rate, 0);
        if (access->pattern != PATTERN_FIXED || fabs(access->stride) < 2 * CACHE_LINE ||
            !(outer > 0 && outer < CACHE_LINE) || !(access->miss_rate >= MISSING_RATE))
            continue;
        misses.jumping += count * access->miss_rate;
        if (!misses.worst || access->count > misses.worst->count)
            misses.worst = access;
    }
    return misses;
}

/* Until its instructions bound it, or the level that holds all its nest's data, with no line
 * fetched twice. */
static double best_speedup(const struct analysis *analysis, const struct facts *loop)
{
    const struct facts *outer = loop->outer;
    const struct result_trace *trace = result_analysed(analysis->result);
    double issuing =
        INSTRUCTION_CYCLES * (double)loop->whole.of[WORK_INSTRUCTIONS] * cycle_time(analysis);
    double bytes = fmin((outer->touched_bytes + outer->written_bytes) * (double)outer->row->entries,
                        (double)work_bytes(&loop->whole));
    int level = 0;
    while (level < CACHE_LEVELS && !(outer->touched_bytes <= (double)trace->cache_bytes[level]))
        level++;
    return loop->cpu_s / fmax(issuing, bytes / roof_reached(ROOF_L1 + level) /
                                           thread_roof(analysis, ROOF_L1 + level, loop->threads));
}

static struct judgement judge_order(const struct analysis *analysis, const struct facts *outer,
                                    struct judgement wanted)
{
    const struct safety *safety = &outer->safety;
    if (!wanted.action || safety->keeps_order)
        return wanted;
    return (struct judgement){
        safety->tie.summary ? "order is fixed" : UNVERIFIED,
        .evidence =
            analysis_text(analysis, "%s But the two may not change places: %s", wanted.evidence,
                          safety->tie.summary     ? safety->tie.evidence
                          : safety->doubt.summary ? safety->doubt.evidence
                                                  : "A variable depends on their order.")};
}

static struct judgement judge_jumps(const struct analysis *analysis, const struct facts *loop,
                                    const struct facts *outer, struct misses misses)
{
    const struct result_access *worst = misses.worst;
    const char *other = outer->row->name;
    return (struct judgement){
        misses.would_jump ? "block it" : "interchange",
        analysis_text(analysis,
                      "At %s an access moves by %s in each trip, and misses the simulated L1 cache "
                      "%.0f%% of the time. The loop around it moves that access by only %s.",
                      context_text(analysis, worst->context),
                      bytes_text(analysis, fabs(worst->stride)), 100 * worst->miss_rate,
                      bytes_text(analysis, fabs(worst->outer_stride))),
        .action =
            misses.would_jump
                ? analysis_text(analysis,
                                "Another access needs the present order, so cut this loop "
                                "and the one around it (%s) into tiles of about 32 by 32.",
                                other)
                : analysis_text(analysis,
                                "Interchange it with the loop around it (%s), so that the "
                                "inner one runs over the %s index.",
                                other, loop->language == LANGUAGE_FORTRAN ? "first" : "last")};
}

static struct judgement judge_sweeps(const struct analysis *analysis, const struct facts *loop,
                                     const struct facts *outer, struct misses misses)
{
    double cache = (double)result_analysed(analysis->result)->cache_bytes[1];
    enum roof slowest;
    double waiting = memory_time(analysis, loop, loop->threads, &slowest);
    if (!misses.repeated || !(loop->touched_bytes > cache) || slowest < ROOF_L3 ||
        waiting < SWEEP_SHARE * loop->cpu_s || parallel_obstacle(analysis, outer).summary)
        return (struct judgement){0};
    return (struct judgement){
        "block it",
        analysis_text(analysis, "Each visit sweeps %s again, which the L2 cache of %s cannot keep.",
                      bytes_text(analysis, loop->touched_bytes), bytes_text(analysis, cache)),
        .action = analysis_text(analysis,
                                "Cut it into blocks of at most %s, and run the loop around it (%s) "
                                "over one block at a time.",
                                bytes_text(analysis, cache / 2), outer->row->name)};
}

struct judgement judge_locality(const struct analysis *analysis, const struct facts *loop)
{
    const struct facts *outer = loop->outer;
    struct misses misses = misses_of(loop);
    if (!outer || loop->traits & TRAIT(INNER_LOOP) || outer->row->entries <= 0)
        return (struct judgement){0};
    bool jumps = misses.worst && misses.jumping >= LEAST_SHARE * misses.accesses;
    struct judgement judgement = jumps ? judge_jumps(analysis, loop, outer, misses)
                                       : judge_sweeps(analysis, loop, outer, misses);
    judgement.speedup =
        best_speedup(analysis, loop) / (jumps && !misses.would_jump ? 1 : TILE_COST);
    if (!judgement.action || !(judgement.speedup >= LEAST_GAIN))
        return (struct judgement){0};
    return loop->safety.doubt.summary && !loop->safety.tie.summary
               ? loop->safety.doubt
               : judge_order(analysis, outer, judgement);
}
