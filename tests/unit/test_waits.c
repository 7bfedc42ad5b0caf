/* Wait states and blame on made-up logs of 1,000 ranks, whose nodes' clocks are skewed and drift.
 */
#include "unit.h"

#include <string.h>

#include "analysis/conclusions.h"
#include "base/hash.h"
#include "made_up.h"
#include "passes/waits/trace.h"
#include "passes/waits/waits.h"

enum { RANKS = 1000, RANKS_OF_NODE = 20, STEPS = 48, GUILTY = 417 };
enum { SEND, WAIT, REDUCE }; /* sites */
#define LATENCY 2e-6
#define WORK 0.01

/* In each step a rank works, swaps with its two neighbours, and maybe meets all the others. */
struct job {
    bool has_collective;
    bool moves;          /* another rank has the extra work in each step */
    bool is_cut;         /* the logs keep three steps of each twelve */
    int lost_node;       /* or 0 */
    bool has_checkpoint; /* of that node: its ranks' totals, but not their logs */
    double skew, drift;

    double started[STEPS + 1][RANKS], sent[STEPS][RANKS], received[STEPS][RANKS];
    double waited[3], elapsed;
};

static double chance(int a, int b)
{
    return (double)(hash_combine(hash_combine(1, (uint64_t)a), (uint64_t)b) >> 40) / 0x1p24;
}

static double extra_work(const struct job *job, int step, int rank)
{
    return rank == (job->moves ? (step * 131 + 7) % RANKS : GUILTY) ? 2 * WORK : 0;
}

static void run_step(struct job *job, int step)
{
    double last = 0, *sent = job->sent[step], *received = job->received[step];
    for (int rank = 0; rank < RANKS; rank++)
        sent[rank] = job->started[step][rank] + extra_work(job, step, rank) +
                     WORK * (1 + chance(step, rank) / 100);
    for (int rank = 0; rank < RANKS; rank++) {
        double latest =
            fmax(sent[rank], fmax(sent[MAX(rank - 1, 0)], sent[MIN(rank + 1, RANKS - 1)]));
        job->waited[WAIT] += latest - sent[rank];
        received[rank] = latest + LATENCY;
        last = fmax(last, received[rank]);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        job->waited[REDUCE] += job->has_collective ? last - received[rank] : 0;
        job->started[step + 1][rank] =
            job->has_collective ? last + LATENCY * (5 + chance(rank, step)) : received[rank];
    }
    job->elapsed = last + 6 * LATENCY;
}

static int64_t on_own_clock(const struct job *job, int rank, double time)
{
    int node = rank / RANKS_OF_NODE;
    return nanoseconds(10 + time * (1 + job->drift * (chance(node, 1) - 0.5)) +
                       job->skew * (chance(node, 2) - 0.5));
}

static void log_call(struct trace *trace, const struct job *job, int rank, int site, double from,
                     double to, struct call call)
{
    call.began = on_own_clock(job, rank, from);
    call.ended = on_own_clock(job, rank, to);
    call.spent = (float)(call.ended - call.began);
    call.spot = trace->lanes.items[trace->lanes.count - 1].first_spot + (uint32_t)site;
    call.is_in_window = true;
    trace_add_call(trace, call);
}

static void log_neighbours(struct trace *trace, int rank, struct log_operation operation)
{
    for (int peer = rank - 1; peer <= rank + 1; peer += 2) {
        operation.peer = (uint32_t)peer;
        if (peer >= 0 && peer < RANKS)
            trace_add_operation(trace, operation);
    }
}

