/* Pooling made-up jobs, against the same jobs kept whole. */
#include "unit.h"

#include <string.h>

#include "analysis/conclusions.h"
#include "analysis/hotspots.h"
#include "analysis/sites.h"
#include "made_up.h"
#include "merge/pack_member.h"
#include "merge/pools.h"
#include "sources/timers/tables.h"

#define RANKS 3000
#define FUNCTIONS 12
#define TIMED_RANK 1234
#define PLAIN_RANK 1500

struct job {
    struct result result;
    struct catalogue catalogue;
};

/* Through the catalogue, so that the labels which packing adds get ids of their own. */
static void begin_job(struct job *job, int functions)
{
    *job = (struct job){made_up_run(10, 1), {.result = &job->result}};
    rows_drop(&job->result, &stored_modules, 0);
    rows_drop(&job->result, &stored_functions, 0);
    rows_drop(&job->result, &stored_contexts, 0);
    for (int i = 0; i < functions; i++) {
        char *name = text_format("function_%d", i);
        catalogue_label(&job->catalogue, i ? MAIN : NONE, FUNCTION_OTHER, name);
        free(name);
    }
    add_site(&job->result, "MPI_Send", CONSTRUCT_MPI, SITE_ORDINARY);
    add_site(&job->result, "parallel", CONSTRUCT_PARALLEL, SITE_ORDINARY);
}

static void free_job(struct job *job)
{
    catalogue_free(&job->catalogue);
    result_free(&job->result);
}

static double chance(unsigned *seed)
{
    return (double)rand_r(seed) / RAND_MAX;
}

static void add_rank(struct result *result, int64_t rank, unsigned *seed)
{
    add_process(result, rank, RANKS, 2);
    for (enum thread_role role = ROLE_MAIN; role <= ROLE_WORKER; role++) {
        int64_t thread = add_thread(result, role, 10 * chance(seed), STATE_MPI);
        result->threads.items[thread].cpus = text_copy("0");
        for (int64_t context = 0; context < FUNCTIONS; context++)
            if (chance(seed) < 0.7)
                add_samples(result, thread, context, chance(seed));
        add_calls(result, 0, thread, 1 + rank, chance(seed))->bytes = 8 * rank;
        add_calls(result, 1, thread, 1, chance(seed))->threads = 1 + rank % 7;
    }
    if (rank == TIMED_RANK)
        *LIST_ADD(result->statistics) = (struct result_statistic){
            text_copy("residual"), (int64_t)result->threads.count - 1, NONE, .count = 1};
}

static void merge_job(struct job *job, const char *pool_above)
{
    struct pooling pooling = {&job->result, .catalogue = &job->catalogue};
    struct node_summary nodes[2] = {{.host = "first"}, {.host = "other"}};
    unsigned seed = 1;
    begin_job(job, FUNCTIONS);
    setenv(POOL_VARIABLE, pool_above, true);
    for (int rank = 0; rank < RANKS; rank++)
        pooling_survey(&pooling, &nodes[rank >= 4], &(struct entry_header){.outside_mpi = rank},
                       &(struct segment_header){.rank = rank, .world_size = RANKS});
    pooling_plan(&pooling);
    for (int rank = 0; rank < RANKS; rank++) {
        pooling_mark(&pooling);
        add_rank(&job->result, rank, &seed);
        pooling_absorb(&pooling, &nodes[rank >= 4], &(struct entry_header){.outside_mpi = rank});
    }
    pooling_finish(&pooling);
}

static const struct hotspot_row *function_named(const struct analysis *analysis, const char *name)
{
    LIST_EACH (row, *functions_of(analysis))
        if (!strcmp(row->place.function, name))
            return row;
    return NULL;
}

static void assert_same_sites(const site_list *ours, const site_list *theirs)
{
    assert_int_equal(ours->count, 1);
    assert_int_equal(theirs->count, 1);
    const struct site_row *a = ours->items, *b = theirs->items;
    assert_true(a->calls == b->calls && a->bytes == b->bytes && a->threads == b->threads);
    assert_true(a->ranks == b->ranks && a->max_rank == b->max_rank);
    assert_true(a->min_s == b->min_s && a->max_s == b->max_s);
    assert_true(fabs(a->time_s - b->time_s) < 1e-6);
}

static void assert_same_report(const struct job *pooled, const struct job *whole, int64_t rank,
                               int64_t last_rank)
{
    struct analysis ours, theirs;
    struct error error;
    struct query query = {.rank = rank, .last_rank = last_rank};
    assert_true(analysis_open(&ours, &pooled->result, query, &error));
    assert_true(analysis_open(&theirs, &whole->result, query, &error));
    assert_int_equal(functions_of(&ours)->count, functions_of(&theirs)->count);
    assert_true(functions_of(&ours)->count > 0);
    LIST_EACH (row, *functions_of(&theirs)) {
        const struct hotspot_row *own = function_named(&ours, row->place.function);
        assert_true(own && own->self.samples == row->self.samples);
        assert_true(own && fabs(own->total_s - row->total_s) < 1e-6);
    }
    assert_same_sites(&sites_of(&ours)->mpi, &sites_of(&theirs)->mpi);
    assert_same_sites(&sites_of(&ours)->openmp, &sites_of(&theirs)->openmp);
    assert_true(ours.abridged == NONE && ours.left_in_pool == NONE);
    analysis_free(&ours);
    analysis_free(&theirs);
}

