/* Where two operands meet, against a walk through all their addresses. */
#include "unit.h"

#include "sources/accesses/overlap.h"

#define ROUNDS 4000

static int64_t between(int64_t low, int64_t high)
{
    return low + random() % (high - low + 1);
}

static struct reach random_reach(int64_t trips)
{
    struct reach reach = {
        .base = (uint64_t)(100000 + 4 * between(0, 60)), .size = 4U << between(0, 1), .depth = 2};
    reach.loops[0] = (struct progression){4 * between(-12, 12), trips};
    reach.loops[1] = (struct progression){4 * between(-12, 12), between(1, 5)};
    return reach;
}

static bool touch(const struct reach *a, int64_t trip_a, int64_t inner_a, const struct reach *b,
                  int64_t trip_b, int64_t inner_b)
{
    int64_t at_a = (int64_t)a->base + a->loops[0].stride * trip_a + a->loops[1].stride * inner_a;
    int64_t at_b = (int64_t)b->base + b->loops[0].stride * trip_b + b->loops[1].stride * inner_b;
    return at_a < at_b + b->size && at_b < at_a + a->size;
}

/* A bit for each enum direction in which `b` comes to what `a` used in an earlier trip. */
static unsigned walk(const struct reach *a, const struct reach *b, bool in_any_trips)
{
    unsigned found = 0;
    for (int64_t t = 0; t < a->loops[0].trips; t++)
        for (int64_t u = in_any_trips ? 0 : t + 1; u < a->loops[0].trips; u++)
            for (int64_t x = 0; x < a->loops[1].trips; x++)
                for (int64_t y = 0; y < b->loops[1].trips; y++)
                    found |= touch(a, t, x, b, u, y) << (y < x   ? DIRECTION_EARLIER
                                                         : y > x ? DIRECTION_LATER
                                                                 : DIRECTION_SAME);
    return found;
}

TEST(meetings_are_exact)
{
    int met = 0;
    srandom(1);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t trips = between(2, 8);
        struct reach a = random_reach(trips), b = random_reach(trips);
        b.loops[0].stride = round % 2 ? a.loops[0].stride : b.loops[0].stride;
        bool meets = walk(&a, &b, a.loops[0].stride != b.loops[0].stride);
        assert_int_equal(reaches_meet(&a, &b, (struct span){0, trips - 1}, trips),
                         meets ? MEET : MEET_NEVER);
        met += meets;
    }
    assert_in_range(met, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

TEST(the_direction_is_the_worst_of_all_meetings)
{
    int backwards = 0;
    srandom(2);
    for (int round = 0; round < ROUNDS; round++) {
        struct reach a = random_reach(between(2, 8)), b = a;
        b.base += (uint64_t)(4 * between(-20, 20));
        unsigned found = walk(&a, &b, false);
        enum direction direction = reaches_direction(&a, &b, a.loops[0].trips);
        assert_int_equal(direction, found ? 31 - __builtin_clz(found) : DIRECTION_UNKNOWN);
        backwards += direction == DIRECTION_EARLIER;
    }
    assert_true(backwards > ROUNDS / 10);
}

TEST(the_columns_of_a_large_grid_never_meet)
{
    const int64_t side = 1000000;
    struct reach column = {1 << 20, .loops = {{8, side}, {8 * side, side}}, .size = 8, .depth = 2};
    assert_int_equal(reaches_meet(&column, &column, (struct span){0, side - 1}, side), MEET_NEVER);
    assert_int_equal(reaches_meet(&column, &column, (struct span){0, side}, side + 1), MEET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meetings_are_exact),
        cmocka_unit_test(the_direction_is_the_worst_of_all_meetings),
        cmocka_unit_test(the_columns_of_a_large_grid_never_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
