/* Kokkos's kernels, regions, sections and deep copies. */
#include <stdlib.h>

#include "segment/gpu_variables.h"
#include "sources/annotations/probe/answers.h"
#include "sources/annotations/probe/keys.h"
#include "sources/annotations/probe/ranges.h"

#define HAS_TOOL_SYMBOL "_ZN6Kokkos5Tools20profileLibraryLoadedEv"
#define LINKED_TOOLS_SYMBOL "_ZN11KokkosTools13get_event_setEPKcS1_"

/* Kokkos has room for one tool, and a library that it loads replaces callbacks that were set. */
static bool has_other_tool(const struct library *library)
{
    bool (*has_tool)(void) = object_definition(&library->object, HAS_TOOL_SYMBOL, NULL);
    return getenv("KOKKOS_PROFILE_LIBRARY") || command_line_has("-kokkos-tools-") ||
           (has_tool && has_tool()) || symbol_in(RTLD_DEFAULT, LINKED_TOOLS_SYMBOL);
}

const char *kokkos_answer_tools(const struct library *library)
{
    bool loads_tools = library_has_text(library, "Unable to load KokkosP library");
    if (!loads_tools || !annotations_are_wanted() || has_other_tool(library))
        return NULL;
    /* That came in 3.4, with the option. */
    bool can_omit_fences = library_has_text(library, "KOKKOS_TOOLS_LIBS") ||
                           library_has_text(library, "--kokkos-tools-help");
    if (can_omit_fences && !library_has_text(library, "KokkosP: Library Loaded"))
        return RUNTIME_SONAME;
    process_count_loss(LOSS_KOKKOS_DISTURBED);
    return NULL;
}

/* From 3.7, Kokkos has the new variable and warns of the old one. */
const char *kokkos_answer_old_tool(const struct library *library)
{
    return library_has_text(library, "KOKKOS_TOOLS_LIBS") ? NULL : kokkos_answer_tools(library);
}

/* Its first member says whether to fence around each callback. */
EXPORT void kokkosp_request_tool_settings(uint32_t count, bool *settings)
{
    (void)count;
    *settings = false;
}

/* Kokkos 3 asks at each kernel whether it has a tool, by comparing callbacks. This is the first. */
EXPORT void kokkosp_init_library(void)
{
}

/* The kernels inside a copy are Kokkos's own. */
static THREAD_LOCAL unsigned open_copies;

static void begin_kernel(const char *label, uint32_t device, struct eaves_region **id)
{
    (void)device;
    *id = open_copies ? NULL : range_enter(range_region(label));
    if (*id && UNLIKELY(!(*id)->record->may_name_type)) {
        regions_lock();
        (*id)->record->may_name_type = true;
        regions_unlock();
    }
}

static void end_kernel(struct eaves_region *id)
{
    range_leave(id);
}

#define KERNEL(pattern)                                     \
    EXPORT __typeof__(begin_kernel) kokkosp_begin_##pattern \
        __attribute__((alias("begin_kernel")));             \
    EXPORT __typeof__(end_kernel) kokkosp_end_##pattern __attribute__((alias("end_kernel")));

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)

EXPORT void kokkosp_push_profile_region(const char *label)
{
    range_push(SPACE_KOKKOS, range_region(label));
}

EXPORT void kokkosp_pop_profile_region(void)
{
    range_pop(SPACE_KOKKOS);
}

struct memory_space {
    char name[64];
};

EXPORT void kokkosp_begin_deep_copy(struct memory_space to_space, const char *to_label,
                                    const void *to, struct memory_space from_space,
                                    const char *from_label)
{
    (void)to;
    open_copies++;
    range_push(SPACE_KOKKOS,
               range_region_formatted("deep_copy(%s, %s)", *to_label ? to_label : to_space.name,
                                      *from_label ? from_label : from_space.name));
}

EXPORT void kokkosp_end_deep_copy(void)
{
    open_copies -= open_copies > 0;
    range_pop(SPACE_KOKKOS);
}

/* Sections */

struct section {
    struct eaves_region *region;
    bool is_running;
};

EXPORT void kokkosp_create_profile_section(const char *label, uint32_t *id)
{
    static uint32_t latest;
    regions_lock();
    *id = ++latest;
    struct section *section = key_add(SPACE_KOKKOS, *id);
    if (section)
        section->region = range_region(label);
    regions_unlock();
}

static void run_section(uint32_t id, bool runs)
{
    regions_lock();
    struct section *section = key_find(SPACE_KOKKOS, id);
    if (section && runs && !section->is_running)
        range_start(section->region);
    if (section && !runs && section->is_running)
        range_stop(section->region);
    if (section)
        section->is_running = runs;
    regions_unlock();
}

EXPORT void kokkosp_start_profile_section(uint32_t id)
{
    run_section(id, true);
}

EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
    run_section(id, false);
}

EXPORT void kokkosp_destroy_profile_section(uint32_t id)
{
    regions_lock();
    run_section(id, false);
    key_remove(SPACE_KOKKOS, id);
    regions_unlock();
}