static bool is_pooled(const struct result *result, int64_t rank)
{
    LIST_EACH (process, result->processes)
        if (process->rank == rank)
            return process->pool != NONE;
    return false;
}

TEST(any_selection_is_as_it_would_be_without_pools)
{
    struct job pooled, whole;
    unsigned seed = 2;
    merge_job(&pooled, "2999");
    merge_job(&whole, "3000");
    assert_int_equal(whole.result.pools.count, 0);
    assert_true(pooled.result.samples.count < whole.result.samples.count / 10);
    assert_true(is_pooled(&pooled.result, PLAIN_RANK) && is_pooled(&pooled.result, 32));
    assert_false(is_pooled(&pooled.result, TIMED_RANK) || is_pooled(&pooled.result, 31) ||
                 is_pooled(&pooled.result, RANKS - 32));
    assert_same_report(&pooled, &whole, NONE, NONE);
    for (int i = 0; i < 20; i++) {
        int64_t rank = rand_r(&seed) % RANKS;
        assert_same_report(&pooled, &whole, rank, i % 2 ? rank : rank + rand_r(&seed) % 200);
    }
    free_job(&pooled);
    free_job(&whole);
}

TEST(a_row_that_lacks_a_figure_is_not_added_to_one_that_has_it)
{
    struct result_site_time known = {.calls = 1, .bytes = 8}, unknown = {.calls = 1, .bytes = NONE};
    struct map_key a = row_key(&stored_site_times, &known),
                   b = row_key(&stored_site_times, &unknown);
    assert_memory_not_equal(a.numbers, b.numbers, sizeof a.numbers);
    known.time = unknown.time = INT64_MAX - 1;
    row_combine(&stored_site_times, &known, &unknown);
    assert_true(known.calls == 2 && known.time == INT64_MAX);
}

/* One rank, whose function k takes 1 / k^2 s in each of two threads, packed into that many rows. */
static void pack_one_rank(struct job *job, size_t most_rows)
{
    size_t marks[TABLE_COUNT] = {0};
    struct result *result = &job->result;
    begin_job(job, 200);
    add_process(result, 0, 8, 2);
    for (int thread = 0; thread < 2; thread++) {
        add_thread(result, ROLE_WORKER, 10, STATE_MPI);
        for (int k = 1; k < 200; k++)
            add_samples(result, thread, k, 1.0 / k / k);
    }
    pack_member(&job->catalogue, 0, marks, most_rows);
    rows_drop(result, &stored_threads, 0);
    rows_drop(result, &stored_thread_times, 0);
    rows_drop(result, &stored_samples, 0);
    add_process(result, 0, 0, 0);
    *LIST_ADD(result->pools) = (struct result_pool){1, 1, 0, 7};
    result->processes.items[0].pool = result->processes.items[1].pool = 0;
}

TEST(without_room_a_rank_keeps_its_heavy_paths_and_functions)
{
    struct job job;
    struct analysis analysis;
    struct error error;
    double all = 0;
    for (int k = 1; k < 200; k++)
        all += 2.0 / k / k;
    pack_one_rank(&job, 32);
    assert_true(job.result.packed_processes.items->rows.count < 32 * 15);
    assert_true(analysis_open(&analysis, &job.result, (struct query){.rank = 0}, &error));
    assert_float_equal(weights_of(&analysis)->total.cpu, all, 1e-6);
    /* Paths are kept from 1/32 of the time, and functions from 1/128. */
    assert_float_equal(function_named(&analysis, "function_0")->total_s,
                       2 + 2 / 4.0 + 2 / 9.0 + 2 / 16.0, 1e-6);
    assert_float_equal(function_named(&analysis, "function_8")->self.cpu, 2 / 64.0, 1e-6);
    assert_null(function_named(&analysis, "function_9"));
    assert_non_null(function_named(&analysis, POOLED_REST_NAME));
    assert_string_equal(conclusions_of(&analysis)->warnings.items->code, "part_of_pool");
    analysis_free(&analysis);
    free_job(&job);
}

TEST(damaged_bytes_are_refused_or_harmless)
{
    struct job job;
    unsigned seed = 3;
    int refused = 0;
    pack_one_rank(&job, 1000);
    byte_list *bytes = &job.result.packed_processes.items->rows;
    for (int i = 0; i < 300; i++) {
        struct analysis analysis;
        struct error error;
        size_t place = (size_t)rand_r(&seed) % (i % 2 ? 100 : bytes->count);
        uint8_t own = bytes->items[place];
        bytes->items[place] = (uint8_t)rand_r(&seed);
        bool is_open = analysis_open(&analysis, &job.result, (struct query){.rank = 0}, &error);
        refused += !is_open;
        EACH_VIEW (view)
            if (is_open)
                assert_non_null(analysis_get(&analysis, view));
        analysis_free(&analysis);
        bytes->items[place] = own;
    }
    assert_in_range(refused, 50, 299);
    free_job(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_selection_is_as_it_would_be_without_pools),
        cmocka_unit_test(a_row_that_lacks_a_figure_is_not_added_to_one_that_has_it),
        cmocka_unit_test(without_room_a_rank_keeps_its_heavy_paths_and_functions),
        cmocka_unit_test(damaged_bytes_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
