#include <math.h>
#include <string.h>

#include "unit.h"

#include "base/macros.h"
#include "events/perf.h"

static const struct formula_variable variables[] = {{"PMC0", 6}, {"PMC1", 0}, {"PMC10", NAN}};

static struct formula_outcome outcome_of(const char *formula)
{
    return formula_evaluate(formula, variables, LENGTH(variables));
}

TEST(formulas_have_their_values)
{
    static const struct {
        const char *formula;
        double value;
    } cases[] = {{"1+2*3", 7},         {"(1+2)*3", 9},        {"8/4/2", 1},
                 {"8-4-2", 2},         {"-pmc0*-2", 12},      {"1.E-06*1E6+1.5e+1", 16},
                 {"min(3,PMC0,1)", 1}, {"median(9,1,2)", 2},  {"avg(1,2,PMC0)", 3},
                 {"sum(1,2)", 3},      {"floor(-0.5)", -1},   {"sqrt(abs(-16))", 4},
                 {"log(exp(2))", 2},   {"median(1,2,4,9)", 3}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_null(outcome_of(cases[i].formula).fault);
        assert_true(fabs(outcome_of(cases[i].formula).value - cases[i].value) < 1e-12);
    }
}

TEST(an_undefined_value_stays_undefined)
{
    static const char *const formulas[] = {"PMC0/PMC1", "1/(1/PMC1)", "max(1,PMC10)",
                                           "0*PMC10",   "sqrt(-1)",   "exp(9999)"};
    for (size_t i = 0; i < LENGTH(formulas); i++) {
        assert_null(outcome_of(formulas[i]).fault);
        assert_true(isnan(outcome_of(formulas[i]).value));
    }
    assert_ptr_equal(outcome_of("PMC0+PMC10").missing, &variables[2]);
}

TEST(faults_have_a_place)
{
    static const char *const cases[][2] = {{"1+PMC2", "PMC2"}, {"1+", ""},     {"(1", ""},
                                           {"1)", ")"},        {"2**3", "*3"}, {"", ""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_non_null(outcome_of(cases[i][0]).fault);
        assert_string_equal(outcome_of(cases[i][0]).fault_at, cases[i][1]);
    }
    static char deep[100000];
    memset(deep, '(', sizeof deep - 1);
    assert_non_null(outcome_of(deep).fault);
}

static struct perf_event_mmap_page page;
static int reads;

/* The kernel moves the event during the first read. */
static uint64_t read_counter(uint32_t index)
{
    if (!reads++) {
        page.lock += 2;
        page.offset += 1000;
    }
    return index == 2 ? (UINT64_C(1) << 48) - 5 : 0;
}

static uint64_t read_cycles(void)
{
    return UINT64_C(1) << 50;
}

TEST(rdpmc_is_signed_and_read_again_after_a_change)
{
    uint64_t words[PERF_WORDS] = {0};
    struct perf_instructions cpu = {read_counter, read_cycles};
    page = (struct perf_event_mmap_page){.index = 3,
                                         .offset = 100,
                                         .pmc_width = 48,
                                         .time_enabled = 50,
                                         .time_running = 20,
                                         .time_mult = 1 << 30,
                                         .time_shift = 31,
                                         .time_offset = 7 - (UINT64_C(1) << 49)};
    page.cap_user_time = 1;
    assert_false(perf_read_page(&page, cpu, words));
    page.cap_user_rdpmc = 1;
    assert_true(perf_read_page(&page, cpu, words));
    assert_int_equal(words[WORD_COUNT], 1095);
    assert_int_equal(words[WORD_ENABLED], 57);
    assert_int_equal(words[WORD_RUNNING], 27);
    page.index = 0;
    assert_false(perf_read_page(&page, cpu, words));
}

TEST(a_plan_that_points_outside_itself_is_refused)
{
    static struct plan written, read;
    static char text[LONGEST_PLAN + 1];
    plan_add_ipc(&written);
    written.groups.items[written.groups.count++] = (struct plan_group){"name", "summary"};
    written.terms.items[written.terms.count++] = (struct plan_term){.slot = 1, .factor = 0.1};
    assert_true(plan_write(&written, text) && plan_read(&read, text));
    assert_int_equal(read.word_count, 2 * PERF_WORDS);
    assert_true(read.terms.items[0].factor == 0.1);
    written.terms.items[0].slot = 2;
    assert_true(plan_write(&written, text));
    assert_false(plan_read(&read, text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_have_their_values),
        cmocka_unit_test(an_undefined_value_stays_undefined),
        cmocka_unit_test(faults_have_a_place),
        cmocka_unit_test(rdpmc_is_signed_and_read_again_after_a_change),
        cmocka_unit_test(a_plan_that_points_outside_itself_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
