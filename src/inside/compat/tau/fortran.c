/* TAU for Fortran. Arguments come by reference, and strings have their lengths after all others. A
 * handle is two default integers, which need not be aligned as a pointer is. */
#include "compat/fortran_text.h"
#include "compat/tau/tau.h"

typedef void *handle __attribute__((aligned(4)));

#define PLAIN(name, call)     \
    EXPORT void name##_(void) \
    {                         \
        call;                 \
    }

#define WITH(name, type, call)                \
    EXPORT void name##_(const type *argument) \
    {                                         \
        call;                                 \
    }

#define WITH_TEXT(name, call)                          \
    EXPORT void name##_(const char *given, int length) \
    {                                                  \
        WITH_NULL(text, given, length);                \
        call;                                          \
    }

#define WITH_BOTH(name, type, call)                                    \
    EXPORT void name##_(type *argument, const char *given, int length) \
    {                                                                  \
        WITH_NULL(text, given, length);                                \
        call;                                                          \
    }

/* The handle is filled once, though this is called on every pass. */
#define REGISTER(name, call)                                             \
    EXPORT void name##_(handle *argument, const char *given, int length) \
    {                                                                    \
        if (*argument)                                                   \
            return;                                                      \
        WITH_NULL(text, given, length);                                  \
        *argument = call;                                                \
    }

PLAIN(tau_profile_init, runtime())
PLAIN(tau_register_thread, Tau_register_thread())
PLAIN(tau_enable_instrumentation, Tau_enable_instrumentation())
PLAIN(tau_disable_instrumentation, Tau_disable_instrumentation())
PLAIN(tau_db_dump, Tau_dump())
PLAIN(tau_db_purge, Tau_purge())
WITH(tau_profile_set_node, int, Tau_set_node(*argument))
WITH(tau_profile_set_context, int, Tau_set_context(*argument))
WITH(tau_profile_start, handle, Tau_lite_start_timer(*argument, 0))
WITH(tau_profile_stop, handle, Tau_lite_stop_timer(*argument))
WITH_TEXT(tau_start, Tau_start(text))
WITH_TEXT(tau_stop, Tau_stop(text))
WITH_TEXT(tau_static_phase_start, Tau_start(text))
WITH_TEXT(tau_static_phase_stop, Tau_stop(text))
WITH_TEXT(tau_db_dump_prefix, Tau_dump_prefix(text))
WITH_TEXT(tau_profile_exit, Tau_exit(text))
WITH_BOTH(tau_dynamic_timer_start, const int,
          Tau_lite_start_timer(tau_pass_timer(text, *argument), 0))
WITH_BOTH(tau_dynamic_timer_stop, const int, Tau_lite_stop_timer(tau_pass_timer(text, *argument)))
REGISTER(tau_profile_timer, Tau_get_function_info(text, "", TAU_DEFAULT, "TAU_DEFAULT"))
REGISTER(tau_register_event, Tau_get_userevent(text))
REGISTER(tau_register_context_event, Tau_get_userevent(text))

EXPORT void tau_event_(const handle *event, const double *value)
{
    Tau_userevent(*event, *value);
}

EXPORT void tau_context_event_(const handle *event, const double *value)
{
    Tau_context_userevent(*event, *value);
}

EXPORT void tau_metadata_(const char *key, const char *value, int key_length, int value_length)
{
    WITH_NULL(own_key, key, key_length);
    WITH_NULL(own_value, value, value_length);
    Tau_metadata(own_key, own_value);
}
