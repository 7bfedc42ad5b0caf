/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_and_free(char *owned, const char *expected)
{
    assert_string_equal(owned, expected);
    free(owned);
}
