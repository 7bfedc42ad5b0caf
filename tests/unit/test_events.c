#include <math.h>
#include <string.h>

#include "unit.h"

#include "base/macros.h"
#include "events/perf.h"
#include "planner/family.h"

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

TEST(cpus_are_told_apart)
{
    static const struct {
        uint64_t signature;
        const char *name;
    } of_x86[] =
        {
            {0x206d7, "intel"},   {0x306f2, "haswellEP"}, {0x406f1, "broadwellEP"},
            {0x906ea, "skylake"}, {0x50657, "skylakeX"},  {0x606a6, "ICX"},
            {0xb0671, "ADL"},     {0x806f8, "SPR"},       {0xc06f2, "EMR"},
            {0xa06d1, "GNR"},     {0xa06f3, "SRF"},       {0xb06e0, "intel"},
            {0x800f12, "zen"},    {0x830f10, "zen2"},     {0xa00f11, "zen3"},
            {0xa20f12, "zen3"},   {0xa10f11, "zen4"},     {0xa60f12, "zen4"},
            {0xa90f01, "MI300"},  {0xaa0f02, "zen4c"},    {0xb00f21, "zen5"},
            {0xb10f10, "zen5"},   {0xb40f40, "zen5"},     {0xb50f00, "amd"},
            {0x600f20, "any"},    {0xc0662, "ARL"},
        },
      of_arm[] = {
          {0x413fd0c1, "arm8_n1"},      {0x411fd401, "arm8_v1"}, {0x410fd490, "arm9_n2"},
          {0x410fd4f0, "nvidia_grace"}, {0x461f0010, "arm64fx"}, {0x410fd083, "arm8"},
          {0x611f0221, "apple_m1"},     {0x510f0010, "arm"},     {0x410fd841, "arm9_v3"},
      };
    for (size_t i = 0; i < LENGTH(of_x86); i++)
        assert_string_equal(family_of_cpuid(of_x86[i].signature)->names[0], of_x86[i].name);
    for (size_t i = 0; i < LENGTH(of_arm); i++)
        assert_string_equal(family_of_midr(of_arm[i].signature)->names[0], of_arm[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_have_their_values),
        cmocka_unit_test(an_undefined_value_stays_undefined),
        cmocka_unit_test(faults_have_a_place),
        cmocka_unit_test(rdpmc_is_signed_and_read_again_after_a_change),
        cmocka_unit_test(a_plan_that_points_outside_itself_is_refused),
        cmocka_unit_test(cpus_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
