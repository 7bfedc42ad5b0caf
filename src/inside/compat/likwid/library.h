/* What the files of liblikwid.so share. include/likwid.h says what is safe from which thread. When
 * memory runs out its functions fail, and the program goes on. */
#pragma once

#include <stdbool.h>

#include "compat/services.h"
#include "events/plan.h"
#include "formats/likwid_helper.h"
#include "runtime/guest.h"

#pragma GCC visibility push(default)
#include "compat/likwid/include/likwid.h"
#pragma GCC visibility pop

/* NULL if there is none. */
const struct runtime_services *runtime_if_loaded(void);
const struct runtime_services *load_runtime(void);

/* The plan of the runtime, which is empty if there is none. */
const struct plan *current_plan(void);

/* What `eaves` answers: see formats/likwid_helper.h. The arguments may be NULL. NULL if it does not
 * answer. The caller frees. */
char *ask_eaves(const char *question, const char *first, const char *second);

/* One line on stderr. */
void tell_user(const char *format, ...) PRINTF_LIKE(1, 2);

#define TELL_ONCE(...)                        \
    do {                                      \
        static int was_told;                  \
        if (COMPARE_EXCHANGE(was_told, 0, 1)) \
            tell_user(__VA_ARGS__);           \
    } while (false)
