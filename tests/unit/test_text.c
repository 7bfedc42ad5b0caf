#include "unit.h"

#include "base/text.h"
#include "binary/names.h"
#include "screen/screen.h"
#include "store/command_line.h"

TEST(symbols_read_as_source)
{
    static const char *const cases[][2] = {
        {"solve.constprop.0.isra.0", "solve"},
        {"main._omp_fn.3", "main"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"dgemm_", "dgemm_"},
        {"_ZN4grid4Cell6updateEid.cold", "grid::Cell::update"},
        {"_ZNK4grid4CellclEv", "grid::Cell::operator()"},
        {"_Z4normIdET_PKS0_", "norm<double>"},
        {"_ZlsIiEvR3OutT_", "operator<< <int>"},
        {"_ZN4CellD2Ev", "Cell::~Cell"},
        {"_ZZ4mainENKUliE_clEi", "main::lambda#1(int)"},
        {"_ZZ4fluxvENKUlT_E0_clIdEEDaS_", "flux::lambda#2(auto:1)"},
        {"_ZZ4fluxvENKUlT_E_clIdEEDaS_", "flux::lambda#1(auto:1)"},
        {"_ZZ4fluxvENKUldE_clEd", "flux::lambda#1(double)"},
        {"_ZZ4fluxvENK3$_0clEd", "flux::lambda#0"},
        {"_ZN8__main__5heavyB2v1B38c8tJTIeFIjxB2IKSgI4CrvQClQZ6FczSBAA_3dEd", "heavy"},
        {"cfunc._ZN7cpython5model4stepB3v12B4c8tJEd", "model.step"},
        {"julia_solve_step_1234", "solve_step"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"__ocean_MOD_advect", "ocean::advect"},
        {"ocean_mp_advect_", "ocean::advect"},
        {"_QMoceanPadvect", "ocean::advect"},
        {"advect$ocean_", "ocean::advect"},
        {"advect$ocean_$ck_L20_1", "advect$ocean_$ck_L20_1"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_and_free(name_from_symbol(cases[i][0], false), cases[i][1]);
    assert_and_free(name_from_symbol("rhs_._omp_fn.0", true), "rhs");
    assert_and_free(name_outlined_from("tasks.extracted.107"), "tasks");
    assert_and_free(name_outlined_from("rhs_.DIR.OMP.PARALLEL.215"), "rhs_");
    assert_null(name_outlined_from("extracted.part.0"));
}

TEST(bytes_become_harmless_text)
{
    assert_and_free(text_valid("caf\xc3\xa9 \xe9\n"), "caf\xc3\xa9 \\xe9\n");
    assert_and_free(text_valid("\xed\xa0\x80"), "\\xed\\xa0\\x80");
    assert_and_free(text_for_terminal("\x1b[2J\xc2\x9b"), "\\x1b[2J\\xc2\\x9b");
}

TEST(long_text_keeps_its_width)
{
    for (size_t columns = 4; columns < 20; columns++) {
        char *fitted = text_in_columns(
            "\xe6\x97\xa5\xe6\x9c\xac-ab-\xe6\x97\xa5\xe6\x9c\xac\xe6\x97\xa5", columns);
        assert_int_equal(text_width(fitted), columns);
        free(fitted);
    }
}

TEST(quantities_have_three_digits)
{
    assert_and_free(text_duration(0.99996), "1.00 s");
    assert_and_free(text_duration(0.0123), "12.3 ms");
    assert_and_free(text_duration(86400), "86400 s");
    assert_and_free(text_bytes(1536), "1.50 KiB");
    assert_and_free(text_ranges((int64_t[]){0, 1, 2, 5, 7, 8}, 6), "0-2,5,7-8");
}

TEST(secrets_are_masked)
{
    static const struct {
        char *words[5];
        const char *line;
    } cases[] = {
        {{"app", "--password=a b", "in.dat"}, "app '--password=***' in.dat"},
        {{"app", "-Token", "abc", "--api-key"}, "app -Token *** --api-key"},
        {{"app", "--use-token", "--fast"}, "app --use-token --fast"},
        {{"env", "DB_PASS=abc", "AWS_SECRET_ACCESS_KEY=abc"},
         "env DB_PASS=*** AWS_SECRET_ACCESS_KEY=***"},
        {{"sh", "-c", "TOKEN=abc app --secret \"a b\" x"}, "sh -c 'TOKEN=*** app --secret *** x'"},
        {{"app", "pg://me:p@ss@host/db?n=1&password=abc&m=2"},
         "app 'pg://***@host/db?n=1&password=***&m=2'"},
        {{"curl", "-u", "me:abc", "-HAuthorization: Bearer abc"},
         "curl -u me:*** '-HAuthorization: Bearer ***'"},
        {{"app", "{\"token\": \"abc\"}"}, "app '{\"token\": ***}'"},
        {{"app", "hf_abcdefghijklmnopqrstuvwx"}, "app hf_***"},
        {{"app", "--max-tokens=5", "--passes=3", "--author=me"},
         "app --max-tokens=5 --passes=3 --author=me"},
        {{"python", "-u", "a.py", "task-name-that-is-rather-long"},
         "python -u a.py task-name-that-is-rather-long"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_and_free(command_line_describe(cases[i].words), cases[i].line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_read_as_source),       cmocka_unit_test(secrets_are_masked),
        cmocka_unit_test(bytes_become_harmless_text),   cmocka_unit_test(long_text_keeps_its_width),
        cmocka_unit_test(quantities_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
