#include "perfctr/stand_in_topology.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/likwid_helper.h"
#include "machine/clock_rate.h"
#include "perfctr/cpu_list.h"
#include "planner/family.h"

/* Programs find a CPU in LIKWID's tables by its number, so those of other jobs are there too. */
static bool load_whole(struct topology *topology)
{
    *topology = (struct topology){0};
    if (!hwloc_topology_init(&topology->hwloc) &&
        !hwloc_topology_set_flags(topology->hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) &&
        !hwloc_topology_load(topology->hwloc))
        return true;
    say("hwloc cannot read this machine (%s); check that /sys is mounted", strerror(errno));
    return false;
}

static unsigned number_above(hwloc_topology_t hwloc, hwloc_obj_type_t type, hwloc_obj_t cpu)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(hwloc, type, cpu);
    return above ? above->logical_index : 0;
}

static const char *fact_of(hwloc_topology_t hwloc, const char *name, const char *otherwise)
{
    hwloc_obj_t socket = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, 0);
    const char *fact = socket ? hwloc_obj_get_info_by_name(socket, name) : NULL;
    return fact ? fact : otherwise;
}

/* The kernel's list, between blanks. The caller frees. */
static char *cpu_flags(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char *line = NULL, *flags = NULL;
    size_t size = 0;
    while (file && !flags && getline(&line, &size, file) > 0)
        if (text_starts_with(line, "flags") || text_starts_with(line, "Features"))
            flags = text_format("%.*s ", (int)strcspn(line, "\n"), line);
    if (file)
        fclose(file);
    free(line);
    return flags ? flags : text_copy("");
}

/* Returns their bits. */
static uint64_t print_features(void)
{
    /* In the order of LIKWID's bits, as the kernel names them; then LIKWID's name if it differs. */
    static const char *const features[] = {
        "pni SSE3",      "mmx",         "sse",    "sse2",       "monitor",
        "acpi",          "rdtscp",      "vmx",    "est EIST",   "tm",
        "tm2",           "aes",         "rdrand", "ssse3 SSSE", "sse4_1 SSE4.1",
        "sse4_2 SSE4.2", "sse4a SSE4a", "avx",    "fma",        "avx2",
        "rtm",           "hle",         "ht HTT", "rdseed",     "avx512f AVX512",
        "swp",           "vfp",         "neon",   "edsp",       "vfpv3",
        "vfpv4",         "tls",         "fp",     "asimd",      "asimdrdm",
        "pmull",         "sve"};
    char *flags = cpu_flags();
    uint64_t bits = 0;
    for (size_t bit = 0; bit < LENGTH(features); bit++) {
        const char *other = strchr(features[bit], ' ');
        char *word = text_format(" %.*s ", (int)strcspn(features[bit], " "), features[bit]),
             *capitals = text_in_capitals(features[bit]);
        if (strstr(flags, word)) {
            bits |= UINT64_C(1) << bit;
            printf("%s ", other ? other + 1 : capitals);
        }
        free(word);
        free(capitals);
    }
    free(flags);
    return bits;
}

static void print_model(hwloc_topology_t hwloc)
{
    static const char *const facts[][2] = {{"CPUFamilyNumber", "CPUArchitecture"},
                                           {"CPUModelNumber", "CPUVariant"},
                                           {"CPUStepping", "CPURevision"},
                                           {"CPUImplementer", ""},
                                           {"CPUPart", ""}};
    const struct family *family = family_of_this_cpu();
    printf("%s" LIKWID_SEPARATOR "%s" LIKWID_SEPARATOR "%s" LIKWID_SEPARATOR,
           fact_of(hwloc, "CPUModel", ""), family->title, family->names[0]);
    uint64_t features = print_features();
    fputs(LIKWID_SEPARATOR, stdout);
    for (size_t i = 0; i < LENGTH(facts); i++)
        printf("%lu ",
               strtoul(fact_of(hwloc, facts[i][0], fact_of(hwloc, facts[i][1], "0")), NULL, 0));
    printf("%.0f %d %lu\n", nominal_clock_hz(), text_starts_with(family->title, "Intel"), features);
}

