#include "perfctr/stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cuda/cupti.h"
#include "formats/likwid_helper.h"
#include "machine/clock_rate.h"
#include "machine/topology.h"
#include "perfctr/listings.h"
#include "planner/family.h"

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

static void print_cpus(const struct topology *topology)
{
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_bitmap_t allowed = memory_check(hwloc_bitmap_alloc());
    hwloc_get_cpubind(hwloc, allowed, HWLOC_CPUBIND_PROCESS);
    printf(
        "%s %s %s %.0f %ld %ld %ld %ld\n", fact_of(hwloc, "CPUFamilyNumber", "0"),
        fact_of(hwloc, "CPUModelNumber", "0"), fact_of(hwloc, "CPUStepping", "0"),
        nominal_clock_hz(), topology_count(topology, HWLOC_OBJ_PACKAGE),
        MAX(topology_count(topology, HWLOC_OBJ_DIE), topology_count(topology, HWLOC_OBJ_PACKAGE)),
        topology_count(topology, HWLOC_OBJ_CORE), topology_count(topology, HWLOC_OBJ_PU));
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_PU, cpu));)
        printf("%u %u %u %u %u %d\n", cpu->sibling_rank, number_above(hwloc, HWLOC_OBJ_CORE, cpu),
               number_above(hwloc, HWLOC_OBJ_PACKAGE, cpu), cpu->os_index,
               number_above(hwloc, HWLOC_OBJ_DIE, cpu), hwloc_bitmap_isset(allowed, cpu->os_index));
    hwloc_bitmap_free(allowed);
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

static void print_numa_nodes(const struct topology *topology)
{
    size_t count = (size_t)topology_count(topology, HWLOC_OBJ_NUMANODE);
    printf("%zu\n", count);
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(topology->hwloc, HWLOC_OBJ_NUMANODE, node));) {
        printf("%u %lu %lu %d", node->os_index, node->attr->numanode.local_memory >> 10,
               node_figure(node, "meminfo", "MemFree:", 0), hwloc_bitmap_weight(node->cpuset));
        for (int cpu = -1; (cpu = hwloc_bitmap_next(node->cpuset, cpu)) >= 0;)
            printf(" %d", cpu);
        for (size_t other = 0; other < count; other++)
            printf(" %lu", node_figure(node, "distance", "", other));
        putchar('\n');
    }
}

static int print_gpus(void)
{
    /* The driver's numbers for the members of a GpuDevice, from ccapMajor on. */
    static const int attributes[] = {75, 76, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14,
                                     30, 38, 36, 33, 34, 50, 12, 16, 39, 37, 41, 32, 40, 19, 18};
    int count = 0;
    unsetenv("CUDA_INJECTION64_PATH"); /* We may have been started by a program that is measured. */
    if (!driver_load() || cuda.cuInit(0) || cuda.cuDeviceGetCount(&count))
        count = 0;
    printf("%d" LIKWID_SEPARATOR, count);
    for (int device = 0; device < count; device++) {
        char name[256] = "";
        size_t memory = 0;
        cuda.cuDeviceGetName(name, sizeof name, device);
        cuda.cuDeviceTotalMem_v2(&memory, device);
        printf("%s" LIKWID_SEPARATOR "%zu", name, memory);
        for (size_t i = 0; i < LENGTH(attributes); i++) {
            int value = 0;
            cuda.cuDeviceGetAttribute(&value, attributes[i], device);
            printf(" %d", value);
        }
        fputs(LIKWID_SEPARATOR, stdout);
    }
    return EXIT_SUCCESS;
}

int stand_in_answer(const char *question)
{
    struct topology topology;
    struct error error;
    if (!strcmp(question, LIKWID_GROUPS) || !strcmp(question, LIKWID_GPU_GROUPS)) {
        list_groups_for_stand_in(!strcmp(question, LIKWID_GPU_GROUPS));
        return EXIT_SUCCESS;
    }
    if (!strcmp(question, LIKWID_GPUS))
        return print_gpus();
    bool is_loaded = topology_load(&topology, &error);
    if (is_loaded) {
        printf("%s" LIKWID_SEPARATOR "%s" LIKWID_SEPARATOR "%s" LIKWID_SEPARATOR,
               fact_of(topology.hwloc, "CPUModel", ""), family_of_this_cpu()->title,
               family_of_this_cpu()->names[0]);
        print_cpus(&topology);
        print_caches(topology.hwloc);
        print_numa_nodes(&topology);
    }
    topology_free(&topology);
    return is_loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}
