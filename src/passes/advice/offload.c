#include "passes/advice/offload.h"

#include "analysis/sites.h"
#include "passes/advice/dependences.h"
#include "passes/advice/directive.h"
#include "passes/advice/rules.h"

#define MARGIN 2          /* by which it must beat the host's threads */
#define LARGEST_TEAM 1024 /* threads */
#define SLOW_KERNEL 2     /* a first port, against the device's roofs */
#define SHORTEST_VISIT 20 /* launches */

/* How the directive spreads a nest over a device. */
struct spread {
    int depth;                 /* of the loops that it collapses */
    const struct facts *inner; /* that a team's threads share, if the teams alone are too few */
    double trips;
};

static double source_trips(const struct facts *loop)
{
    const struct work_figures *work = &loop->row->work;
    bool has_lanes = !loop->inner && work->vector_share >= 0.5;
    return fmax(loop->row->mean_trips, 1) *
           (has_lanes ? (double)work->vector_bits / (work->dp_flops > work->flops / 2 ? 64 : 32)
                      : 1);
}

static struct spread spread_of(const struct analysis *analysis, const struct facts *loop,
                               const struct result_device *device)
{
    struct spread spread = {1, NULL, source_trips(loop)};
    for (const struct facts *inner; (inner = collapsible_inner(loop)); loop = inner)
        spread = (struct spread){spread.depth + 1, NULL, spread.trips * source_trips(inner)};
    for (loop = loop->inner; loop && !spread.inner && spread.trips < device->threads;
         loop = loop->inner)
        if (!parallel_obstacle(analysis, loop).summary &&
            !directive_obstacle(analysis, loop, FOR_THREADS).summary)
            spread = (struct spread){spread.depth, loop,
                                     spread.trips * fmin(source_trips(loop), LARGEST_TEAM)};
    return spread;
}

/* The roofs are those of multiply-adds. Other operations take as long as one of those. */
static double compute_time(const struct work *work, const struct result_device *device)
{
    double flops = (double)work_flops(work),
           doubles = (double)work_flops_in(work, PRECISION_DOUBLE);
    double steps = flops ? 2 - (double)work->of[WORK_FUSED_FLOPS] / flops : 0;
    return fmax(steps * (doubles / device->dp_flops + (flops - doubles) / device->sp_flops),
                2 * (double)work->of[WORK_INT_OPS] / device->sp_flops);
}

/* Data that stay on the device must still come back for each message. */
static void add_messages(const struct analysis *analysis, const struct facts *loop,
                         const struct result_device *device, struct offload_row *row)
{
    double calls = 0, bytes = 0;
    LIST_EACH (site, sites_of(analysis)->mpi) {
        calls += site->bytes > 0 ? (double)site->calls : 0;
        bytes += (double)MAX(site->bytes, 0);
    }
    /* All of the program's messages are shared out by time. */
    double part = facts_visit_time(loop) / weights_of(analysis)->total.useful;
    row->mpi_calls = calls * part;
    row->mpi_s =
        row->mpi_calls * device->launch_seconds + fmax(bytes * part / device->link_bandwidth, 0);
}

struct offload_row offload_model(const struct analysis *analysis, const struct facts *loop,
                                 const struct result_device *device)
{
    double split = (double)loop->threads / (double)MAX(loop->processes, 1);
    struct offload_row row = {
        .name = loop->row->name,
        .device = device->name,
        .place = loop->row->place,
        .loop = loop->row->id,
        .host_s = facts_visit_time(loop),
        .parallelism = split * spread_of(analysis, loop, device).trips,
        .bytes = split * (loop->touched_bytes + loop->written_bytes),
        .launch_s = device->launch_seconds,
    };
    double filled = fmin(row.parallelism / device->threads, 1);
    row.threaded_s = row.host_s / fmax(threaded_speedup(analysis, loop), 1);
    row.compute_s =
        split * compute_time(&loop->whole, device) / (double)loop->row->entries / filled;
    row.memory_s = row.bytes / device->bandwidth / filled;
    row.copy_s =
        isnan(device->link_bandwidth) ? 0 : 2 * row.launch_s + row.bytes / device->link_bandwidth;
    add_messages(analysis, loop, device, &row);
    double kernel = fmax(row.compute_s, row.memory_s) + row.launch_s;
    row.copying_speedup = row.host_s / (kernel + row.copy_s);
    row.resident_speedup = row.host_s / (kernel + fmin(row.mpi_s, row.copy_s));
    return row;
}

