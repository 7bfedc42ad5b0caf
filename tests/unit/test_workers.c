/* Who counts as a worker, among made-up threads that live for 1,000 units of time. */
#include "unit.h"

#include "base/macros.h"
#include "base/memory.h"
#include "merge/workers.h"

#define LIFE 1000.0

static struct candidate member(int64_t family, double busy)
{
    return (struct candidate){family, .width = 1, .to = LIFE, .busy = busy, .function = family};
}

static struct candidate parent(double busy)
{
    struct candidate candidate = member(0, busy);
    candidate.is_supervisor = candidate.is_certain = true;
    return candidate;
}

#define SEATS(cpus, ...)                              \
    ({                                                \
        struct candidate all[] = {__VA_ARGS__};       \
        choose_workers(all, LENGTH(all), cpus).seats; \
    })

TEST(a_parent_counts_only_if_it_works_beside_the_rest)
{
    assert_int_equal(SEATS(8, parent(1), member(1, 990), member(1, 990)), 2);
    assert_int_equal(SEATS(8, parent(600), member(1, 400), member(1, 400)), 2);
    assert_int_equal(SEATS(8, parent(990), member(1, 990), member(1, 990)), 3);
}

TEST(a_member_of_a_pool_counts_even_with_no_work)
{
    assert_int_equal(SEATS(8, parent(1), member(1, 990), member(1, 0), member(1, 0)), 3);
}

TEST(a_helper_does_not_count)
{
    struct candidate logger = member(1, 100), slow_half = member(1, 100);
    logger.wake_ups = 500;
    assert_int_equal(SEATS(8, parent(990), member(1, 5)), 1);
    assert_int_equal(SEATS(8, parent(990), logger), 1);
    assert_int_equal(SEATS(8, parent(990), slow_half), 2);
}

TEST(workers_that_follow_each_other_share_a_seat)
{
    struct candidate early = member(1, 490), late = member(1, 490);
    early.to = 510;
    late.from = 490;
    assert_int_equal(SEATS(8, parent(1), early, late), 1);
}

TEST(a_large_pool_has_seats_for_the_cpus_or_for_those_that_want_to_run)
{
    enum { COUNT = 20000 };
    struct candidate *all = NEW(struct candidate, COUNT);
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        for (size_t i = 0; i < COUNT; i++)
            all[i] = member(0, is_busy ? LIFE : 1);
        assert_int_equal(choose_workers(all, COUNT, 64).seats, is_busy ? COUNT : 64);
    }
    free(all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parent_counts_only_if_it_works_beside_the_rest),
        cmocka_unit_test(a_member_of_a_pool_counts_even_with_no_work),
        cmocka_unit_test(a_helper_does_not_count),
        cmocka_unit_test(workers_that_follow_each_other_share_a_seat),
        cmocka_unit_test(a_large_pool_has_seats_for_the_cpus_or_for_those_that_want_to_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
