/* TAU's manual interface, served by eaves. The macros do nothing unless PROFILING_ON, TRACING_ON or
 * TAU_ENABLED is defined. As in TAU, most end in a semicolon of their own. */
#ifndef TAU_H
#define TAU_H

#include "Profile/TauAPI.h"

#if defined(PROFILING_ON) || defined(TRACING_ON) || defined(TAU_ENABLED)
/* Programs rely on TAU's header for these. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define TAU_DO(...) __VA_ARGS__
#define TAU_VALUE(value, otherwise) value
#else
#define TAU_DO(...)
#define TAU_VALUE(value, otherwise) otherwise
#endif

#if defined(__cplusplus) && TAU_VALUE(1, 0)
extern "C++" {
#include <cxxabi.h>

#include <string>
#include <typeinfo>

inline const char *tau_text(const char *text)
{
    return text;
}

inline const char *tau_text(const std::string &text)
{
    return text.c_str();
}

inline std::string tau_type_name(const std::type_info &type)
{
    char *plain = abi::__cxa_demangle(type.name(), 0, 0, 0);
    std::string name(plain ? plain : type.name());
    free(plain);
    return name;
}

class TauScope
{
  public:
    explicit TauScope(void *started) : timer(started)
    {
        Tau_lite_start_timer(timer, 0);
    }
    ~TauScope()
    {
        Tau_lite_stop_timer(timer);
    }

  private:
    TauScope(const TauScope &);
    TauScope &operator=(const TauScope &);
    void *timer;
};
}

#define TAU_TEXT(text) tau_text(text)
#define TAU_DO_IN_CXX(...) __VA_ARGS__
#define TAU_DECLARE_EVENT(event, name) static void *event = Tau_get_userevent(tau_text(name));
#else
#define TAU_TEXT(text) (text)
#define TAU_DO_IN_CXX(...)
#define TAU_DECLARE_EVENT(event, name) \
    static void *event;                \
    if (!event)                        \
        event = Tau_get_userevent(name);
#endif

/* A macro that takes a group spells it itself, because passing it on would expand it. */
#define TAU_AS_PHASE "|TAU_PHASE"
#define TAU_FIND(name, type, group, groups) \
    Tau_get_function_info(TAU_TEXT(name), TAU_TEXT(type), (TauGroup_t)(group), groups)
#define TAU_CREATE_ONCE(timer, name, type, group, groups) \
    Tau_profile_c_timer(&timer, TAU_TEXT(name), TAU_TEXT(type), (TauGroup_t)(group), groups);
#define TAU_CREATE_NUMBERED(timer, name, gap, type, group, groups)                               \
    void *timer;                                                                                 \
    {                                                                                            \
        static int tau_passes;                                                                   \
        timer =                                                                                  \
            Tau_numbered_timer(TAU_TEXT(name), gap, &tau_passes, TAU_TEXT(type), group, groups); \
    }
#define TAU_SCOPE(name, type, group, groups)                  \
    static void *tauFI = TAU_FIND(name, type, group, groups); \
    TauScope tau_scope(tauFI);
#define TAU_GLOBAL(function, name, type, group, groups)                 \
    void *function(void)                                                \
    {                                                                   \
        static void *timer;                                             \
        TAU_CREATE_ONCE(timer, name, type, group, groups) return timer; \
    }

