#include "passes/advice/vector_model.h"

#define NEAR_ELEMENTS 4
/* In cycles. */
#define INSTRUCTION 0.33
#define NEAR_ACCESS 0.35 /* for each element, as are the next two */
#define FAR_ACCESS 0.9
#define GATHER 0.8
#define SINGLE_DIVISION 3
#define DOUBLE_DIVISION 4
#define WIDE_DIVISION 1.6 /* times those */
#define VISIT 12          /* to enter the vector loop, and to leave it */

#define ROOF_REACHED 0.5     /* by ordinary streams, of the best kernel's */
#define MATHS_EFFICIENCY 0.6 /* of a vector function, for each lane */

struct mix mix_of(const struct facts *loop)
{
    struct mix mix = {0};
    LIST_EACH (each, loop->accesses) {
        const struct result_access *access = *each;
        double count = (double)access->count;
        bool is_near = fabs(access->stride) <= NEAR_ELEMENTS * (double)access->size;
        mix.all += count;
        mix.stack += (double)access->on_stack;
        mix.backwards += access->stride < 0 ? count : 0;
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

/* For one trip of the present code. With a branch, vectors run both sides and blend them. */
static double vector_cycles(const struct facts *loop, double lanes)
{
    const struct work_figures *work = &loop->row->work;
    struct mix mix = mix_of(loop);
    double trips = (double)loop->row->iterations;
    double each = mix.all ? (double)(work->loads + work->stores) / trips / mix.all : 0;
    double both_sides = note_of(loop, NOTE_BRANCH) ? 1.5 : 1;
    double issuing = both_sides * INSTRUCTION * (double)work->instructions / trips / lanes +
                     each * (NEAR_ACCESS * mix.near + FAR_ACCESS * (mix.far + mix.scatters) +
                             GATHER * mix.gathers + mix.backwards / lanes);
    double chain = loop->safety.safe_lanes
                       ? loop->traced->chain_cycles * (double)loop->safety.safe_lanes
                   : loop->safety.has_total ? fmax(loop->traced->chain_cycles, 1)
                                            : 0;
    return fmax(issuing, fmax(WIDE_DIVISION * divider_cycles(loop), chain) / lanes);
}

double vector_issue_speedup(const struct analysis *analysis, const struct facts *loop, int bits)
{
    double lanes = lanes_of(loop, bits), trips = loop->row->mean_trips;
    double cycle = isfinite(cycle_time(analysis)) ? cycle_time(analysis) : 1 / 3e9;
    double now = loop->cpu_s / (double)loop->row->iterations / cycle;
    double calls = now * (1 - share_of(loop->row->self.covered, loop->cpu_s));
    /* The last trips of a visit stay as they are. */
    double rest = fmin((lanes - 1) / 2 / trips, 1);
    double then = fmax(vector_cycles(loop, lanes), (now - calls) / lanes) +
                  calls / (lanes * MATHS_EFFICIENCY);
    return now / (rest * now + (1 - rest) * then + VISIT / trips);
}

double vector_speedup(const struct analysis *analysis, const struct facts *loop, int bits)
{
    enum roof slowest;
    double waiting = memory_time(analysis, loop, loop->threads, &slowest) / loop->cpu_s;
    waiting = slowest == ROOF_L1 ? waiting : waiting / ROOF_REACHED;
    return 1 / fmax(1 / vector_issue_speedup(analysis, loop, bits), fmin(waiting, 1));
}
