/* NVTX's ranges, as regions. This needs neither a GPU nor CUPTI. */
#include <wchar.h>

#include "sources/annotations/probe/ranges.h"

#define CALLBACK_TABLE 1

enum { MODULE_CORE = 1, MODULE_DOMAINS = 5 };
enum { MESSAGE_BYTES = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

struct attributes {
    uint16_t version, size;
    uint32_t unused[7];
    int32_t message_type;
    const void *message;
};

static struct eaves_region *region_of_wide(const wchar_t *name)
{
    return name ? range_region_formatted("%ls", name) : NULL;
}

static struct eaves_region *region_of(const struct attributes *attributes)
{
    int type = attributes && attributes->size >= sizeof *attributes ? attributes->message_type : 0;
    return type == MESSAGE_BYTES        ? range_region(attributes->message)
           : type == MESSAGE_WIDE       ? region_of_wide(attributes->message)
           : type == MESSAGE_REGISTERED ? (struct eaves_region *)attributes->message
                                        : NULL;
}

/* A region is its own id, and its name's handle. */
/* clang-format off */
static void *start_with(const struct attributes *attributes) { return range_start(region_of(attributes)); }
static void *start_bytes(const char *name) { return range_start(range_region(name)); }
static void *start_wide(const wchar_t *name) { return range_start(region_of_wide(name)); }
static int push_with(const struct attributes *attributes) { return range_push(SPACE_NVTX, region_of(attributes)); }
static int push_bytes(const char *name) { return range_push(SPACE_NVTX, range_region(name)); }
static int push_wide(const wchar_t *name) { return range_push(SPACE_NVTX, region_of_wide(name)); }
static int pop_plain(void) { return range_pop(SPACE_NVTX); }
static void *start_in(word domain, const struct attributes *attributes) { return (void)domain, start_with(attributes); }
static void end_in(word domain, struct eaves_region *region) { (void)domain, range_stop(region); }
static int push_in(word domain, const struct attributes *attributes) { return range_push(domain, region_of(attributes)); }
static void *register_bytes(word domain, const char *name) { return (void)domain, range_region(name); }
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
    {MODULE_CORE, 7, range_stop},
    {MODULE_CORE, 8, push_with},
    {MODULE_CORE, 9, push_bytes},
    {MODULE_CORE, 10, push_wide},
    {MODULE_CORE, 11, pop_plain},
    {MODULE_DOMAINS, 2, start_in},
    {MODULE_DOMAINS, 3, end_in},
    {MODULE_DOMAINS, 4, push_in},
    {MODULE_DOMAINS, 5, range_pop},
    {MODULE_DOMAINS, 10, register_bytes},
    {MODULE_DOMAINS, 11, register_wide},
    {MODULE_DOMAINS, 12, range_region},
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
    bool is_wanted = table && annotations_are_wanted();
    for (size_t i = 0; is_wanted && i < LENGTH(callbacks); i++) {
        void ***slots = NULL;
        unsigned count = 0;
        if (table->slots_of(callbacks[i].module, &slots, &count) && callbacks[i].slot <= count &&
            slots[callbacks[i].slot])
            *slots[callbacks[i].slot] = callbacks[i].function;
    }
    return is_wanted;
}
