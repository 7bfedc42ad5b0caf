/* TAU's manual interface, served by eaves. The macros do nothing unless PROFILING_ON, TRACING_ON or
 * TAU_ENABLED is defined. Each function is for the calling thread, and safe from any but not from a
 * signal handler. Text is copied, and handles last for ever. */
#ifndef TAU_H
#define TAU_H

typedef unsigned long TauGroup_t;

#define TAU_DEFAULT 0xffffffffUL
#define TAU_USER 0x80000000UL
#define TAU_USER1 0x40000000UL
#define TAU_USER2 0x20000000UL
#define TAU_USER3 0x10000000UL
#define TAU_USER4 0x08000000UL
#define TAU_MESSAGE 0x1UL
#define TAU_IO 0x10UL
#define TAU_DISABLE 0UL

#ifdef __cplusplus
extern "C" {
#endif

void Tau_start(const char *name);
void Tau_stop(const char *name);
void Tau_static_phase_start(const char *name);
void Tau_static_phase_stop(const char *name);
void Tau_dynamic_start(const char *name, int is_phase);
void Tau_dynamic_stop(const char *name, int is_phase);

void *Tau_get_function_info(const char *name, const char *type, TauGroup_t group,
                            const char *groups);
void Tau_profile_c_timer(void **timer, const char *name, const char *type, TauGroup_t group,
                         const char *groups);
void Tau_lite_start_timer(void *timer, int is_phase);
void Tau_lite_stop_timer(void *timer);
void Tau_start_timer(void *timer, int is_phase, int thread);
void Tau_stop_timer(void *timer, int thread);
int Tau_get_thread(void);

void *Tau_get_userevent(const char *name);
void Tau_userevent(void *event, double value);
void Tau_get_context_userevent(void **event, const char *name);
void Tau_context_userevent(void *event, double value);
void Tau_trigger_userevent(const char *name, double value);
void Tau_trigger_context_event(const char *name, double value);
void Tau_metadata(const char *key, const char *value);

void Tau_init(int count, char **words);
void Tau_init_ref(int *count, char ***words);
void Tau_set_node(int node);
void Tau_set_context(int context);
void Tau_set_thread(int thread);
void Tau_register_thread(void);
void Tau_enable_instrumentation(void);
void Tau_disable_instrumentation(void);
int Tau_dump(void);
int Tau_dump_prefix(const char *prefix);
void Tau_purge(void);
void Tau_exit(const char *message);

#ifdef __cplusplus
}
#endif

#if defined(PROFILING_ON) || defined(TRACING_ON) || defined(TAU_ENABLED)

#ifdef __cplusplus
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

#define TAU_TEXT(text) tau_text(text)
#define TAU_SCOPE(name, type, group, groups)                                                       \
    static void *tau_timer = Tau_get_function_info(tau_text(name), tau_text(type), group, groups); \
    TauScope tau_scope(tau_timer);
#define TAU_PROFILE(name, type, group) TAU_SCOPE(name, type, group, #group)
#define TAU_PHASE(name, type, group) TAU_SCOPE(name, type, group, #group)
#define TAU_TYPE_STRING(variable, text) static std::string variable(text);
#define TAU_CT(object) std::string(typeid(object).name())
#else
#define TAU_TEXT(text) (text)
#define TAU_PROFILE(name, type, group)
#define TAU_PHASE(name, type, group)
#define TAU_TYPE_STRING(variable, text)
#endif

#define TAU_CREATE_ONCE(timer, name, type, group, groups) \
    Tau_profile_c_timer(&timer, TAU_TEXT(name), TAU_TEXT(type), group, groups);