/* The extra work comes first, so the others wait while the late rank does what all do. */
static void log_step(struct trace *trace, const struct job *job, int rank, int step, bool follows)
{
    double sent = job->sent[step][rank], received = job->received[step][rank];
    double work = sent - job->started[step][rank], extra = extra_work(job, step, rank);
    log_call(trace, job, rank, SEND, sent, sent,
             (struct call){.work = (float)(work * 1e9), .follows = follows, .is_first = !step});
    log_neighbours(
        trace, rank,
        (struct log_operation){1, (uint32_t)step, .kind = OP_SEND, .posts = true, .bytes = 8});
    if (extra > 0)
        *LIST_ADD(trace->parts) = (struct part){
            trace_activity(trace, OTHER_WORK, 0, CAUSE_COMPUTING), (float)(extra * 1e9)};
    *LIST_ADD(trace->parts) = (struct part){trace_activity(trace, SOLVE, 0, CAUSE_COMPUTING),
                                            (float)((work - extra) * 1e9)};
    log_call(trace, job, rank, WAIT, sent, received, (struct call){.follows = true});
    log_neighbours(trace, rank,
                   (struct log_operation){1, (uint32_t)step, .kind = OP_RECEIVE, .completes = true,
                                          .bytes = 8});
    if (!job->has_collective)
        return;
    log_call(trace, job, rank, REDUCE, received, job->started[step + 1][rank],
             (struct call){.follows = true});
    trace_add_operation(trace,
                        (struct log_operation){2, (uint32_t)step, RANKS, OP_ALL, true, true, 8});
}

static bool is_kept(const struct job *job, int step)
{
    return step >= 0 && (!job->is_cut || step % 12 >= 9);
}

static bool is_lost(const struct job *job, int rank)
{
    return job->lost_node && rank / RANKS_OF_NODE == job->lost_node;
}

static void add_rank(struct trace *trace, const struct job *job, int rank)
{
    struct result *result = trace->result;
    double times[3] = {0};
    for (int step = 0; step < STEPS; step++) {
        times[WAIT] += job->received[step][rank] - job->sent[step][rank];
        times[REDUCE] += job->started[step + 1][rank] - job->received[step][rank];
    }
    struct result_process_time *time = add_process(result, rank, RANKS, 1);
    time->elapsed = nanoseconds(job->started[STEPS][rank]);
    time->mpi = nanoseconds(times[WAIT] + times[REDUCE]);
    time->useful = time->elapsed - time->mpi;
    result->processes.items[time->process].node = rank / RANKS_OF_NODE;
    trace_add_lane(trace, (struct lane){time->process, on_own_clock(job, rank, 0),
                                        .heavy = job->is_cut ? 1e9F : 0, .is_main = true,
                                        .is_cut = job->is_cut || is_lost(job, rank),
                                        .is_lost = is_lost(job, rank)});
    for (int site = SEND; site <= REDUCE; site++)
        trace_add_spot(trace, (struct spot){site, 0, true, times[site] * 1e9, 0});
    for (int step = 0; step < STEPS; step++)
        if (is_kept(job, step) && !is_lost(job, rank))
            log_step(trace, job, rank, step, is_kept(job, step - 1));
}

static struct result result_of(struct job *job)
{
    for (int step = 0; step < STEPS; step++)
        run_step(job, step);
    struct result result = made_up_run(job->elapsed, RANKS_OF_NODE);
    struct trace trace = {.result = &result};
    while (result.nodes.count < RANKS / RANKS_OF_NODE)
        LIST_ADD(result.nodes)->name = text_copy("node");
    add_site(&result, "MPI_Isend", CONSTRUCT_MPI, SITE_ORDINARY);
    add_site(&result, "MPI_Waitall", CONSTRUCT_MPI, SITE_ORDINARY);
    add_site(&result, "MPI_Allreduce", CONSTRUCT_MPI, SITE_ORDINARY);
    for (int rank = 0; rank < RANKS; rank++)
        if (!is_lost(job, rank) || job->has_checkpoint)
            add_rank(&trace, job, rank);
    trace_analyse(&trace);
    return result;
}

static const struct wait_row *wait_at(const struct analysis *analysis, int site,
                                      enum wait_kind kind)
{
    LIST_EACH (row, *waits_of(analysis))
        if (row->site == site && row->kind == kind)
            return row;
    return NULL;
}

static void assert_wait(const struct analysis *analysis, const struct job *job, int site,
                        double tolerance)
{
    const struct wait_row *row =
        wait_at(analysis, site, site == WAIT ? WAIT_LATE_SENDER : WAIT_COLLECTIVE);
    assert_non_null(row);
    assert_float_equal(row->time_s, job->waited[site], tolerance * job->waited[site]);
    assert_string_equal(row->cause.function, "other_work");
    assert_true(job->moves ? row->rank_share < 0.2
                           : row->cause_rank == GUILTY && row->rank_share > 0.95);
}

