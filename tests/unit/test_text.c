#include "unit.h"

#include "base/text.h"
#include "binary/names.h"
#include "report/page.h"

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
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"__ocean_MOD_advect", "ocean::advect"},
        {"ocean_mp_advect_", "ocean::advect"},
        {"_QMoceanPadvect", "ocean::advect"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_and_free(name_from_symbol(cases[i][0], false), cases[i][1]);
    assert_and_free(name_from_symbol("rhs_._omp_fn.0", true), "rhs");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_read_as_source),
        cmocka_unit_test(bytes_become_harmless_text),
        cmocka_unit_test(long_text_keeps_its_width),
        cmocka_unit_test(quantities_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