static void print_cpus(const struct topology *topology, hwloc_const_bitmap_t allowed)
{
    hwloc_topology_t hwloc = topology->hwloc;
    printf(
        "%ld %ld %ld %ld\n", topology_count(topology, HWLOC_OBJ_PACKAGE),
        MAX(topology_count(topology, HWLOC_OBJ_DIE), topology_count(topology, HWLOC_OBJ_PACKAGE)),
        topology_count(topology, HWLOC_OBJ_CORE), topology_count(topology, HWLOC_OBJ_PU));
    hwloc_const_bitmap_t all = hwloc_topology_get_topology_cpuset(hwloc);
    for (int number = -1; (number = hwloc_bitmap_next(all, number)) >= 0;) {
        hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(hwloc, (unsigned)number);
        printf("%u %u %u %d %u %d\n", cpu->parent->type == HWLOC_OBJ_CORE ? cpu->sibling_rank : 0,
               number_above(hwloc, HWLOC_OBJ_CORE, cpu),
               number_above(hwloc, HWLOC_OBJ_PACKAGE, cpu), number,
               number_above(hwloc, HWLOC_OBJ_DIE, cpu), hwloc_bitmap_isset(allowed, cpu->os_index));
    }
}

static void print_caches(hwloc_topology_t hwloc)
{
    LIST(hwloc_obj_t) caches = {0};
    for (hwloc_obj_t above = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); above;
         above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type))
            *LIST_ADD(caches) = above;
    printf("%zu\n", caches.count);
    LIST_EACH (each, caches) {
        const struct hwloc_cache_attr_s *cache = &(*each)->attr->cache;
        const char *inclusive = hwloc_obj_get_info_by_name(*each, "Inclusive");
        unsigned ways = (unsigned)MAX(cache->associativity, 0);
        printf("%u %d %u %lu %u %lu %d %s\n", cache->depth,
               cache->type == HWLOC_OBJ_CACHE_DATA ? 1 : 3, ways,
               ways && cache->linesize ? cache->size / ways / cache->linesize : 0, cache->linesize,
               cache->size, hwloc_bitmap_weight((*each)->cpuset), inclusive ? inclusive : "0");
    }
    free(caches.items);
}

/* The number after that word in one of the node's files. */
static unsigned long node_figure(hwloc_obj_t node, const char *name, const char *word,
                                 size_t position)
{
    char text[4096] = "",
         *path = text_format("/sys/devices/system/node/node%u/%s", node->os_index, name);
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fread(text, 1, sizeof text - 1, file);
        fclose(file);
    }
    free(path);
    char *at = strstr(text, word);
    unsigned long figure = 0;
    at = at ? at + strlen(word) : NULL;
    for (size_t i = 0; at && i <= position; i++)
        figure = strtoul(at, &at, 10);
    return figure;
}

/* In the kernel's order, which is that of the distances. hwloc's differs where a socket has two
 * kinds of memory. */
static void print_numa_nodes(const struct topology *topology)
{
    size_t count = (size_t)topology_count(topology, HWLOC_OBJ_NUMANODE);
    printf("%zu\n", count);
    hwloc_const_bitmap_t all = hwloc_topology_get_topology_nodeset(topology->hwloc);
    for (int number = -1; (number = hwloc_bitmap_next(all, number)) >= 0;) {
        hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology->hwloc, (unsigned)number);
        printf("%u %lu %lu %d", node->os_index, node->attr->numanode.local_memory >> 10,
               node_figure(node, "meminfo", "MemFree:", 0), hwloc_bitmap_weight(node->cpuset));
        for (int cpu = -1; (cpu = hwloc_bitmap_next(node->cpuset, cpu)) >= 0;)
            printf(" %d", cpu);
        for (size_t other = 0; other < count; other++)
            printf(" %lu", node_figure(node, "distance", "", other));
        putchar('\n');
    }
}