double kernel_time(const struct offload_row *row)
{
    return SLOW_KERNEL * fmax(row->compute_s, row->memory_s) + row->launch_s;
}

static const char *objection_to(const struct facts *loop, const struct result_device *device,
                                const struct offload_row *row)
{
    if (row->host_s < SHORTEST_VISIT * row->launch_s)
        return "short visits";
    if (loop->traits & TRAIT(ALLOCATION))
        return "allocates";
    if (loop->touched_bytes > device->memory)
        return "does not fit";
    for (const struct facts *inner = loop; inner; inner = inner->inner)
        if (inner->verdicts >> VERDICT_LOCALITY & 1)
            return "locality first";
    if (row->host_s / row->copying_speedup * MARGIN <= row->threaded_s)
        return NULL;
    if (row->host_s / row->resident_speedup * MARGIN <= row->threaded_s)
        return "only if resident";
    return row->parallelism < device->threads && row->compute_s + row->memory_s > row->copy_s
               ? "too few trips"
               : "threads would do";
}

static void add_directive(const struct analysis *analysis, const struct facts *loop,
                          struct spread spread, struct judgement *judgement)
{
    enum construct_kind kind = spread.inner ? FOR_TEAMS : FOR_DEVICE;
    struct judgement obstacle = directive_obstacle(analysis, loop, kind);
    if (obstacle.summary) {
        judgement->action = analysis_text(
            analysis, "Move it to the device%s. The directive is withheld: %s",
            spread.depth > 1 ? analysis_text(analysis, ", with `collapse(%d)`", spread.depth) : "",
            obstacle.evidence);
        return;
    }
    advise_directive(analysis, loop, directive_of(analysis, loop, kind, spread.depth), judgement);
    judgement->action = analysis_text(
        analysis, "%s%s%s", judgement->action,
        spread.inner ? analysis_text(analysis, " Give the loop inside it (%s) an OpenMP `%s`.",
                                     spread.inner->row->name,
                                     directive_of(analysis, spread.inner, FOR_THREADS, 1))
                     : "",
        loop->traits & TRAIT(OWN_CALL) ? " What it calls needs `declare target`." : "");
}

static struct judgement offload_judgement(const struct analysis *analysis, const struct facts *loop,
                                          const struct result_device *device,
                                          const struct offload_row *row)
{
    struct judgement judgement = {
        row->device,
        analysis_text(
            analysis,
            "%s A visit takes %s and has %s independent trips. Modelled for %s: %s of work, "
            "%s to launch, and %s to copy %s, which is saved if the data stay there.",
            independence_text(analysis, loop), duration_text(analysis, row->host_s),
            number_text(analysis, row->parallelism), row->device,
            duration_text(analysis, fmax(row->compute_s, row->memory_s)),
            duration_text(analysis, row->launch_s), duration_text(analysis, row->copy_s),
            bytes_text(analysis, row->bytes)),
        .speedup = row->host_s / (kernel_time(row) + row->copy_s)};
    add_directive(analysis, loop, spread_of(analysis, loop, device), &judgement);
    return judgement;
}

struct judgement judge_offload(const struct analysis *analysis, struct advice *advice,
                               const struct facts *loop)
{
    struct judgement judgement = {0};
    if (!isfinite(loop->touched_bytes) || loop->row->entries <= 0)
        return judgement;
    LIST_EACH (device, analysis->result->devices) {
        struct offload_row row = offload_model(analysis, loop, device);
        row.objection = objection_to(loop, device, &row);
        row.pays = !row.objection;
        row.answer = row.pays ? "yes" : analysis_text(analysis, "no: %s", row.objection);
        row.title = analysis_text(
            analysis, "%s: %s a visit, %s trips, %s", row.name, duration_text(analysis, row.host_s),
            number_text(analysis, row.parallelism), bytes_text(analysis, row.bytes));
        *LIST_ADD(advice->offload) = row;
        if (device == analysis->result->devices.items && row.pays)
            judgement = offload_judgement(analysis, loop, device, &row);
    }
    return judgement;
}
