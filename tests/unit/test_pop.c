#include <math.h>

#include "metrics/pop.h"
#include "unit.h"

#define assert_close(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static struct pop_efficiency of_job(const struct pop_process *processes, size_t count,
                                    double elapsed)
{
    struct pop_sums sums = {0};
    pop_add_job(&sums, processes, count, elapsed);
    return pop_efficiency(&sums);
}

TEST(balance_splits_into_within_and_between_nodes)
{
    const struct pop_process ranks[] = {{0, 1, .useful = 2, .mpi = 8},
                                        {0, 1, .useful = 4, .mpi = 6},
                                        {1, 1, .useful = 6, .mpi = 4},
                                        {1, 1, .useful = 8, .mpi = 2}};
    struct pop_efficiency found = of_job(ranks, 4, 10);
    assert_close(found.parallel, 0.5);
    assert_close(found.mpi_communication, 0.8);
    assert_close(found.mpi_load_balance, 5.0 / 8);
    assert_close(found.mpi_load_balance_in, 7.0 / 8);
    assert_close(found.mpi_load_balance_out, 5.0 / 7);
}

TEST(openmp_factors_multiply)
{
    const struct pop_process process = {
        0, 4, .useful = 20, .imbalance = 6, .scheduling = 4, .serial = 10};
    struct pop_efficiency found = of_job(&process, 1, 10);
    assert_close(found.omp_scheduling, 36.0 / 40);
    assert_close(found.omp_load_balance, 30.0 / 36);
    assert_close(found.omp_serialization, 20.0 / 30);
    assert_close(found.omp_parallel, 0.5);
}

TEST(workers_idle_during_mpi_count_once)
{
    const struct pop_process process = {0,        2,           .useful = 10,
                                        .mpi = 5, .serial = 5, .idle_during_mpi = 5};
    struct pop_efficiency found = of_job(&process, 1, 10);
    assert_close(found.parallel, 0.5);
    assert_close(found.mpi_parallel, 0.5);
}

TEST(no_time_gives_no_figure)
{
    assert_true(isnan(of_job(&(struct pop_process){.threads = 1}, 1, 0).parallel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balance_splits_into_within_and_between_nodes),
        cmocka_unit_test(openmp_factors_multiply),
        cmocka_unit_test(workers_idle_during_mpi_count_once),
        cmocka_unit_test(no_time_gives_no_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