/* Those of a list of CPUs, with siblings side by side. */
static void print_domains(hwloc_topology_t hwloc)
{
    for (const char *letter = "NSDCM"; *letter; letter++) {
        int depth = cpu_list_depth(hwloc, *letter);
        for (hwloc_obj_t domain = NULL;
             (domain = hwloc_get_next_obj_by_depth(hwloc, depth, domain));) {
            int cpus = hwloc_bitmap_weight(domain->cpuset),
                cores =
                    hwloc_get_nbobjs_inside_cpuset_by_type(hwloc, domain->cpuset, HWLOC_OBJ_CORE);
            printf("%d %u %d %d", *letter, domain->logical_index, cores > 0 ? cores : cpus, cpus);
            for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_inside_cpuset_by_type(
                                              hwloc, domain->cpuset, HWLOC_OBJ_PU, cpu));)
                printf(" %u", cpu->os_index);
            putchar('\n');
        }
    }
}

/* We are bound as the thread that asks is. `eaves perfctr -C` binds that to the first of a list. */
static hwloc_bitmap_t allowed_cpus(hwloc_topology_t hwloc)
{
    hwloc_bitmap_t allowed = memory_check(hwloc_bitmap_alloc());
    id_list pinned = {0};
    if (getenv("LIKWID_IGNORE_CPUSET") || hwloc_get_cpubind(hwloc, allowed, HWLOC_CPUBIND_PROCESS))
        hwloc_bitmap_copy(allowed, hwloc_topology_get_allowed_cpuset(hwloc));
    const char *list = getenv("LIKWID_PIN");
    if (list && text_read_ranges(list, &pinned))
        LIST_EACH (cpu, pinned)
            if (hwloc_get_pu_obj_by_os_index(hwloc, (unsigned)*cpu))
                hwloc_bitmap_set(allowed, (unsigned)*cpu);
    free(pinned.items);
    return allowed;
}

bool stand_in_print_topology(void)
{
    struct topology topology;
    bool is_loaded = load_whole(&topology);
    if (is_loaded) {
        hwloc_bitmap_t allowed = allowed_cpus(topology.hwloc);
        print_model(topology.hwloc);
        print_cpus(&topology, allowed);
        print_caches(topology.hwloc);
        print_numa_nodes(&topology);
        is_loaded = !hwloc_topology_restrict(topology.hwloc, allowed, 0);
        print_domains(topology.hwloc);
        hwloc_bitmap_free(allowed);
    }
    topology_free(&topology);
    return is_loaded;
}

/* A rank that is bound to some CPUs counts positions among those. Unlike `eaves perfctr`, LIKWID's
 * library keeps a CPU that two parts name. */
bool stand_in_print_cpus(const char *expression, const char *allowed)
{
    struct topology whole, own = {0};
    struct error error = {"the process may use no CPU of this machine"};
    hwloc_bitmap_t mask = memory_check(hwloc_bitmap_alloc());
    bool is_sound = load_whole(&whole) && !hwloc_bitmap_list_sscanf(mask, allowed) &&
                    !hwloc_topology_dup(&own.hwloc, whole.hwloc) &&
                    !hwloc_topology_restrict(own.hwloc, mask, 0);
    char *parts = text_copy(expression), *answer = NULL;
    for (char *rest = parts, *part; is_sound && (part = strsep(&rest, "@"));) {
        id_list cpus = {0};
        bool has_domain = isalpha((unsigned char)part[strspn(part, " ")]);
        is_sound = cpu_list_read(has_domain ? &own : &whole, part, &cpus, &error);
        LIST_EACH (cpu, cpus)
            text_append(&answer, "%ld ", *cpu);
        free(cpus.items);
    }
    if (is_sound)
        puts(answer);
    else
        say("cannot use the list of CPUs \"%.100s\": %s", expression, error.message);
    free(answer);
    free(parts);
    hwloc_bitmap_free(mask);
    topology_free(&own);
    topology_free(&whole);
    return is_sound;
}
