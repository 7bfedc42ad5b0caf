/* ITT's tasks, frames, pauses and resumptions. Each module that uses ITT has its own copy of the
 * hook, with a list of functions for a collector to fill. */
#include <pthread.h>

#include "base/hash.h"
#include "segment/gpu_variables.h"
#include "sources/annotations/probe/answers.h"
#include "sources/annotations/probe/keys.h"
#include "sources/annotations/probe/ranges.h"

#define LAST_BUILD_WITH_OTHER_LAYOUT 20101001

/* What follows a name is the collector's to use. */
struct label {
    const char *text;
    void *wide_text;
    int unused;
    struct eaves_region *region;
    void *next;
};

struct domain {
    int is_enabled;
    struct label label;
};
_Static_assert(sizeof(struct domain) <= KEYED_SIZE, "domains are keyed values");

struct id {
    uint64_t words[3];
};

struct hook {
    unsigned char magic[8];
    unsigned long major, minor, build;
    long states[3];
    pthread_mutex_t mutex;
    void *library, *error_handler, *paths;
    const struct hook_function {
        const char *name;
        void **slot, *starter, *without_collector;
        int groups;
    } * functions;
};

/* These runtimes would do more work, to describe their own insides. */
const char *itt_answer_collector(const struct library *library)
{
    static const char *const signs[] = {"__kmpc_fork_call", "TBB_runtime_interface_version",
                                        "scalable_malloc"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (object_definition(&library->object, signs[i], NULL))
            return NULL;
    return annotations_are_wanted() ? RUNTIME_SONAME : NULL;
}

/* The hook makes the labels that are asked for before it has found us. */
static ALWAYS_INLINE struct eaves_region *region_of(struct label *label)
{
    struct eaves_region *region = label ? LOAD(label->region) : NULL;
    if (UNLIKELY(!region && label))
        STORE(label->region, region = range_region(label->text));
    return region;
}

/* The hook and we may each have made a domain of one name. */
static ALWAYS_INLINE word space_of(struct domain *domain)
{
    struct eaves_region *region = region_of(&domain->label);
    return region ? (word)region : (word)domain;
}

/* One name always gives the same one. */
static struct domain *create_domain(const char *name)
{
    static struct domain nameless = {true, {.text = ""}};
    struct eaves_region *region = range_region(name);
    regions_lock();
    struct domain *domain = region ? key_add((word)&nameless, (word)region) : NULL;
    if (domain && !domain->label.text)
        *domain = (struct domain){true, {.text = region->name, .region = region}};
    regions_unlock();
    return domain ? domain : &nameless;
}

static struct label *create_label(const char *name)
{
    return &create_domain(name)->label;
}

static void begin_task(struct domain *domain, struct id id, struct id parent, struct label *label)
{
    (void)id, (void)parent;
    range_push(space_of(domain), region_of(label));
}

static void begin_nameless_task(struct domain *domain)
{
    range_push(space_of(domain), NULL);
}

static void end_task(struct domain *domain)
{
    range_pop(space_of(domain));
}

static uint64_t key_of(const struct id *id)
{
    return id ? hash_bytes(0, id, sizeof *id) : 0;
}

static void begin_overlapped_task(struct domain *domain, struct id id, struct id parent,
                                  struct label *label)
{
    (void)parent;
    range_start_keyed(space_of(domain), key_of(&id), region_of(label));
}

static void end_overlapped_task(struct domain *domain, struct id id)
{
    range_stop_keyed(space_of(domain), key_of(&id));
}

/* A frame may have the id of a task, so frames have a space of their own. */
static void begin_frame(struct domain *domain, const struct id *id)
{
    range_start_keyed(space_of(domain) + 1, key_of(id), region_of(&domain->label));
}

static void end_frame(struct domain *domain, const struct id *id)
{
    range_stop_keyed(space_of(domain) + 1, key_of(id));
}

/* eaves measures on, so that the two can be told apart afterwards. */
static void change_phase(const char *name)
{
    static struct eaves_region *phase;
    static uint32_t life;
    struct eaves_region *next = range_region(name);
    regions_lock();
    if (next != phase || life != process.life) {
        range_stop(phase);
        if (next && range_start(next))
            next->record->may_stay_open = true;
        phase = next;
        life = process.life;
    }
    regions_unlock();
}

static void pause_collection(void)
{
    change_phase("ITT paused");
}

static void resume_collection(void)
{
    change_phase("ITT resumed");
}

static const struct {
    const char *name;
    void *function;
} callbacks[] = {
    {"__itt_domain_create", create_domain},
    {"__itt_string_handle_create", create_label},
    {"__itt_task_begin", begin_task},
    {"__itt_task_begin_fn", begin_nameless_task},
    {"__itt_task_end", end_task},
    {"__itt_task_begin_overlapped", begin_overlapped_task},
    {"__itt_task_end_overlapped", end_overlapped_task},
    {"__itt_frame_begin_v3", begin_frame},
    {"__itt_frame_end_v3", end_frame},
    {"__itt_pause", pause_collection},
    {"__itt_detach", pause_collection},
    {"__itt_resume", resume_collection},
};

EXPORT void __itt_api_init(const struct hook *hook) // NOLINT(bugprone-reserved-identifier)
{
    if (hook->build <= LAST_BUILD_WITH_OTHER_LAYOUT)
        return;
    for (const struct hook_function *each = hook->functions; each->name; each++) {
        void *function = each->without_collector;
        for (size_t i = 0; i < LENGTH(callbacks); i++)
            if (!strcmp(each->name, callbacks[i].name))
                function = callbacks[i].function;
        *each->slot = function;
    }
}
