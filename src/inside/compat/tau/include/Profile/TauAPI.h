/* The functions behind the macros of TAU.h, served by eaves. Each is for the calling thread,
 * whatever thread or task it is given. They are safe from any thread, but not from a signal
 * handler. Text is copied. Handles and the names that are returned last for ever. */
#ifndef TAU_API_H
#define TAU_API_H

#include <stddef.h>

#define TAU_MAX_COUNTERS 25
#define TAU_MAX_THREADS 512 /* for a program's own arrays; eaves has no such limit */

typedef unsigned long TauGroup_t;

#define TAU_DEFAULT 0xffffffffUL
#define TAU_USER 0x80000000UL
#define TAU_USER1 0x40000000UL
#define TAU_USER2 0x20000000UL
#define TAU_USER3 0x10000000UL
#define TAU_USER4 0x08000000UL
#define TAU_MESSAGE 0x1UL
#define TAU_VIZ 0x4UL
#define TAU_IO 0x10UL
#define TAU_FIELD 0x20UL
#define TAU_SPARSE 0x80UL
#define TAU_UTILITY 0x200UL
#define TAU_PARTICLE 0x800UL
#define TAU_COMMUNICATION 0x4000UL
#define TAU_FFT 0x100000UL
#define TAU_DISABLE 0UL

enum TauFork_t { TAU_EXCLUDE_PARENT_DATA, TAU_INCLUDE_PARENT_DATA };

typedef enum {
    TAU_METADATA_TYPE_STRING,
    TAU_METADATA_TYPE_INTEGER,
    TAU_METADATA_TYPE_DOUBLE,
    TAU_METADATA_TYPE_OBJECT,
    TAU_METADATA_TYPE_ARRAY,
    TAU_METADATA_TYPE_TRUE,
    TAU_METADATA_TYPE_FALSE,
    TAU_METADATA_TYPE_NULL
} Tau_metadata_type_t;
typedef struct tau_metadata_value Tau_metadata_value_t;

