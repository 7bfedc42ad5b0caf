/* The look-up for glibc before 2.35, which no end-to-end test reaches on a newer one. */
#include "unit.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "runtime/objects.h"
#include "runtime/process.h"

struct process process;

TEST(walking_agrees_with_the_loader)
{
    const uintptr_t addresses[] = {(uintptr_t)objects_start, (uintptr_t)stdin,
                                   (uintptr_t)_assert_true, getauxval(AT_SYSINFO_EHDR) + 64};
    objects_start();
    size_t count = LENGTH(addresses) - !getauxval(AT_SYSINFO_EHDR); /* qemu has no vDSO */
    for (size_t i = 0; i < count; i++) {
        struct object asked, walked;
        assert_true(object_find(addresses[i], &asked));
        assert_true(object_find_by_walking(addresses[i], &walked));
        assert_ptr_equal(asked.map, walked.map);
        assert_ptr_equal(asked.headers, walked.headers);
    }
    struct object none;
    assert_false(object_find_by_walking((uintptr_t)&none, &none));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(walking_agrees_with_the_loader)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
