/* What it takes to live inside someone else's process. */
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>

#include "base/macros.h"

#define EXPORT __attribute__((visibility("default")))

/* The other TLS models may allocate on first use, which a signal handler must not. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* An integer or pointer argument, passed on without knowing its type. */
typedef uintptr_t word;

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

/* Puts errno back when the enclosing block ends. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) int kept_errno = errno

/* The definition that one of our interposers hides. The first use at each place calls dlsym, so
 * wrappers that may run in a signal handler or after vfork are looked up at load time, before
 * counting begins. */
#define DECLARE_NEXT(name)                                                  \
    static __typeof__(name) *next_##name(void)                              \
    {                                                                       \
        static void *found;                                                 \
        if (UNLIKELY(!LOAD(found)))                                         \
            STORE(found, dlsym(RTLD_NEXT, #name));                          \
        return (__typeof__(name) *)found;                                   \
    }                                                                       \
    __attribute__((constructor(101))) static void look_up_next_##name(void) \
    {                                                                       \
        next_##name();                                                      \
    }