#ifdef __cplusplus
extern "C" {
#endif

/* Timers and phases by name. */
void Tau_start(const char *name);
void Tau_stop(const char *name);
void Tau_static_phase_start(const char *name);
void Tau_static_phase_stop(const char *name);
void Tau_dynamic_start(const char *name, int is_phase);
void Tau_dynamic_stop(const char *name, int is_phase);
void Tau_stop_current_timer(void);
void Tau_profile_param1l(long value, const char *name);

/* By handle. A phase is a timer whose `groups` end in "|TAU_PHASE". */
void *Tau_get_function_info(const char *name, const char *type, TauGroup_t group,
                            const char *groups);
void Tau_profile_c_timer(void **timer, const char *name, const char *type, TauGroup_t group,
                         const char *groups);
void *Tau_numbered_timer(const char *name, const char *gap, int *passes, const char *type,
                         TauGroup_t group, const char *groups);
void Tau_lite_start_timer(void *timer, int is_phase);
void Tau_lite_stop_timer(void *timer);
void Tau_start_timer(void *timer, int is_phase, int thread);
void Tau_stop_timer(void *timer, int thread);
void Tau_profile_set_name(void *timer, const char *name);
void Tau_profile_set_type(void *timer, const char *type);
void Tau_profile_set_group(void *timer, TauGroup_t group);
void Tau_profile_set_group_name(void *timer, const char *groups);
const char *Tau_profile_get_name(void *timer);
const char *Tau_profile_get_type(void *timer);
TauGroup_t Tau_profile_get_group(void *timer);
const char *Tau_profile_get_group_name(void *timer);

/* A key is any number, such as an object's address. One that was never set gives null. */
void Tau_mapping_set(TauGroup_t key, void *timer);
void *Tau_mapping_get(TauGroup_t key);

/* For all threads. A timer starts if any of its groups is enabled. */
TauGroup_t Tau_get_profile_group(const char *name);
void Tau_enable_group(TauGroup_t group);
void Tau_disable_group(TauGroup_t group);
TauGroup_t Tau_enable_group_name(const char *name);
TauGroup_t Tau_disable_group_name(const char *name);
TauGroup_t Tau_enable_all_groups(void);
TauGroup_t Tau_disable_all_groups(void);
void Tau_enable_instrumentation(void);
void Tau_disable_instrumentation(void);

/* User events. */
void *Tau_get_userevent(const char *name);
void Tau_userevent(void *event, double value);
void Tau_get_context_userevent(void **event, const char *name);
void Tau_context_userevent(void *event, double value);
void Tau_trigger_userevent(const char *name, double value);
void Tau_trigger_context_event(const char *name, double value);
void Tau_set_event_name(void *event, const char *name);
void Tau_enable_context_event(void *event);
void Tau_disable_context_event(void *event);
void Tau_trace_sendmsg(int tag, int destination, int bytes);
void Tau_trace_recvmsg(int tag, int source, int bytes);

/* User events that eaves reads: here, or at each interval. */
#define TAU_DECLARE_TRACKING(what)         \
    void Tau_track_##what(void);           \
    void Tau_track_##what##_here(void);    \
    void Tau_enable_tracking_##what(void); \
    void Tau_disable_tracking_##what(void);
TAU_DECLARE_TRACKING(memory)
TAU_DECLARE_TRACKING(memory_rss_and_hwm)
TAU_DECLARE_TRACKING(memory_headroom)
TAU_DECLARE_TRACKING(load)
TAU_DECLARE_TRACKING(power)
void Tau_set_interrupt_interval(int seconds);

/* Metadata. A structured value becomes JSON; its parts are borrowed until then. */
void Tau_metadata(const char *key, const char *value);
void Tau_context_metadata(const char *key, const char *value);
void Tau_phase_metadata(const char *key, const char *value);
void Tau_iteration_metadata(const char *key, int iteration, const char *value);
Tau_metadata_value_t *Tau_metadata_new(Tau_metadata_type_t type, const char *text, double number);
void Tau_metadata_object_put(Tau_metadata_value_t *object, const char *key,
                             Tau_metadata_value_t *value);
void Tau_metadata_array_put(Tau_metadata_value_t *array, int index, Tau_metadata_value_t *value);
void Tau_metadata_structure(const char *key, const Tau_metadata_value_t *value);

/* Queries. The caller may free the arrays. The first counter is the time, in microseconds. */
void Tau_get_counter_info(const char ***names, int *count);
void Tau_get_calls(void *timer, long *calls, int thread);
void Tau_get_child_calls(void *timer, long *calls, int thread);
void Tau_get_inclusive_values(void *timer, double *values, int thread);
void Tau_get_exclusive_values(void *timer, double *values, int thread);
void Tau_the_function_list(const char ***names, int *count);
void Tau_get_function_values(const char **names, int count, double ***exclusive,
                             double ***inclusive, int **calls, int **subroutines,
                             const char ***counters, int *counter_count);
void Tau_get_event_names(const char ***names, int *count);
void Tau_get_event_vals(const char **names, int count, int **samples, double **most, double **least,
                        double **mean, double **squares);
void *Tau_query_current_event(void);
void *Tau_query_parent_event(void *running);
const char *Tau_query_event_name(void *running);
void Tau_report_statistics(void);
void Tau_dump_function_names(void);

/* The process and its files. */
void Tau_init(int count, char **words);
void Tau_init_ref(int *count, char ***words);
void Tau_set_node(int node);
void Tau_set_context(int context);
void Tau_set_thread(int thread);
int Tau_get_node(void);
int Tau_get_context(void);
int Tau_get_thread(void);
int Tau_create_task(void);
void Tau_register_thread(void);
void Tau_register_fork(int node, enum TauFork_t data);
int Tau_dump(void);
int Tau_dump_prefix(const char *prefix);
int Tau_dump_incr(void);
int Tau_dump_dated(const char *prefix);
void Tau_profile_snapshot(const char *name);
void Tau_profile_snapshot_1l(const char *name, int number);
void Tau_purge(void);
void Tau_exit(const char *message);

/* Says once, on stderr, that eaves ignores a macro or a variable. */
void Tau_ignore(const char *name);

#ifdef __cplusplus
}
#endif

#endif
