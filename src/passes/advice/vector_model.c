#include "passes/advice/vector_model.h"

#define NEAR_ELEMENTS 4
/* In cycles. */
#define INSTRUCTION 0.26
#define NEAR_ACCESS 0.4 /* for each element, as are the next two */
#define FAR_ACCESS 1.5
#define GATHER 3
#define SINGLE_DIVISION 3
#define DOUBLE_DIVISION 4
#define STALLED_LOAD 20 /* of a vector that straddles two recent stores */
#define VISIT 12        /* to enter the vector loop, and to leave it */

#define WIDE_DIVISION 1.6    /* times a scalar one */
#define TOTAL_IN_MEMORY 1.6  /* OpenMP's lanes of a reduction are often kept there */
#define MATHS_EFFICIENCY 0.5 /* of a vector function, for each lane */
/* Counting slows a tight loop by up to this, so its measured time has only so much weight. */
#define DISTURBED 3
#define MEASURED_WEIGHT 0.15

struct mix mix_of(const struct facts *loop)
{
    struct mix mix = {0};
    LIST_EACH (each, loop->accesses) {
        const struct result_access *access = *each;
        double count = (double)access->count;
        bool is_near = fabs(access->stride) <= NEAR_ELEMENTS * (double)access->size;
        mix.all += count;
        mix.stack += (double)access->on_stack;
        if (access->pattern == PATTERN_UNIT) {
            mix.unit += count;
            mix.bytes += count * (double)access->size;
        } else if (access->pattern == PATTERN_FIXED) {
            *(is_near ? &mix.near : &mix.far) += count;
        } else if (access->pattern == PATTERN_IRREGULAR) {
            *(access->writes ? &mix.scatters : &mix.gathers) += count;
        }
    }
    return mix;
}

/* Code without arithmetic shows its width in its accesses. */
int present_bits(const struct facts *loop)
{
    const struct work_figures *work = &loop->row->work;
    struct mix mix = mix_of(loop);
    if (work->flops > 0)
        return work->vector_share >= 0.5 ? (int)MAX(work->vector_bits, 128) : 0;
    return mix.bytes >= 12 * mix.unit && mix.unit ? 8 << (int)lround(log2(mix.bytes / mix.unit))
           : 2 * loop->row->counted.work.of[WORK_VECTOR_INT_OPS] > work->int_ops ? 128
                                                                                 : 0;
}

int element_bits(const struct facts *loop)
{
    const struct work_figures *work = &loop->row->work;
    struct mix mix = mix_of(loop);
    if (work->flops > 0)
        return work->dp_flops > work->flops / 2 ? 64 : 32;
    return mix.unit && mix.bytes <= 4 * mix.unit ? 32 : 64;
}

double divider_cycles(const struct facts *loop)
{
    double divisions = loop->traced ? fmax(loop->traced->divisions, 0) : 0;
    return divisions * (element_bits(loop) == 32 ? SINGLE_DIVISION : DOUBLE_DIVISION) *
           (present_bits(loop) > 128 ? WIDE_DIVISION : 1);
}

static double lanes_of(const struct facts *loop, int bits)
{
    double lanes = (double)bits / MAX(present_bits(loop), element_bits(loop));
    int64_t safe = loop->safety.safe_lanes;
    return safe ? fmin(lanes, exp2(floor(log2((double)safe)))) : lanes;
}

static bool reads_recent_store(const struct facts *loop, double lanes)
{
    LIST_EACH (each, loop->dependences)
        if ((*each)->kind == DEPENDENCE_FLOW && (*each)->is_forward &&
            (double)(*each)->least_distance < lanes)
            return true;
    return false;
}

/* For one trip of the present code. With a branch, vectors run both sides and blend them. */
static double vector_cycles(const struct facts *loop, double lanes)
{
    const struct work_figures *work = &loop->row->work;
    struct mix mix = mix_of(loop);
    double trips = (double)loop->row->iterations, chain = fmax(loop->traced->chain_cycles, 0);
    double each = mix.all ? (double)(work->loads + work->stores) / trips / mix.all : 0;
    double both_sides = note_of(loop, NOTE_BRANCH) ? 1.5 : 1;
    double issuing = (both_sides * INSTRUCTION * (double)work->instructions / trips +
                      STALLED_LOAD * reads_recent_store(loop, lanes)) /
                         lanes +
                     each * (NEAR_ACCESS * mix.near + FAR_ACCESS * (mix.far + mix.scatters) +
                             GATHER * mix.gathers);
    /* A value that comes back after some trips does so no sooner, but may stay in a register. */
    chain = loop->safety.safe_lanes  ? chain / 2
            : loop->safety.has_total ? TOTAL_IN_MEMORY * chain / lanes
                                     : 0;
    return fmax(issuing, fmax(WIDE_DIVISION * divider_cycles(loop) / lanes, chain));
}

struct trip_cycles {
    double own, calls, memory;
};

static struct trip_cycles present_cycles(const struct analysis *analysis, const struct facts *loop)
{
    double cycle = isfinite(cycle_time(analysis)) ? cycle_time(analysis) : 1 / 3e9;
    double unit = (double)loop->row->iterations * cycle;
    enum roof slowest;
    double memory = memory_time(analysis, loop, loop->threads, &slowest);
    memory = fmin(fmax(memory / roof_reached(slowest), 0), loop->cpu_s) / unit;
    double bound =
        fmax(INSTRUCTION * (double)loop->row->work.instructions / (double)loop->row->iterations,
             fmax(fmax(loop->traced->chain_cycles, divider_cycles(loop)), memory));
    double excess = loop->row->self.covered / unit / bound;
    return (struct trip_cycles){bound * pow(fmin(excess, DISTURBED), MEASURED_WEIGHT) *
                                    fmax(excess / DISTURBED, 1),
                                fmax(loop->cpu_s - loop->row->self.covered, 0) / unit, memory};
}

/* The last trips of a visit stay as they are. */
static double speedup_of(const struct facts *loop, struct trip_cycles now, int bits)
{
    double lanes = lanes_of(loop, bits), trips = loop->row->mean_trips;
    double rest = fmin((lanes - 1) / 2 / trips, 1), all = now.own + now.calls;
    double then = fmax(fmax(vector_cycles(loop, lanes), now.own / lanes) +
                           now.calls / (lanes * MATHS_EFFICIENCY),
                       now.memory);
    return all / (rest * all + (1 - rest) * then + VISIT / trips);
}

double vector_issue_speedup(const struct analysis *analysis, const struct facts *loop, int bits)
{
    struct trip_cycles now = present_cycles(analysis, loop);
    now.memory = 0;
    return speedup_of(loop, now, bits);
}

double vector_speedup(const struct analysis *analysis, const struct facts *loop, int bits)
{
    return speedup_of(loop, present_cycles(analysis, loop), bits);
}
