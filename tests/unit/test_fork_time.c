/* What the machine's measurement of a fork makes of threads that cannot run at once. */
#include "unit.h"

#include "machine/fork_time.h"

TEST(a_wait_for_a_core_is_no_fork)
{
    struct topology topology = {0};
    struct error error = {0};
    assert_true(topology_load(&topology, &error));
    struct core twice[] = {topology.cores.items[0], topology.cores.items[0]};
    struct topology crowded = {topology.hwloc, .cores = {.items = twice, .count = 2}};
    assert_int_equal(fork_time_measure(&crowded), NONE);
    topology_free(&topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wait_for_a_core_is_no_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
