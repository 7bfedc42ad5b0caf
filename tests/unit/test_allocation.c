/* From a scheduler's variables to the cores that a result says its job held. */
#include "unit.h"

#include <string.h>

#include "base/text.h"
#include "launch/allocation.h"
#include "merge/allocation.h"

/* `variables` are separated by blanks. */
static void assert_cores(const char *variables, struct node_summary node, int64_t allocated,
                         int64_t shared)
{
    char *text = text_copy(variables), *rest = text;
    clearenv();
    while (rest)
        putenv(strsep(&rest, " "));
    struct task task = {.allocation = allocation_read()};
    clearenv();
    free(text);

    struct allocation_survey survey = {0};
    struct result_run run = {.allocated_cores = NONE, .shared_cores = NONE};
    allocation_see_node(&survey, &node);
    allocation_see_task(&survey, &task, &node);
    allocation_store(&survey, &run);
    assert_int_equal(run.allocated_cores, allocated);
    assert_int_equal(run.shared_cores, shared);
    free(run.user);
    free(run.job_id);
}

#define NODE(cpus, per_core, ...)                                          \
    (struct node_summary)                                                  \
    {                                                                      \
        .available_cpus = (cpus), .cpus_per_core = (per_core), __VA_ARGS__ \
    }
#define SLURM "SLURM_JOB_ID=1 SLURM_CPUS_ON_NODE=72 SLURM_JOB_CPUS_PER_NODE="

TEST(each_scheduler_s_count)
{
    assert_cores(SLURM "72(x2),36", NODE(72, 1), 180, 0);
    assert_cores("LSB_JOBID=1 LSB_DJOB_NUMPROC=40", NODE(40, 1), 40, 0);
    assert_cores("PBS_JOBID=1 PBS_NP=12", NODE(12, 1), 12, 0);
    assert_cores("JOB_ID=1 NSLOTS=8", NODE(8, 1), 8, 0);
}

TEST(a_count_that_is_not_told_is_not_guessed)
{
    assert_cores("PBS_JOBID=1 NCPUS=12", NODE(12, 1), NONE, NONE);
    assert_cores("JOB_ID=1 SLURM_CPUS_ON_NODE=4", NODE(4, 1), NONE, NONE);
    assert_cores(SLURM "72(x99999999999) SLURM_JOB_NUM_NODES=2", NODE(72, 1), NONE, NONE);
}

TEST(hardware_threads_are_no_cores)
{
    assert_cores(SLURM "72", NODE(72, 2), 36, 0);
    assert_cores(SLURM "72", NODE(144, 2), 72, 0);
}

TEST(cores_that_others_may_be_using)
{
    assert_cores(SLURM "72(x4) SLURM_STEP_NUM_NODES=1", NODE(72, 1), 288, 216);
    assert_cores(SLURM "72 SLURM_GPUS_ON_NODE=4", NODE(72, 1), 72, 72);
    assert_cores(SLURM "72", NODE(72, 1, .is_job_shared = true), 72, 72);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scheduler_s_count),
        cmocka_unit_test(a_count_that_is_not_told_is_not_guessed),
        cmocka_unit_test(hardware_threads_are_no_cores),
        cmocka_unit_test(cores_that_others_may_be_using),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