static void assert_guilt(const struct analysis *analysis, const struct job *job)
{
    if (job->has_collective)
        assert_wait(analysis, job, REDUCE, job->is_cut ? 0.05 : 0.001);
    else
        assert_wait(analysis, job, WAIT, job->is_cut ? 0.05 : 0.01);
    assert_float_equal(analysis_region(analysis)->efficiency.mpi_transfer, 1, 0.005);
    const struct finding *first = conclusions_of(analysis)->findings.items;
    assert_string_equal(first->key, "rank_imbalance");
    assert_string_equal(first->place.function, "other_work");
    assert_non_null(strstr(first->title, job->moves ? "changes" : "417"));
    assert_float_equal(first->gain_s, 2 * WORK * STEPS, 0.05 * 2 * WORK * STEPS);
}

static void check(const struct job *given,
                  void (*assertion)(const struct analysis *, const struct job *))
{
    struct job *job = memcpy(NEW(struct job, 1), given, sizeof *job);
    struct result result = result_of(job);
    struct analysis analysis;
    struct error error;
    assert_true(analysis_open(&analysis, &result, WHOLE_RUN, &error));
    assertion(&analysis, job);
    analysis_free(&analysis);
    result_free(&result);
    free(job);
}
#define CHECK(assertion, ...)                          \
    do {                                               \
        static const struct job given = {__VA_ARGS__}; \
        check(&given, assertion);                      \
    } while (0)

TEST(one_late_rank_delays_all_through_a_collective)
{
    CHECK(assert_guilt, .has_collective = true);
    CHECK(assert_guilt, .has_collective = true, .skew = 5, .drift = 2e-4);
    CHECK(assert_guilt, .has_collective = true, .moves = true, .skew = 0.003, .drift = 2e-4);
}

TEST(and_through_neighbours_that_are_waiting_themselves)
{
    CHECK(assert_guilt, .has_collective = false);
    CHECK(assert_guilt, .skew = 5, .drift = 2e-4);
}

TEST(a_cut_log_gives_the_same)
{
    CHECK(assert_guilt, .has_collective = true, .is_cut = true, .skew = 5, .drift = 2e-4);
    CHECK(assert_guilt, .has_collective = true, .is_cut = true, .moves = true, .skew = 5);
}

/* The guilty rank's neighbours on other nodes are late too, and must not be blamed for it. */
static void assert_no_blame(const struct analysis *analysis, const struct job *job)
{
    double named = 0, all = job->waited[WAIT] + job->waited[REDUCE];
    LIST_EACH (delay, *delays_of(analysis))
        named += delay->place.function ? delay->wait_s : 0;
    assert_true(named < 0.1 * all);
    assert_true(wait_at(analysis, job->has_collective ? REDUCE : WAIT, WAIT_UNKNOWN)->time_s > 0);
    assert_true(isnan(analysis_region(analysis)->efficiency.mpi_transfer));
    LIST_EACH (finding, conclusions_of(analysis)->findings)
        assert_true(!finding->place.function || !strcmp(finding->place.function, "main"));
}

TEST(a_missing_node_gives_no_wrong_blame)
{
    CHECK(assert_no_blame, .has_collective = true, .lost_node = GUILTY / RANKS_OF_NODE, .skew = 5);
    CHECK(assert_no_blame, .lost_node = GUILTY / RANKS_OF_NODE, .skew = 5);
    CHECK(assert_no_blame, .has_collective = true, .lost_node = GUILTY / RANKS_OF_NODE,
          .has_checkpoint = true);
    CHECK(assert_no_blame, .lost_node = GUILTY / RANKS_OF_NODE, .has_checkpoint = true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_late_rank_delays_all_through_a_collective),
        cmocka_unit_test(and_through_neighbours_that_are_waiting_themselves),
        cmocka_unit_test(a_cut_log_gives_the_same),
        cmocka_unit_test(a_missing_node_gives_no_wrong_blame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
