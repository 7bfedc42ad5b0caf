/* NVTX's ranges, as regions. This needs neither a GPU nor CUPTI. */
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "eaves.h"
#include "runtime/process_life.h"
#include "runtime/regions/visits.h"
#include "runtime/thread_life.h"
#include "sources/gpu/probe/calls.h"

#define DEEPEST_RANGE 64
#define CALLBACK_TABLE 1

enum { MODULE_CORE = 1, MODULE_DOMAINS = 5 };
enum { MESSAGE_BYTES = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

struct attributes {
    uint16_t version, size;
    uint32_t unused[7];
    int32_t message_type;
    const void *message;
};

/* Each domain has a stack of its own, and they lie mixed here. */
struct pushed {
    uint64_t domain;
    struct eaves_region *region; /* or NULL */
};

static struct pushed *stack_of(struct thread *thread)
{
    if (!gpu_of(thread)->ranges)
        gpu_of(thread)->ranges = pages_new(DEEPEST_RANGE * sizeof(struct pushed));
    return gpu_of(thread)->ranges;
}
static THREAD_LOCAL int depth;

static struct eaves_region *region_of_bytes(const char *name)
{
    int ignored;
    return name && *name ? region_named(name, &ignored) : NULL;
}

static struct eaves_region *region_of_wide(const wchar_t *name)
{
    KEEP_ERRNO;
    char bytes[EAVES_MAX_NAME + 2];
    if (name && snprintf(bytes, sizeof bytes, "%ls", name) >= 0)
        return region_of_bytes(bytes);
    process_count_loss(LOSS_REGION_NAME);
    return NULL;
}

static struct eaves_region *region_of(const struct attributes *attributes)
{
    int type = attributes && attributes->size >= sizeof *attributes ? attributes->message_type : 0;
    return type == MESSAGE_BYTES        ? region_of_bytes(attributes->message)
           : type == MESSAGE_WIDE       ? region_of_wide(attributes->message)
           : type == MESSAGE_REGISTERED ? (struct eaves_region *)attributes->message
                                        : NULL;
}

static int push(uint64_t domain, struct eaves_region *region)
{
    struct pushed *stack = thread_current() ? stack_of(this_thread) : NULL;
    if (stack && depth < DEEPEST_RANGE)
        stack[depth] =
            (struct pushed){domain, region && !eaves_region_enter(region) ? region : NULL};
    else if (stack)
        process_count_loss(LOSS_RANGE_DEPTH);
    return depth++;
}

static int pop(uint64_t domain)
{
    struct pushed *stack =
        thread_current() && depth <= DEEPEST_RANGE ? stack_of(this_thread) : NULL;
    int level = depth - 1;
    while (stack && level >= 0 && stack[level].domain != domain)
        level--;
    if (level < 0)
        return -1;
    if (stack && stack[level].region)
        eaves_region_leave(stack[level].region);
    if (stack)
        memmove(stack + level, stack + level + 1, (size_t)(depth - 1 - level) * sizeof *stack);
    return --depth;
}

/* Such a range may end in another thread, so it covers the process. The region is its id. */
static struct eaves_region *start(struct eaves_region *region)
{
    regions_lock();
    bool is_measured = region && region_record(region);
    if (is_measured && region_open(region)) {
        region->open_ranges = 1;
    } else if (is_measured) {
        region->open_ranges++;
        region->record->calls++;
    }
    regions_unlock();
    return is_measured ? region : NULL;
}

static void end(struct eaves_region *region)
{
    regions_lock();
    if (region && region_record(region) && region->open_ranges && !--region->open_ranges &&
        !region->depth)
        region_close(region);
    regions_unlock();
}

/* clang-format off */
static void *start_with(const struct attributes *attributes) { return start(region_of(attributes)); }
static void *start_bytes(const char *name) { return start(region_of_bytes(name)); }
static void *start_wide(const wchar_t *name) { return start(region_of_wide(name)); }
static int push_with(const struct attributes *attributes) { return push(0, region_of(attributes)); }
static int push_bytes(const char *name) { return push(0, region_of_bytes(name)); }
static int push_wide(const wchar_t *name) { return push(0, region_of_wide(name)); }
static int pop_plain(void) { return pop(0); }
static void *start_in(word domain, const struct attributes *attributes) { return (void)domain, start_with(attributes); }
static void end_in(word domain, struct eaves_region *region) { (void)domain, end(region); }
static int push_in(word domain, const struct attributes *attributes) { return push(domain, region_of(attributes)); }
static void *register_bytes(word domain, const char *name) { return (void)domain, region_of_bytes(name); }
static void *register_wide(word domain, const wchar_t *name) { return (void)domain, region_of_wide(name); }
/* clang-format on */

static const struct {
    int module;
    unsigned slot;
    void *function;
} callbacks[] = {
    {MODULE_CORE, 4, start_with},
    {MODULE_CORE, 5, start_bytes},
    {MODULE_CORE, 6, start_wide},
    {MODULE_CORE, 7, end},
    {MODULE_CORE, 8, push_with},
    {MODULE_CORE, 9, push_bytes},
    {MODULE_CORE, 10, push_wide},
    {MODULE_CORE, 11, pop_plain},
    {MODULE_DOMAINS, 2, start_in},
    {MODULE_DOMAINS, 3, end_in},
    {MODULE_DOMAINS, 4, push_in},
    {MODULE_DOMAINS, 5, pop},
    {MODULE_DOMAINS, 10, register_bytes},
    {MODULE_DOMAINS, 11, register_wide},
    {MODULE_DOMAINS, 12, region_of_bytes},
    {MODULE_DOMAINS, 13, region_of_wide}, /* a domain's handle */
};

struct export_table {
    size_t size;
    int (*slots_of)(int module, void ****slots, unsigned *count);
};

/* Once for each module that uses NVTX. */
EXPORT int InitializeInjectionNvtx2(const struct export_table *(*table_of)(uint32_t id))
{
    visits_share();
    const struct export_table *table = table_of(CALLBACK_TABLE);
    process_start();
    for (size_t i = 0; process.active && table && i < LENGTH(callbacks); i++) {
        void ***slots = NULL;
        unsigned count = 0;
        if (table->slots_of(callbacks[i].module, &slots, &count) && callbacks[i].slot <= count &&
            slots[callbacks[i].slot])
            *slots[callbacks[i].slot] = callbacks[i].function;
    }
    return process.active && table;
}
