/* Small macros that every layer uses. Arguments may be evaluated twice. */
#pragma once

#include <sys/param.h> /* MIN, MAX */

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, arguments_at) \
    __attribute__((format(printf, format_at, arguments_at)))

/* For plain fields that other threads, or other processes, also use. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define FETCH_ADD(field, value) __atomic_fetch_add(&(field), value, __ATOMIC_SEQ_CST)
#define FETCH_OR(field, value) __atomic_fetch_or(&(field), value, __ATOMIC_SEQ_CST)
#define COMPARE_EXCHANGE(field, expected, value) \
    __sync_bool_compare_and_swap(&(field), expected, value)
/* Evaluates `value` more than once. */
#define RAISE_TO(field, value)                                      \
    for (__typeof__(field) seen_; (seen_ = LOAD(field)) < (value);) \
    COMPARE_EXCHANGE(field, seen_, value)
