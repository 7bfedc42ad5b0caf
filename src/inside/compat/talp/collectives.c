/* The only MPI communication that eaves ever adds: where TALP's interface defines some. As in the
 * runtime, handles are passed as words, for either ABI. */
#include <stdlib.h>

#include "base/map.h"
#include "compat/talp/functions.h"
#include "compat/talp/talp.h"
#include "segment/launchers.h"

#define LARGEST_GATHER ((size_t)1 << 30)

static struct {
    word world, node, byte;
    int size, node_size;
    int (*rank_of)(word comm, int *rank), (*size_of)(word comm, int *size);
    int (*split)(word comm, int kind, int key, word info, word *part);
    int (*allgather)(const void *, int, word, void *, int, word, word comm);
    int (*gatherv)(const void *, int, word, void *, const int *, const int *, word, int root,
                   word comm);
} mpi;

/* An executable's copy of an object comes before the library's own. */
static word open_mpi_object(const char *name)
{
    void *object = dlsym(RTLD_DEFAULT, name);
    dlerror();
    return (word)(object ? object : talp.runtime->find_symbol(name));
}

static bool find_functions(void)
{
    mpi.rank_of = talp.runtime->find_symbol("PMPI_Comm_rank");
    mpi.size_of = talp.runtime->find_symbol("PMPI_Comm_size");
    mpi.split = talp.runtime->find_symbol("PMPI_Comm_split_type");
    mpi.allgather = talp.runtime->find_symbol("PMPI_Allgather");
    mpi.gatherv = talp.runtime->find_symbol("PMPI_Gatherv");
    int started = 0, (*is_initialized)(int *) = talp.runtime->find_symbol("PMPI_Initialized");
    return mpi.rank_of && mpi.size_of && mpi.split && mpi.allgather && mpi.gatherv &&
           is_initialized && !is_initialized(&started) && started;
}

static int learn_own_node(void *unused);

void world_join(void)
{
    talp.job_size = launched_task().size;
    /* Its library for the standard ABI has the same objects, but no conversions for Fortran. */
    bool is_open_mpi =
        open_mpi_object("ompi_mpi_comm_world") && talp.runtime->find_symbol("PMPI_Type_f2c");
    if (!find_functions() || (!is_open_mpi && !talp.runtime->find_symbol("MPIR_Dup_fn")))
        return; /* With an unknown ABI, each process reports alone. */
    mpi.world = is_open_mpi ? open_mpi_object("ompi_mpi_comm_world") : 0x44000000;
    mpi.byte = is_open_mpi ? open_mpi_object("ompi_mpi_byte") : 0x4c00010d;
    mpi.rank_of(mpi.world, &talp.self.rank);
    mpi.size_of(mpi.world, &mpi.size);
    talp.job_size = mpi.size;
    /* A program that merely links libdlb.so has not agreed to a collective here. */
    word no_info = is_open_mpi ? open_mpi_object("ompi_mpi_info_null") : 0x1c000000;
    if (eaves_talp_has_mpi && talp.options.names_talp && talp.options.components &&
        !mpi.split(mpi.world, is_open_mpi ? 0 : 1, 0, no_info, &mpi.node))
        mpi.size_of(mpi.node, &mpi.node_size);
    if (mpi.node_size)
        talp_guarded(learn_own_node, NULL);
}

void world_leave(void)
{
    mpi.size = mpi.node_size = 0;
}

int world_size(void)
{
    return mpi.size;
}

/* Through the runtime's wrapper, so that the wait is MPI time. */
void world_barrier(void)
{
    int (*barrier)(word comm) = (int (*)(word))dlsym(RTLD_DEFAULT, "MPI_Barrier");
    if (barrier)
        barrier(mpi.world);
}

/* All have room for as many GPUs as any process has. */
struct wire_sample {
    char name[DLB_MONITOR_NAME_MAX];
    struct talp_sample sample;
    struct gpu_use gpus[];
};

struct wire_process {
    struct talp_process process;
    int64_t samples, most_gpus;
    struct talp_sample only; /* these two for DLB_TALP_CollectPOPMetrics */
    struct gpu_use gpus[MOST_GPUS];
};

