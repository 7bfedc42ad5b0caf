/* The union of a device's intervals, against a count of each moment. */
#include "metrics/coverage.h"
#include "unit.h"

#include <string.h>

#include "base/macros.h"
#include "metrics/gpus.h"
#include "sources/gpu/probe/collectives.h"

#define SPAN 200000

static uint8_t taken[SPAN], covered[SPAN];
static struct coverage coverage;

static void take(void *unused, struct interval piece)
{
    (void)unused;
    assert_true(piece.start < piece.end);
    for (int64_t at = piece.start; at < piece.end; at++)
        taken[at]++;
}

static void clear(void)
{
    memset(&coverage, 0, sizeof coverage);
    memset(taken, 0, sizeof taken);
    memset(covered, 0, sizeof covered);
}

TEST(each_moment_is_taken_once_in_any_order)
{
    for (unsigned seed = 1; seed <= 40; seed++) {
        unsigned random = seed;
        clear();
        for (int i = 0; i < 5000; i++) {
            int64_t start = rand_r(&random) % (SPAN - 200),
                    end = start + rand_r(&random) % (seed * 4);
            memset(covered + start, 1, (size_t)(end - start));
            assert_true(coverage_add(&coverage, (struct interval){start, end}, take, NULL));
        }
        assert_memory_equal(taken, covered, SPAN);
        for (int64_t at = 0; at < SPAN; at += 7)
            assert_int_equal(coverage_holds(&coverage, at), covered[at]);
    }
}

TEST(what_comes_too_late_is_refused_and_never_taken_twice)
{
    clear();
    for (int64_t at = 0; at < SPAN; at += 2)
        assert_true(coverage_add(&coverage, (struct interval){at, at + 1}, take, NULL));
    assert_false(coverage_add(&coverage, (struct interval){0, SPAN}, take, NULL));
    assert_in_range(coverage.horizon, SPAN - 2 * COVERAGE_ROOM, SPAN - COVERAGE_ROOM * 3 / 2);
    for (int64_t at = 0; at < SPAN; at++)
        assert_int_equal(taken[at], at >= coverage.horizon || at % 2 == 0);
}

TEST(ranks_that_share_a_device_count_it_once)
{
    struct gpu_use uses[] = {{7, {50, 55, 60}, {50, 55, 60}},
                             {3, {10, 10, 10}, {4, 4, 4}},
                             {7, {40, 45, 45}, {20, 22, 22}}};
    assert_int_equal(gpu_uses_unite(uses, LENGTH(uses)), 2);
    assert_int_equal(uses[0].own[DEVICE_COMPUTING], 10);
    assert_int_equal(uses[1].own[DEVICE_COMPUTING], 70);
    assert_int_equal(uses[1].own[DEVICE_WORKING], 77);
    assert_int_equal(uses[1].own[DEVICE_ACTIVE], 82);
}

TEST(collectives_are_known_by_their_own_names)
{
    static const char *const collectives[] = {
        "_Z33ncclAllReduceRingLLKernel_sum_f328ncclColl",                      /* NCCL 2.4 */
        "_Z42ncclKernel_AllReduce_RING_LL_Sum_floatP11ncclDevCommmP8ncclWork", /* 2.18 */
        "_Z21ncclDevKernel_Generic24ncclDevKernelArgsStorageILm4096EE",        /* 2.28 */
        "ncclDevKernel_SendRecv",
        "ncclSymkDevKernel_AllGather_LL",
        "_Z16rccl_main_kernelP11ncclDevCommmP8ncclWork",
        "_Z17rcclGenericKernelILi1ELb0EEv24ncclDevKernelArgsStorageILm4096EE",
        "_ZN4meta5comms19ddaAllReduceFlatIpcIfLi8ELb0EEEvPKPT_",
        "_ZN3dda6common18ddaAllReduceFlatLLIfLi0EEEvv",
        "mscclKernel_Sum_float_LL_false",
        "_Z14allreduce8ReadIfEvPT_S1_PN7mscclpp21SmChannelDeviceHandleE"};
    static const char *const work[] = {"",
                                       "_Z",
                                       "allreduce_in_block",
                                       "_ZN3dda5solveEv",
                                       "_Z11fusedKernel11ncclDevComm",
                                       "_ZN12_GLOBAL__N_113oneRankReduceIfEEvPvS1_mmb"};
    for (size_t i = 0; i < LENGTH(collectives); i++)
        assert_true(kernel_is_collective(collectives[i]));
    for (size_t i = 0; i < LENGTH(work); i++)
        assert_false(kernel_is_collective(work[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_moment_is_taken_once_in_any_order),
        cmocka_unit_test(what_comes_too_late_is_refused_and_never_taken_twice),
        cmocka_unit_test(ranks_that_share_a_device_count_it_once),
        cmocka_unit_test(collectives_are_known_by_their_own_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