/* Timers */
#define TAU_START(name) TAU_DO(Tau_start(name))
#define TAU_STOP(name) TAU_DO(Tau_stop(name))
#define TAU_STATIC_TIMER_START(name) TAU_DO(Tau_start(name))
#define TAU_STATIC_TIMER_STOP(name) TAU_DO(Tau_stop(name))
#define TAU_DYNAMIC_TIMER_START(name) TAU_DO(Tau_dynamic_start(name, 0);)
#define TAU_DYNAMIC_TIMER_STOP(name) TAU_DO(Tau_dynamic_stop(name, 0);)
#define TAU_PROFILE(name, type, group) TAU_DO_IN_CXX(TAU_SCOPE(name, type, group, #group))
#define TAU_DYNAMIC_PROFILE(name, type, group)                               \
    TAU_DO_IN_CXX(TAU_CREATE_NUMBERED(tauFI, name, " ", type, group, #group) \
                      TauScope tau_scope(tauFI);)
#define TAU_TYPE_STRING(variable, text) TAU_DO_IN_CXX(static std::string variable(text);)
#define TAU_CT(object) TAU_DO_IN_CXX(tau_type_name(typeid(object)))
#define TAU_PROFILE_DECLARE_TIMER(timer) TAU_DO(static void *timer;)
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group) \
    TAU_DO(TAU_CREATE_ONCE(timer, name, type, group, #group))
#define TAU_PROFILE_TIMER(timer, name, type, group) \
    TAU_DO(static void *timer; TAU_CREATE_ONCE(timer, name, type, group, #group))
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group) \
    TAU_DO(void *timer = TAU_FIND(name, type, group, #group);)
#define TAU_PROFILE_CREATE_DYNAMIC_AUTO(timer, name, type, group) \
    TAU_DO(TAU_CREATE_NUMBERED(timer, name, "", type, group, #group))
#define TAU_PROFILE_START(timer) TAU_DO(Tau_lite_start_timer(timer, 0);)
#define TAU_PROFILE_STOP(timer) TAU_DO(Tau_lite_stop_timer(timer);)
#define TAU_PROFILE_PARAM1L(value, name) TAU_DO(Tau_profile_param1l(value, name);)
#define TAU_PROFILER_CREATE(timer, name, type, group) \
    TAU_DO(timer = TAU_FIND(name, type, group, #group);)
#define TAU_PROFILER_START(timer) TAU_DO(Tau_lite_start_timer(timer, 0);)
#define TAU_PROFILER_STOP(timer) TAU_DO(Tau_lite_stop_timer(timer);)
#define TAU_GLOBAL_TIMER(timer, name, type, group) \
    TAU_DO(TAU_GLOBAL(TauGlobal##timer, name, type, group, #group))
#define TAU_GLOBAL_TIMER_EXTERNAL(timer) TAU_DO(extern void *TauGlobal##timer(void);)
#define TAU_GLOBAL_TIMER_START(timer) TAU_DO(Tau_lite_start_timer(TauGlobal##timer(), 0);)
#define TAU_GLOBAL_TIMER_STOP() TAU_DO(Tau_stop_current_timer();)
#define TAU_PROFILE_SET_GROUP_NAME(groups) \
    TAU_DO_IN_CXX(Tau_profile_set_group_name(tauFI, TAU_TEXT(groups));)
#define TAU_PROFILE_TIMER_SET_NAME(timer, name) TAU_DO(Tau_profile_set_name(timer, TAU_TEXT(name));)
#define TAU_PROFILE_TIMER_SET_TYPE(timer, type) TAU_DO(Tau_profile_set_type(timer, TAU_TEXT(type));)
#define TAU_PROFILE_TIMER_SET_GROUP(timer, group) TAU_DO(Tau_profile_set_group(timer, group);)
#define TAU_PROFILE_TIMER_SET_GROUP_NAME(timer, groups) \
    TAU_DO(Tau_profile_set_group_name(timer, TAU_TEXT(groups));)
#define TAU_PROFILE_TIMER_GET_NAME(timer) TAU_VALUE(Tau_profile_get_name(timer), "")
#define TAU_PROFILE_TIMER_GET_TYPE(timer) TAU_VALUE(Tau_profile_get_type(timer), "")
#define TAU_PROFILE_TIMER_GET_GROUP(timer) TAU_VALUE(Tau_profile_get_group(timer), TAU_DISABLE)
#define TAU_PROFILE_TIMER_GET_GROUP_NAME(timer) TAU_VALUE(Tau_profile_get_group_name(timer), "")

/* Phases */
#define TAU_STATIC_PHASE_START(name) TAU_DO(Tau_static_phase_start(name))
#define TAU_STATIC_PHASE_STOP(name) TAU_DO(Tau_static_phase_stop(name))
#define TAU_DYNAMIC_PHASE_START(name) TAU_DO(Tau_dynamic_start(name, 1);)
#define TAU_DYNAMIC_PHASE_STOP(name) TAU_DO(Tau_dynamic_stop(name, 1);)
#define TAU_PHASE(name, type, group) \
    TAU_DO_IN_CXX(TAU_SCOPE(name, type, group, #group TAU_AS_PHASE))
#define TAU_DYNAMIC_PHASE(name, type, group)                                              \
    TAU_DO_IN_CXX(TAU_CREATE_NUMBERED(tauFI, name, " ", type, group, #group TAU_AS_PHASE) \
                      TauScope tau_scope(tauFI);)
#define TAU_PHASE_CREATE_STATIC(phase, name, type, group) \
    TAU_DO(static void *phase##finfo;                     \
           TAU_CREATE_ONCE(phase##finfo, name, type, group, #group TAU_AS_PHASE))
#define TAU_PHASE_CREATE_DYNAMIC(phase, name, type, group) \
    TAU_DO(void *phase##finfo = TAU_FIND(name, type, group, #group TAU_AS_PHASE);)
#define TAU_PHASE_CREATE_DYNAMIC_AUTO(phase, name, type, group) \
    TAU_DO(TAU_CREATE_NUMBERED(phase##finfo, name, "", type, group, #group TAU_AS_PHASE))
#define TAU_PHASE_START(phase) TAU_DO(Tau_lite_start_timer(phase##finfo, 1);)
#define TAU_PHASE_STOP(phase) TAU_DO(Tau_lite_stop_timer(phase##finfo);)
#define TAU_GLOBAL_PHASE(phase, name, type, group) \
    TAU_DO(TAU_GLOBAL(TauGlobalPhase##phase, name, type, group, #group TAU_AS_PHASE))
#define TAU_GLOBAL_PHASE_EXTERNAL(phase) TAU_DO(extern void *TauGlobalPhase##phase(void))
#define TAU_GLOBAL_PHASE_START(phase) TAU_DO(Tau_lite_start_timer(TauGlobalPhase##phase(), 1);)
#define TAU_GLOBAL_PHASE_STOP(phase) TAU_DO(Tau_lite_stop_timer(TauGlobalPhase##phase());)

/* Mapping: timers that are found by a key */
#define TAU_MAPPING(statement, key)                                                            \
    {                                                                                          \
        TAU_DO(static void *tau_mapped; TAU_CREATE_ONCE(tau_mapped, #statement, "", key, #key) \
                   Tau_mapping_set((TauGroup_t)(key), tau_mapped);                             \
               Tau_lite_start_timer(tau_mapped, 0);)                                           \
        statement;                                                                             \
        TAU_DO(Tau_lite_stop_timer(tau_mapped);)                                               \
    }
#define TAU_MAPPING_REGISTER(name, key) \
    TAU_DO(Tau_mapping_set((TauGroup_t)(key), TAU_FIND(name, "", key, #key));)
#define TAU_MAPPING_CREATE(name, type, key, groups, thread) \
    TAU_DO(Tau_mapping_set((TauGroup_t)(key),               \
                           TAU_FIND(name, type, Tau_get_profile_group(groups), groups));)
#define TAU_MAPPING_CREATE1(name, type, key, group, groups, thread) \
    TAU_DO(Tau_mapping_set((TauGroup_t)(key), TAU_FIND(name, type, group, groups));)
#define TAU_MAPPING_TIMER_CREATE(timer, name, type, group, groups) \
    TAU_DO(timer = TAU_FIND(name, type, group, groups);)
#define TAU_MAPPING_OBJECT(timer) TAU_DO(void *timer;)
#define TAU_MAPPING_LINK(timer, key) TAU_DO(timer = Tau_mapping_get((TauGroup_t)(key));)
#define TAU_MAPPING_PROFILE(timer) TAU_DO_IN_CXX(TauScope timer##tau_scope(timer);)
#define TAU_MAPPING_PROFILE_TIMER(timer, linked, thread) TAU_DO(void *timer = linked;)
#define TAU_MAPPING_PROFILE_START(timer, thread) TAU_DO(Tau_lite_start_timer(timer, 0);)
#define TAU_MAPPING_PROFILE_STOP(thread) TAU_DO(Tau_stop_current_timer();)
#define TAU_MAPPING_PROFILE_STOP_TIMER(timer, thread) TAU_DO(Tau_lite_stop_timer(timer);)

/* Groups */
#define TAU_GET_PROFILE_GROUP(name) TAU_VALUE(Tau_get_profile_group(name), TAU_DISABLE)
#define TAU_ENABLE_GROUP(group) TAU_DO(Tau_enable_group(group);)
#define TAU_DISABLE_GROUP(group) TAU_DO(Tau_disable_group(group);)
#define TAU_ENABLE_GROUP_NAME(name) TAU_DO(Tau_enable_group_name(name))
#define TAU_DISABLE_GROUP_NAME(name) TAU_DO(Tau_disable_group_name(name))
#define TAU_ENABLE_ALL_GROUPS() TAU_DO(Tau_enable_all_groups())
#define TAU_DISABLE_ALL_GROUPS() TAU_DO(Tau_disable_all_groups())
#define TAU_ENABLE_INSTRUMENTATION() TAU_DO(Tau_enable_instrumentation();)
#define TAU_DISABLE_INSTRUMENTATION() TAU_DO(Tau_disable_instrumentation();)

/* User events. Disabling a statistic only saves TAU time, so here all are kept */
#define TAU_REGISTER_EVENT(event, name) TAU_DO(TAU_DECLARE_EVENT(event, name))
#define TAU_REGISTER_CONTEXT_EVENT(event, name) TAU_DO(TAU_DECLARE_EVENT(event, name))
#define TAU_EVENT(event, value) TAU_DO(Tau_userevent(event, value);)
#define TAU_CONTEXT_EVENT(event, value) TAU_DO(Tau_context_userevent(event, value);)
#define TAU_TRIGGER_EVENT(name, value) TAU_DO(Tau_trigger_userevent(name, value))
#define TAU_TRIGGER_CONTEXT_EVENT(name, value) TAU_DO(Tau_trigger_context_event(name, value))
#define TAU_EVENT_SET_NAME(event, name) TAU_DO(Tau_set_event_name(event, TAU_TEXT(name));)
#define TAU_ENABLE_CONTEXT_EVENT(event) TAU_DO(Tau_enable_context_event(event);)
#define TAU_DISABLE_CONTEXT_EVENT(event) TAU_DO(Tau_disable_context_event(event);)
#define TAU_TRACE_SENDMSG(tag, destination, bytes) \
    TAU_DO(Tau_trace_sendmsg(tag, destination, bytes);)
#define TAU_TRACE_RECVMSG(tag, source, bytes) TAU_DO(Tau_trace_recvmsg(tag, source, bytes);)
#define TAU_EVENT_DISABLE_MIN(event)
#define TAU_EVENT_DISABLE_MAX(event)
#define TAU_EVENT_DISABLE_MEAN(event)
#define TAU_EVENT_DISABLE_STDDEV(event)

/* Memory, load and power */
#define TAU_TRACK_MEMORY() TAU_DO(Tau_track_memory())
#define TAU_TRACK_MEMORY_HERE() TAU_DO(Tau_track_memory_here())
#define TAU_ENABLE_TRACKING_MEMORY() TAU_DO(Tau_enable_tracking_memory())
#define TAU_DISABLE_TRACKING_MEMORY() TAU_DO(Tau_disable_tracking_memory())
#define TAU_TRACK_MEMORY_FOOTPRINT() TAU_DO(Tau_track_memory_rss_and_hwm())
#define TAU_TRACK_MEMORY_FOOTPRINT_HERE() TAU_DO(Tau_track_memory_rss_and_hwm_here())
#define TAU_TRACK_MEMORY_HEADROOM() TAU_DO(Tau_track_memory_headroom())
#define TAU_TRACK_MEMORY_HEADROOM_HERE() TAU_DO(Tau_track_memory_headroom_here())
#define TAU_ENABLE_TRACKING_MEMORY_HEADROOM() TAU_DO(Tau_enable_tracking_memory_headroom())
#define TAU_DISABLE_TRACKING_MEMORY_HEADROOM() TAU_DO(Tau_disable_tracking_memory_headroom())
#define TAU_TRACK_LOAD() TAU_DO(Tau_track_load())
#define TAU_TRACK_LOAD_HERE() TAU_DO(Tau_track_load_here())
#define TAU_ENABLE_TRACKING_LOAD() TAU_DO(Tau_enable_tracking_load())
#define TAU_DISABLE_TRACKING_LOAD() TAU_DO(Tau_disable_tracking_load())
#define TAU_TRACK_POWER() TAU_DO(Tau_track_power())
#define TAU_TRACK_POWER_HERE() TAU_DO(Tau_track_power_here())
#define TAU_ENABLE_TRACKING_POWER() TAU_DO(Tau_enable_tracking_power())
#define TAU_DISABLE_TRACKING_POWER() TAU_DO(Tau_disable_tracking_power())
#define TAU_SET_INTERRUPT_INTERVAL(seconds) TAU_DO(Tau_set_interrupt_interval(seconds))

/* Metadata */
#define TAU_METADATA(key, value) TAU_DO(Tau_metadata(key, value);)
#define TAU_CONTEXT_METADATA(key, value) TAU_DO(Tau_context_metadata(key, value);)
#define TAU_PHASE_METADATA(key, value) TAU_DO(Tau_phase_metadata(key, value);)
#define TAU_METADATA_ITERATION(key, iteration, value) \
    TAU_DO(Tau_iteration_metadata(key, iteration, value);)
#define TAU_METADATA_NEW(name, type, text, number) \
    TAU_DO(Tau_metadata_value_t *name = Tau_metadata_new(TAU_METADATA_TYPE_##type, text, number);)
#define TAU_METADATA_STRING(name, text) TAU_METADATA_NEW(name, STRING, text, 0)
#define TAU_METADATA_INTEGER(name, number) TAU_METADATA_NEW(name, INTEGER, 0, number)
#define TAU_METADATA_DOUBLE(name, number) TAU_METADATA_NEW(name, DOUBLE, 0, number)
#define TAU_METADATA_TRUE(name) TAU_METADATA_NEW(name, TRUE, 0, 0)
#define TAU_METADATA_FALSE(name) TAU_METADATA_NEW(name, FALSE, 0, 0)
#define TAU_METADATA_NULL(name) TAU_METADATA_NEW(name, NULL, 0, 0)
#define TAU_METADATA_ARRAY(name, length) TAU_METADATA_NEW(name, ARRAY, 0, length)
#define TAU_METADATA_OBJECT(name, key, value) \
    TAU_METADATA_NEW(name, OBJECT, 0, 0) TAU_METADATA_OBJECT_PUT(name, key, value)
#define TAU_METADATA_OBJECT_PUT(object, key, value) \
    TAU_DO(Tau_metadata_object_put(object, key, value);)
#define TAU_METADATA_ARRAY_PUT(array, index, value) \
    TAU_DO(Tau_metadata_array_put(array, index, value);)
#define TAU_STRUCTURED_METADATA(key, value) TAU_DO(Tau_metadata_structure(key, value);)

/* Queries */
#define TAU_PROFILER_GET_CALLS(timer, calls) TAU_DO(Tau_get_calls(timer, calls, 0))
#define TAU_PROFILER_GET_CHILD_CALLS(timer, calls) TAU_DO(Tau_get_child_calls(timer, calls, 0);)
#define TAU_PROFILER_GET_INCLUSIVE_VALUES(timer, values) \
    TAU_DO(Tau_get_inclusive_values(timer, (double *)values, 0);)
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES(timer, values) \
    TAU_DO(Tau_get_exclusive_values(timer, (double *)values, 0);)
#define TAU_PROFILER_GET_COUNTER_INFO(names, count) \
    TAU_DO(Tau_get_counter_info((const char ***)names, count);)
#define TAU_GET_COUNTER_NAMES(names, count) TAU_DO(Tau_get_counter_info(&names, &count);)
#define TAU_GET_FUNC_NAMES(names, count) TAU_DO(Tau_the_function_list(&names, &count);)
#define TAU_GET_FUNC_VALS(names, count, exclusive, inclusive, calls, subroutines, counters,    \
                          counter_count)                                                       \
    TAU_DO(Tau_get_function_values(names, count, &exclusive, &inclusive, &calls, &subroutines, \
                                   &counters, &counter_count);)
#define TAU_GET_EVENT_NAMES(names, count) TAU_DO(Tau_get_event_names(&names, &count);)
#define TAU_GET_EVENT_VALS(names, count, samples, most, least, mean, squares) \
    TAU_DO(Tau_get_event_vals(names, count, &samples, &most, &least, &mean, &squares);)
#define TAU_QUERY_DECLARE_EVENT(running) TAU_DO(void *running;)
#define TAU_QUERY_GET_CURRENT_EVENT(running) TAU_DO(running = Tau_query_current_event();)
#define TAU_QUERY_GET_PARENT_EVENT(running) TAU_DO(running = Tau_query_parent_event(running);)
#define TAU_QUERY_GET_EVENT_NAME(running, name) TAU_DO(name = Tau_query_event_name(running);)
#define TAU_REPORT_STATISTICS() TAU_DO(Tau_report_statistics();)
#define TAU_REPORT_THREAD_STATISTICS() TAU_DO(Tau_report_statistics();)

/* Tasks, whose timers count for the thread that runs them */
#define TAU_CREATE_TASK(task) TAU_DO(task = Tau_create_task())
#define TAU_START_TASK(name, task) TAU_DO(Tau_start(name))
#define TAU_STOP_TASK(name, task) TAU_DO(Tau_stop(name))
#define TAU_PROFILER_START_TASK(timer, task) TAU_DO(Tau_start_timer(timer, 0, task);)
#define TAU_PROFILER_STOP_TASK(timer, task) TAU_DO(Tau_stop_timer(timer, task);)
#define TAU_PROFILER_GET_CALLS_TASK(timer, calls, task) TAU_DO(Tau_get_calls(timer, calls, task))
#define TAU_PROFILER_GET_CHILD_CALLS_TASK(timer, calls, task) \
    TAU_DO(Tau_get_child_calls(timer, calls, task))
#define TAU_PROFILER_GET_INCLUSIVE_VALUES_TASK(timer, values, task) \
    TAU_DO(Tau_get_inclusive_values(timer, (double *)values, task))
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES_TASK(timer, values, task) \
    TAU_DO(Tau_get_exclusive_values(timer, (double *)values, task))
#define TAU_PROFILER_GET_COUNTER_INFO_TASK(names, count, task) \
    TAU_DO(Tau_get_counter_info((const char ***)names, count);)
#define TAU_PROFILER_SET_CALLS_TASK(timer, figure, task) \
    TAU_DO(Tau_ignore("TAU_PROFILER_SET_CALLS_TASK"))
#define TAU_PROFILER_SET_CHILD_CALLS_TASK(timer, figure, task) \
    TAU_DO(Tau_ignore("TAU_PROFILER_SET_CHILD_CALLS_TASK"))
#define TAU_PROFILER_SET_INCLUSIVE_VALUES_TASK(timer, figure, task) \
    TAU_DO(Tau_ignore("TAU_PROFILER_SET_INCLUSIVE_VALUES_TASK"))
#define TAU_PROFILER_SET_EXCLUSIVE_VALUES_TASK(timer, figure, task) \
    TAU_DO(Tau_ignore("TAU_PROFILER_SET_EXCLUSIVE_VALUES_TASK"))

/* Triggers, which only a plug-in could receive */
#define TAU_CREATE_TRIGGER(name) ((size_t)0)
#define TAU_TRIGGER(trigger, data) TAU_DO(Tau_ignore("TAU_TRIGGER");)

/* The process and its files */
#define TAU_PROFILE_INIT(count, words) TAU_DO(Tau_init(count, words);)
#define TAU_INIT(count, words) TAU_DO(Tau_init_ref(count, words);)
#define TAU_PROFILE_SET_NODE(node) TAU_DO(Tau_set_node(node);)
#define TAU_PROFILE_SET_CONTEXT(context) TAU_DO(Tau_set_context(context);)
#define TAU_PROFILE_SET_THREAD(thread) TAU_DO(Tau_set_thread(thread);)
#define TAU_PROFILE_GET_NODE() TAU_VALUE(Tau_get_node(), -1)
#define TAU_PROFILE_GET_CONTEXT() TAU_VALUE(Tau_get_context(), -1)
#define TAU_PROFILE_GET_THREAD() TAU_VALUE(Tau_get_thread(), -1)
#define TAU_REGISTER_THREAD() TAU_DO(Tau_register_thread();)
#define TAU_REGISTER_FORK(node, data) TAU_DO(Tau_register_fork(node, data);)
#define TAU_DB_DUMP() TAU_DO(Tau_dump();)
#define TAU_DB_DUMP_PREFIX(prefix) TAU_DO(Tau_dump_prefix(prefix);)
#define TAU_DB_DUMP_PREFIX_TASK(prefix, task) TAU_DO(Tau_dump_prefix(prefix);)
#define TAU_DB_DUMP_INCR() TAU_DO(Tau_dump_incr();)
#define TAU_DUMP_FUNC_NAMES() TAU_DO(Tau_dump_function_names();)
#define TAU_DUMP_FUNC_VALS(names, count) TAU_DO(Tau_dump_prefix("sel_dump");)
#define TAU_DUMP_FUNC_VALS_INCR(names, count) TAU_DO(Tau_dump_dated("sel_dump");)
#define TAU_PROFILE_SNAPSHOT(name) TAU_DO(Tau_profile_snapshot(name);)
#define TAU_PROFILE_SNAPSHOT_1L(name, number) TAU_DO(Tau_profile_snapshot_1l(name, number);)
#define TAU_DB_PURGE() TAU_DO(Tau_purge();)
#define TAU_PROFILE_EXIT(message) TAU_DO(Tau_exit(message);)
#define TAU_PROFILE_STMT(statement) TAU_DO(statement;)

#endif
