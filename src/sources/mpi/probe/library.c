#include "sources/mpi/probe/library.h"

#include <stddef.h>
#include <string.h>

#include "runtime/objects.h"
#include "runtime/process.h"
#include "segment/launchers.h"

struct mpi_library mpi_library;

static const struct {
    char name[36];
    uint16_t offset;
} queries[] = {
    {"PMPI_Type_size_x", offsetof(struct mpi_library, type_size)},
    {"PMPI_Comm_rank", offsetof(struct mpi_library, rank)},
    {"PMPI_Comm_size", offsetof(struct mpi_library, size)},
    {"PMPI_Comm_remote_size", offsetof(struct mpi_library, remote_size)},
    {"PMPI_Comm_test_inter", offsetof(struct mpi_library, is_inter)},
    {"PMPI_Initialized", offsetof(struct mpi_library, is_initialized)},
    {"PMPI_Topo_test", offsetof(struct mpi_library, topology)},
    {"PMPI_Cartdim_get", offsetof(struct mpi_library, dimensions)},
    {"PMPI_Cart_shift", offsetof(struct mpi_library, shift)},
    {"PMPI_Graph_neighbors_count", offsetof(struct mpi_library, graph_degree)},
    {"PMPI_Dist_graph_neighbors_count", offsetof(struct mpi_library, distributed_degree)},
};

static bool find_queries(struct mpi_library *library)
{
    for (size_t i = 0; i < LENGTH(queries); i++) {
        void *function = symbol_anywhere(queries[i].name);
        if (!function)
            return false;
        memcpy((char *)library + queries[i].offset, &function, sizeof function);
    }
    return true;
}

/* MPI 5's own ABI. A library that has the query but another ABI answers -1. */
static bool identify_standard(struct mpi_library *library)
{
    int (*version)(int *, int *) = (int (*)(int *, int *))symbol_anywhere("PMPI_Abi_get_version");
    int major = -1, minor = -1;
    if (!version || version(&major, &minor) || major != 1)
        return false;
    *library = (struct mpi_library){
        .handles_are_pointers = true,
        .world = 0x101,
        .proc_null = -3,
        .cartesian = 211,
        .graph = 212,
        .type_from_fortran = (word(*)(int))symbol_anywhere("PMPI_Type_fromint"),
        .comm_from_fortran = (word(*)(int))symbol_anywhere("PMPI_Comm_fromint"),
    };
    return library->type_from_fortran && library->comm_from_fortran;
}

static bool identify_open_mpi(struct mpi_library *library)
{
    /* The executable's copy of the object comes first: the library's own is then never set up. */
    void *world = symbol_in(RTLD_DEFAULT, "ompi_mpi_comm_world");
    library->world = (word)(world ? world : symbol_anywhere("ompi_mpi_comm_world"));
    if (!library->world)
        return false;
    library->handles_are_pointers = true;
    library->proc_null = -2;
    library->cartesian = 1;
    library->graph = 2;
    library->type_from_fortran = (word(*)(int))symbol_anywhere("PMPI_Type_f2c");
    library->comm_from_fortran = (word(*)(int))symbol_anywhere("PMPI_Comm_f2c");
    return library->type_from_fortran && library->comm_from_fortran;
}

/* MPI_DUP_FN expands to this symbol in every library with MPICH's ABI. */
static bool identify_mpich(struct mpi_library *library)
{
    *library =
        (struct mpi_library){.world = 0x44000000, .proc_null = -1, .cartesian = 2, .graph = 1};
    return symbol_anywhere("MPIR_Dup_fn") != NULL;
}

void mpi_library_identify(void)
{
    if (LOAD(mpi_library.is_real) || !symbol_anywhere("PMPI_Init"))
        return;
    struct mpi_library library = {0};
    library.is_known =
        (identify_standard(&library) || identify_open_mpi(&library) || identify_mpich(&library)) &&
        find_queries(&library);
    if (!library.is_known)
        process_count_loss(LOSS_UNKNOWN_MPI);
    mpi_library = library;
    STORE(mpi_library.is_real, true);
}

bool mpi_library_place(bool has_world, int *rank, int *size)
{
    int started = 0;
    if (has_world && mpi_library.is_known)
        return !mpi_library.is_initialized(&started) && started &&
               !mpi_library.rank(mpi_library.world, rank) &&
               !mpi_library.size(mpi_library.world, size);
    struct launched_task task = launched_task();
    *rank = task.rank;
    *size = task.size;
    return true;
}
