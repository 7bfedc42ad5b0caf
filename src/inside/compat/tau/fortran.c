/* TAU for Fortran. Arguments come by reference, and strings have their lengths after all others. A
 * handle is two default integers, which need not be aligned as a pointer is. */
#include "compat/fortran_text.h"
#include "compat/tau/tau.h"

typedef void *handle __attribute__((aligned(4)));

#ifdef DOES_NOTHING
#define SUBROUTINE(name, parameters, ...) \
    EXPORT void name##_(void)             \
    {                                     \
    }
#else
#define SUBROUTINE(name, parameters, ...) \
    EXPORT void name##_ parameters        \
    {                                     \
        __VA_ARGS__;                      \
    }

/* "group>name" puts a timer in a group. */
static void *timer_named(char *text, bool is_phase)
{
    char *name = strchr(text, '>');
    if (name && (name == text || !name[1]))
        name = NULL;
    if (name)
        *name++ = '\0';
    return Tau_get_function_info(name ? name : text, "",
                                 name ? Tau_get_profile_group(text) : TAU_DEFAULT,
                                 is_phase ? "TAU_DEFAULT" TAU_PHASE_GROUP : "TAU_DEFAULT");
}
#endif

#define PLAIN(name, call) SUBROUTINE(name, (void), call)
#define WITH(name, type, call) SUBROUTINE(name, (const type *argument), call)
#define WITH_TEXT(name, call) \
    SUBROUTINE(name, (const char *given, int length), WITH_NULL(text, given, length); call)
#define WITH_BOTH(name, type, call)                                    \
    SUBROUTINE(name, (type * argument, const char *given, int length), \
               WITH_NULL(text, given, length);                         \
               call)
#define WITH_TEXT_FIRST(name, call)                                        \
    SUBROUTINE(name, (const char *given, const int *argument, int length), \
               WITH_NULL(text, given, length);                             \
               call)

/* The handle is filled once, though this is called on every pass. */
#define REGISTER(name, call)                                                                    \
    SUBROUTINE(name, (handle * argument, const char *given, int length), if (*argument) return; \
               WITH_NULL(text, given, length); *argument = call)

#define REGISTER_PASS(name, is_phase)                                                 \
    SUBROUTINE(name, (const int *pass, handle *timer, const char *given, int length), \
               WITH_NULL(text, given, length);                                        \
               *timer = tau_pass_timer(text, *pass, is_phase))

#define TRACKING(name, what)                                        \
    PLAIN(tau_track_##name, Tau_track_##what())                     \
    PLAIN(tau_track_##name##_here, Tau_track_##what##_here())       \
    PLAIN(tau_enable_tracking_##name, Tau_enable_tracking_##what()) \
    PLAIN(tau_disable_tracking_##name, Tau_disable_tracking_##what())

/* clang-format off */
PLAIN(tau_profile_init, runtime())
PLAIN(tau_register_thread, Tau_register_thread())
PLAIN(tau_db_dump, Tau_dump())
PLAIN(tau_db_dump_incr, Tau_dump_incr())
PLAIN(tau_db_purge, Tau_purge())
WITH(tau_profile_set_node, int, Tau_set_node(*argument))
WITH(tau_profile_set_context, int, Tau_set_context(*argument))
WITH_TEXT(tau_db_dump_prefix, Tau_dump_prefix(text))
WITH_TEXT(tau_profile_snapshot, Tau_profile_snapshot(text))
WITH_TEXT_FIRST(tau_profile_snapshot_1l, Tau_profile_snapshot_1l(text, *argument))
WITH_TEXT(tau_profile_exit, Tau_exit(text))

REGISTER(tau_profile_timer, timer_named(text, false))
WITH_BOTH(tau_profile_timer_dynamic, handle, *argument = timer_named(text, false))
REGISTER_PASS(tau_profile_dynamic_iter, false)
WITH(tau_profile_start, handle, Tau_lite_start_timer(*argument, 0))
WITH(tau_profile_stop, handle, Tau_lite_stop_timer(*argument))
WITH_TEXT(tau_start, Tau_start(text))
WITH_TEXT(tau_stop, Tau_stop(text))
WITH_TEXT(tau_static_timer_start, Tau_start(text))
WITH_TEXT(tau_static_timer_stop, Tau_stop(text))
WITH_BOTH(tau_dynamic_timer_start, const int, Tau_lite_start_timer(tau_pass_timer(text, *argument, false), 0))
WITH_BOTH(tau_dynamic_timer_stop, const int, Tau_lite_stop_timer(tau_pass_timer(text, *argument, false)))
WITH_TEXT_FIRST(tau_profile_param_1l, Tau_profile_param1l(*argument, text))

REGISTER(tau_phase_create_static, timer_named(text, true))
WITH_BOTH(tau_phase_create_dynamic, handle, *argument = timer_named(text, true))
REGISTER_PASS(tau_phase_dynamic_iter, true)
WITH(tau_phase_start, handle, Tau_lite_start_timer(*argument, 1))
WITH(tau_phase_stop, handle, Tau_lite_stop_timer(*argument))
WITH_TEXT(tau_static_phase_start, Tau_static_phase_start(text))
WITH_TEXT(tau_static_phase_stop, Tau_static_phase_stop(text))
WITH_BOTH(tau_dynamic_phase_start, const int, Tau_lite_start_timer(tau_pass_timer(text, *argument, true), 1))
WITH_BOTH(tau_dynamic_phase_stop, const int, Tau_lite_stop_timer(tau_pass_timer(text, *argument, true)))

PLAIN(tau_enable_instrumentation, Tau_enable_instrumentation())
PLAIN(tau_disable_instrumentation, Tau_disable_instrumentation())
PLAIN(tau_enable_all_groups, Tau_enable_all_groups())
PLAIN(tau_disable_all_groups, Tau_disable_all_groups())
WITH_TEXT(tau_enable_group_name, Tau_enable_group_name(text))
WITH_TEXT(tau_disable_group_name, Tau_disable_group_name(text))

REGISTER(tau_register_event, Tau_get_userevent(text))
REGISTER(tau_register_context_event, Tau_get_userevent(text))
SUBROUTINE(tau_event, (const handle *event, const double *value), Tau_userevent(*event, *value))
SUBROUTINE(tau_context_event, (const handle *event, const double *value), Tau_context_userevent(*event, *value))
SUBROUTINE(tau_trace_sendmsg, (const int *tag, const int *rank, const int *bytes), Tau_trace_sendmsg(*tag, *rank, *bytes))
SUBROUTINE(tau_trace_recvmsg, (const int *tag, const int *rank, const int *bytes), Tau_trace_recvmsg(*tag, *rank, *bytes))
PLAIN(tau_report_statistics, Tau_report_statistics())
PLAIN(tau_report_thread_statistics, Tau_report_statistics())

TRACKING(memory, memory)
TRACKING(memory_footprint, memory_rss_and_hwm)
TRACKING(memory_headroom, memory_headroom)
TRACKING(load, load)
TRACKING(power, power)
WITH(tau_set_interrupt_interval, int, Tau_set_interrupt_interval(*argument))

SUBROUTINE(tau_metadata, (const char *key, const char *value, int key_length, int value_length),
           WITH_NULL(own_key, key, key_length);
           WITH_NULL(own_value, value, value_length);
           Tau_metadata(own_key, own_value))
/* clang-format on */