/* Nodes are numbered by host name, in the order of their lowest ranks. */
static struct wire_process *exchange_processes(struct wire_process own,
                                               struct talp_profile *profile)
{
    size_t count = (size_t)MAX(mpi.size, 1);
    struct wire_process *all = NEW(struct wire_process, count);
    struct map nodes = {0};
    all[0] = own;
    if (mpi.size)
        mpi.allgather(&own, sizeof own, mpi.byte, all, sizeof own, mpi.byte, mpi.world);
    for (size_t rank = 0; rank < count; rank++) {
        int64_t *node = map_at(&nodes, TEXT_KEY(all[rank].process.host, 0));
        *node = *node == NONE ? (int64_t)nodes.count - 1 : *node;
        all[rank].process.node = (int)*node;
        *LIST_ADD(profile->processes) = all[rank].process;
    }
    talp.self.node = (int)map_get(&nodes, TEXT_KEY(own.process.host, 0));
    map_free(&nodes);
    profile->ranks = mpi.size;
    return all;
}

static int learn_own_node(void *unused)
{
    (void)unused;
    struct talp_profile profile = {0};
    free(exchange_processes((struct wire_process){.process = talp.self}, &profile));
    talp_profile_free(&profile);
    return DLB_SUCCESS;
}

static void copy_gpus(struct gpu_use *to, const struct talp_sample *from)
{
    for (size_t i = 0; i < from->gpu_count; i++)
        to[i] = from->gpus[i];
}

static char *gather_samples(const struct talp_profile *own, const struct wire_process *all,
                            size_t total, size_t stride)
{
    int *sizes = NEW(int, mpi.size), *places = NEW(int, mpi.size);
    for (int rank = 0; rank < mpi.size; rank++) {
        sizes[rank] = (int)((size_t)all[rank].samples * stride);
        places[rank] = rank ? places[rank - 1] + sizes[rank - 1] : 0;
    }
    char *sent = memory_new(own->samples.count, stride),
         *received = memory_new(talp.self.rank ? 0 : total, stride);
    for (size_t i = 0; i < own->samples.count; i++) {
        struct wire_sample *wire = (struct wire_sample *)(sent + i * stride);
        wire->sample = own->samples.items[i];
        wire->sample.process = (size_t)talp.self.rank;
        snprintf(wire->name, sizeof wire->name, "%s", wire->sample.region);
        copy_gpus(wire->gpus, &wire->sample);
    }
    mpi.gatherv(sent, sizes[talp.self.rank], mpi.byte, received, sizes, places, mpi.byte, 0,
                mpi.world);
    free(sent);
    free(places);
    free(sizes);
    return received;
}

void *world_gather(struct talp_profile *profile)
{
    struct talp_profile merged = {.options = profile->options, .timestamp = profile->timestamp};
    struct wire_process own = {talp.self, .samples = (int64_t)profile->samples.count};
    LIST_EACH (sample, profile->samples)
        own.most_gpus = MAX(own.most_gpus, sample->gpu_count);
    struct wire_process *all = exchange_processes(own, &merged);
    size_t total = 0, most_gpus = 0;
    for (int rank = 0; rank < mpi.size; rank++) {
        total += (size_t)all[rank].samples;
        most_gpus = MAX(most_gpus, (size_t)all[rank].most_gpus);
    }
    size_t stride = sizeof(struct wire_sample) + most_gpus * sizeof(struct gpu_use);
    char *received =
        total * stride <= LARGEST_GATHER ? gather_samples(profile, all, total, stride) : NULL;
    for (size_t i = 0; received && !talp.self.rank && i < total; i++) {
        struct wire_sample *wire = (struct wire_sample *)(received + i * stride);
        wire->sample.region = wire->name;
        wire->sample.gpus = wire->gpus;
        *LIST_ADD(merged.samples) = wire->sample;
    }
    talp_profile_free(received ? profile : &merged);
    if (received)
        *profile = merged;
    free(all);
    return received;
}

void *world_exchange(struct talp_sample own, struct talp_profile *profile)
{
    struct wire_process wire = {talp.self, .only = own};
    copy_gpus(wire.gpus, &own);
    struct wire_process *all = exchange_processes(wire, profile);
    for (size_t rank = 0; rank < profile->processes.count; rank++) {
        all[rank].only.region = own.region;
        all[rank].only.process = rank;
        all[rank].only.gpus = all[rank].gpus;
        *LIST_ADD(profile->samples) = all[rank].only;
    }
    return all;
}

dlb_node_times_t *world_exchange_on_node(dlb_node_times_t own, size_t *count)
{
    if (mpi.size && !mpi.node_size)
        return NULL;
    *count = (size_t)MAX(mpi.node_size, 1);
    dlb_node_times_t *all = NEW(dlb_node_times_t, *count);
    all[0] = own;
    if (mpi.node_size)
        mpi.allgather(&own, sizeof own, mpi.byte, all, sizeof own, mpi.byte, mpi.node);
    return all;
}