#define TAU_START(name) Tau_start(name)
#define TAU_STOP(name) Tau_stop(name)
#define TAU_STATIC_TIMER_START(name) Tau_start(name)
#define TAU_STATIC_TIMER_STOP(name) Tau_stop(name)
#define TAU_STATIC_PHASE_START(name) Tau_static_phase_start(name)
#define TAU_STATIC_PHASE_STOP(name) Tau_static_phase_stop(name)
#define TAU_DYNAMIC_TIMER_START(name) Tau_dynamic_start(name, 0);
#define TAU_DYNAMIC_TIMER_STOP(name) Tau_dynamic_stop(name, 0);
#define TAU_DYNAMIC_PHASE_START(name) Tau_dynamic_start(name, 1);
#define TAU_DYNAMIC_PHASE_STOP(name) Tau_dynamic_stop(name, 1);
#define TAU_PROFILE_DECLARE_TIMER(timer) static void *timer;
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group) \
    TAU_CREATE_ONCE(timer, name, type, group, #group)
#define TAU_PROFILE_TIMER(timer, name, type, group) \
    static void *timer;                             \
    TAU_CREATE_ONCE(timer, name, type, group, #group)
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group) \
    void *timer = 0;                                        \
    TAU_CREATE_ONCE(timer, name, type, group, #group)
#define TAU_PROFILE_START(timer) Tau_lite_start_timer(timer, 0);
#define TAU_PROFILE_STOP(timer) Tau_lite_stop_timer(timer);
#define TAU_PROFILER_CREATE(timer, name, type, group) \
    timer = Tau_get_function_info(TAU_TEXT(name), TAU_TEXT(type), group, #group);
#define TAU_PROFILER_START(timer) Tau_start_timer(timer, 0, Tau_get_thread());
#define TAU_PROFILER_STOP(timer) Tau_stop_timer(timer, Tau_get_thread());
#define TAU_PROFILE_INIT(count, words) Tau_init(count, words);
#define TAU_INIT(count, words) Tau_init_ref(count, words);
#define TAU_PROFILE_SET_NODE(node) Tau_set_node(node);
#define TAU_PROFILE_SET_CONTEXT(context) Tau_set_context(context);
#define TAU_PROFILE_SET_THREAD(thread) Tau_set_thread(thread);
#define TAU_REGISTER_THREAD() Tau_register_thread();
#define TAU_REGISTER_EVENT(event, name) \
    static void *event;                 \
    if (!event)                         \
        event = Tau_get_userevent(name);
#define TAU_EVENT(event, value) Tau_userevent(event, value);
#define TAU_REGISTER_CONTEXT_EVENT(event, name) \
    static void *event;                         \
    Tau_get_context_userevent(&event, name);
#define TAU_CONTEXT_EVENT(event, value) Tau_context_userevent(event, value);
#define TAU_TRIGGER_EVENT(name, value) Tau_trigger_userevent(name, value)
#define TAU_TRIGGER_CONTEXT_EVENT(name, value) Tau_trigger_context_event(name, value)
#define TAU_METADATA(key, value) Tau_metadata(key, value);
#define TAU_ENABLE_INSTRUMENTATION() Tau_enable_instrumentation();
#define TAU_DISABLE_INSTRUMENTATION() Tau_disable_instrumentation();
#define TAU_DB_DUMP() Tau_dump();
#define TAU_DB_DUMP_PREFIX(prefix) Tau_dump_prefix(prefix);
#define TAU_DB_PURGE() Tau_purge();
#define TAU_PROFILE_EXIT(message) Tau_exit(message);
#define TAU_PROFILE_STMT(statement) statement;

#else

#define TAU_PROFILE(name, type, group)
#define TAU_PHASE(name, type, group)
#define TAU_TYPE_STRING(variable, text)
#define TAU_CT(object)
#define TAU_START(name)
#define TAU_STOP(name)
#define TAU_STATIC_TIMER_START(name)
#define TAU_STATIC_TIMER_STOP(name)
#define TAU_STATIC_PHASE_START(name)
#define TAU_STATIC_PHASE_STOP(name)
#define TAU_DYNAMIC_TIMER_START(name)
#define TAU_DYNAMIC_TIMER_STOP(name)
#define TAU_DYNAMIC_PHASE_START(name)
#define TAU_DYNAMIC_PHASE_STOP(name)
#define TAU_PROFILE_DECLARE_TIMER(timer)
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group)
#define TAU_PROFILE_TIMER(timer, name, type, group)
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group)
#define TAU_PROFILE_START(timer)
#define TAU_PROFILE_STOP(timer)
#define TAU_PROFILER_CREATE(timer, name, type, group)
#define TAU_PROFILER_START(timer)
#define TAU_PROFILER_STOP(timer)
#define TAU_PROFILE_INIT(count, words)
#define TAU_INIT(count, words)
#define TAU_PROFILE_SET_NODE(node)
#define TAU_PROFILE_SET_CONTEXT(context)
#define TAU_PROFILE_SET_THREAD(thread)
#define TAU_REGISTER_THREAD()
#define TAU_REGISTER_EVENT(event, name)
#define TAU_EVENT(event, value)
#define TAU_REGISTER_CONTEXT_EVENT(event, name)
#define TAU_CONTEXT_EVENT(event, value)
#define TAU_TRIGGER_EVENT(name, value)
#define TAU_TRIGGER_CONTEXT_EVENT(name, value)
#define TAU_METADATA(key, value)
#define TAU_ENABLE_INSTRUMENTATION()
#define TAU_DISABLE_INSTRUMENTATION()
#define TAU_DB_DUMP()
#define TAU_DB_DUMP_PREFIX(prefix)
#define TAU_DB_PURGE()
#define TAU_PROFILE_EXIT(message)
#define TAU_PROFILE_STMT(statement)

#endif
#endif
