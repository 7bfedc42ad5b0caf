#include "runtime/services.h"

#include "runtime/objects.h"
#include "runtime/regions/visits.h"

static void listen_to_process(client_listener *listener)
{
    STORE(process.listener, listener);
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

static const char *node_folder(void)
{
    return process.node.path;
}

static bool is_measured(void)
{
    return process.active;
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
        .find_symbol = symbol_anywhere,
    };
    return &services;
}
