#include "machine/topology.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "machine/cpu_model.h"

static const hwloc_obj_type_t cache_types[CACHE_LEVELS] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                                           HWLOC_OBJ_L3CACHE};

static void find_caches(struct topology *topology, struct core *core)
{
    hwloc_obj_t cpu = hwloc_get_obj_covering_cpuset(topology->hwloc, core->cpu);
    for (int level = 0; level < CACHE_LEVELS; level++) {
        hwloc_obj_t cache =
            hwloc_get_ancestor_obj_by_type(topology->hwloc, cache_types[level], cpu);
        core->cache_bytes[level] = cache ? cache->attr->cache.size : 0;
        LIST_EACH (other, topology->cores)
            core->sharers[level] += cache && hwloc_bitmap_isincluded(other->cpu, cache->cpuset);
    }
}

static void find_cores(struct topology *topology, hwloc_const_cpuset_t allowed)
{
    int depth = hwloc_get_type_or_below_depth(topology->hwloc, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = NULL;
         (core = hwloc_get_next_obj_by_depth(topology->hwloc, depth, core));) {
        if (!hwloc_bitmap_intersects(core->cpuset, allowed))
            continue;
        hwloc_cpuset_t cpu = LIST_ADD(topology->cores)->cpu = memory_check(hwloc_bitmap_alloc());
        hwloc_bitmap_and(cpu, core->cpuset, allowed);
        hwloc_bitmap_singlify(cpu);
    }
    LIST_EACH (core, topology->cores)
        find_caches(topology, core);
}

bool topology_load(struct topology *topology, struct error *error)
{
    *topology = (struct topology){0};
    hwloc_cpuset_t allowed = memory_check(hwloc_bitmap_alloc());
    if (!hwloc_topology_init(&topology->hwloc) && !hwloc_topology_load(topology->hwloc) &&
        !hwloc_get_cpubind(topology->hwloc, allowed, HWLOC_CPUBIND_THREAD))
        find_cores(topology, allowed);
    hwloc_bitmap_free(allowed);
    return topology->cores.count ||
           fail(error, "hwloc finds no core to use (%s); check that /sys is mounted",
                strerror(errno));
}

void topology_free(struct topology *topology)
{
    LIST_EACH (core, topology->cores)
        hwloc_bitmap_free(core->cpu);
    free(topology->cores.items);
    if (topology->hwloc)
        hwloc_topology_destroy(topology->hwloc);
}

int64_t topology_count(const struct topology *topology, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(topology->hwloc, type);
    return MAX(count, 1);
}

struct result_machine topology_describe(const struct topology *topology)
{
    char model[CPU_MODEL_SIZE], host[HOST_NAME_MAX + 1] = "";
    cpu_model_read(model);
    gethostname(host, HOST_NAME_MAX);
    struct result_machine machine = {
        .cpu_model = text_valid(model),
        .host = text_valid(host),
        .packages = topology_count(topology, HWLOC_OBJ_PACKAGE),
        .numa_nodes = topology_count(topology, HWLOC_OBJ_NUMANODE),
        .cores = topology_count(topology, HWLOC_OBJ_CORE),
        .cpus = topology_count(topology, HWLOC_OBJ_PU),
    };
    for (int level = 0; level < CACHE_LEVELS; level++) {
        size_t size = topology->cores.items->cache_bytes[level];
        machine.cache_bytes[level] = size ? (int64_t)size : NONE;
    }
    return machine;
}

bool topology_pin(const struct topology *topology, const struct core *core)
{
    return !hwloc_set_cpubind(topology->hwloc, core->cpu, HWLOC_CPUBIND_THREAD);
}
