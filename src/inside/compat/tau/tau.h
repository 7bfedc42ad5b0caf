/* What the files of libTAU.so share. */
#pragma once

#include "compat/services.h"
#include "runtime/guest.h"

#pragma GCC visibility push(default)
#include "compat/tau/include/TAU.h"
#pragma GCC visibility pop

/* Starts measuring on first use, which may come before this library's constructor. */
const struct runtime_services *tau_begin(void);

extern const struct runtime_services *tau_services __attribute__((visibility("hidden")));

static inline const struct runtime_services *runtime(void)
{
    return LIKELY(tau_services) ? tau_services : tau_begin();
}

/* The timer for one pass of a dynamic one. */
void *tau_pass_timer(const char *name, int pass);
