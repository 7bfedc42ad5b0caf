#include "compat/services.h"

#include "base/spawn.h"
#include "runtime/counting.h"
#include "runtime/counting_setup.h"
#include "runtime/objects.h"
#include "runtime/process_life.h"
#include "runtime/regions/visits.h"
#include "runtime/thread_life.h"
#include "segment/gpu_variables.h"
#include "sources/counters/probe/events.h"
#include "sources/counters/probe/requests.h"
#include "sources/gpu/probe/core.h"
#include "sources/gpu/probe/polling.h"
#include "sources/timers/probe/reports.h"
#include "sources/timers/probe/timers.h"

static void listen_to_process(client_listener *listener)
{
    for (size_t i = 0; i < LENGTH(process.listeners); i++)
        if (COMPARE_EXCHANGE(process.listeners[i], NULL, listener))
            return;
}

static struct client_notice *notice(void)
{
    static struct client_notice unseen;
    return process.active ? &process.segment.header->notice : &unseen;
}

static void **client_data(struct eaves_region *region)
{
    return &region->client_data;
}

static bool open_if_measured(struct eaves_region *region)
{
    return region_record(region) && region_open(region);
}

static bool close_if_measured(struct eaves_region *region)
{
    if (!region_record(region))
        return false;
    bool was_open = region_close(region);
    region->record->has_stray_end |= !was_open;
    return was_open;
}

static void reset_if_measured(struct eaves_region *region)
{
    if (region_record(region)) {
        region_close(region);
        region_reset(region);
    }
}

static struct region_reading read_if_measured(struct eaves_region *region)
{
    return region_record(region) ? region_read(region) : (struct region_reading){0};
}

static void attach_gpus(void)
{
    Dl_info own;
    if (dladdr((void *)attach_gpus, &own))
        gpu_variables_export(own.dli_fname);
}

static void read_gpus(struct eaves_region *region, struct gpu_uses *uses)
{
    uses->count = uses->interfaces = 0;
    if (!gpu_is_started() || !region_record(region))
        return;
    polling_run();
    gpu_read_uses(segment_offset(&process.segment, region->record), uses);
}

static const char *node_folder(void)
{
    return process.node.path;
}

static bool is_measured(void)
{
    return process.active;
}

static const struct plan *plan(void)
{
    return &event_plan;
}

static const void *next_counted(const void *previous, struct counted_thread *thread)
{
    return process.code_cache ? process.code_cache->next_thread(previous, thread) : NULL;
}

static void begin_timers(void)
{
    if (thread_current())
        timers_begin(this_thread);
}

static void purge_timers(void)
{
    if (thread_current())
        timers_purge(this_thread);
}

static struct eaves_region *timer(const char *name, const char *groups)
{
    int ignored;
    struct eaves_region *region = region_named(name, &ignored);
    if (region && groups && *groups && !region->timer_groups) {
        const struct eaves_region *copy = region_named(groups, &ignored);
        region->timer_groups = copy ? copy->name : NULL;
    }
    return region;
}

static void start_timer(struct eaves_region *region)
{
    if (LIKELY(region && thread_current()))
        timer_start(this_thread, region);
}

static void stop_timer(struct eaves_region *region)
{
    if (LIKELY(region && thread_current()))
        timer_stop(this_thread, region);
}

static void start_parameter(struct eaves_region *name)
{
    if (name && thread_current())
        timer_start_parameter(this_thread, name);
}

static struct eaves_region *recently_named(const char *name)
{
    int ignored;
    return LIKELY(thread_current()) ? region_recently_named(this_thread, name, &ignored) : NULL;
}

static void start_named_timer(const char *name)
{
    start_timer(recently_named(name));
}

static void stop_named_timer(const char *name)
{
    stop_timer(recently_named(name));
}

static void report_own_number(const struct eaves_region *name, double number, bool by_path)
{
    if (name && thread_current())
        report_number(this_thread, name, number, by_path);
}

static void report_own_note(const char *key, const char *value)
{
    if (value && thread_current())
        report_note(this_thread, key, value);
}

static void owe_profile(bool is_owed)
{
    if (process.active)
        process.segment.header->owes_profile = is_owed;
}

static void write_profile(const char *prefix)
{
    KEEP_ERRNO;
    KEEP_COUNTING;
    char nothing[1];
    if (!process_is_measured())
        return;
    events_publish();
    if (this_thread)
        timers_pause(this_thread);
    spawn_and_read(
        (const char *[]){process.eaves_command, TAU_VERB, "--", process.segment_path, prefix, NULL},
        nothing, sizeof nothing);
    if (this_thread)
        timers_resume(this_thread);
}

EXPORT const struct runtime_services *eaves_private_services(void)
{
    process_start();
    static const struct runtime_services services = {
        .listen = listen_to_process,
        .start = process_start_alone,
        .is_measured = is_measured,
        .notice = notice,
        .node_folder = node_folder,
        .lock = regions_lock,
        .unlock = regions_unlock,
        .named = region_named,
        .internal = region_internal,
        .client_data = client_data,
        .open = open_if_measured,
        .close = close_if_measured,
        .reset = reset_if_measured,
        .read = read_if_measured,
        .attach_gpus = attach_gpus,
        .read_gpus = read_gpus,
        .ask_for_events = events_ask_for,
        .measure_ipc = events_measure_ipc,
        .plan = plan,
        .active_group = events_group,
        .thread_total = events_thread_total,
        .keep_measures = counting_keep_measures,
        .invite = counting_invite,
        .next_counted = next_counted,
        .begin_timers = begin_timers,
        .purge_timers = purge_timers,
        .enable_timers = timers_enable,
        .timer = timer,
        .start_timer = start_timer,
        .stop_timer = stop_timer,
        .start_named_timer = start_named_timer,
        .stop_named_timer = stop_named_timer,
        .report_number = report_own_number,
        .report_note = report_own_note,
        .start_parameter = start_parameter,
        .timer_metrics = timers_metrics,
        .read_timers = timers_read,
        .running_timers = timers_running,
        .owe_profile = owe_profile,
        .write_profile = write_profile,
        .find_symbol = symbol_anywhere,
    };
    return &services;
}
