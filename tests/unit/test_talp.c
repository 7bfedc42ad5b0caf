#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "formats/talp.h"

static double next(char **rest)
{
    return strtod(*rest, rest);
}

/* DLB's MPI time already holds the idle workers, so idle_during_mpi stays 0. */
TEST(the_formulas_reproduce_dlb)
{
    FILE *file = fopen(INPUTS "/talp_reference.txt", "r");
    char line[512];
    int records = 0;
    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        if (line[0] == '#')
            continue;
        bool is_model_v1 = next(&rest) != 0;
        struct talp_metrics metrics = {.cpus = (int64_t)next(&rest)};
        struct process_times *times = &metrics.times;
        uint64_t *raw[] = {&times->elapsed,   &times->useful,     &times->mpi,
                           &times->imbalance, &times->scheduling, &times->serial};
        for (size_t i = 0; i < LENGTH(raw); i++)
            *raw[i] = (uint64_t)next(&rest);
        metrics.least_mpi_by_process = next(&rest);
        metrics.least_mpi_by_node = next(&rest);
        talp_compute_efficiencies(&metrics, is_model_v1);
        for (int i = 0; i < TALP_EFFICIENCIES; i++)
            assert_true(fabs(metrics.efficiencies[i] - next(&rest)) <= 0.005001);
        records++;
    }
    assert_int_equal(records, 26);
    fclose(file);
}

TEST(cpu_lists_are_spelt_as_dlb_does)
{
    struct talp_process process;
    talp_set_cpus(&process, "0-1,4-7,9");
    assert_string_equal(process.cpuset, "0,1,4-7,9");
    assert_int_equal(process.cpus, 7);
}

TEST(paths_expand)
{
    struct talp_process process = {.pid = 12, .host = "n1"};
    setenv("SLURM_JOB_ID", "", true);
    setenv("SLURM_JOBID", "77", true);
    assert_and_free(talp_expand_path("%j/%h-%p-%%%x.json", &process, false), "77/n1-12-%%x.json");
    assert_and_free(talp_expand_path("a.b/x.json", &process, true), "a.b/x_n1_12.partial.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_formulas_reproduce_dlb),
        cmocka_unit_test(cpu_lists_are_spelt_as_dlb_does),
        cmocka_unit_test(paths_expand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
