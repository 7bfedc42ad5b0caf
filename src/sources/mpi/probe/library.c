#include "sources/mpi/probe/library.h"

#include <stddef.h>
#include <string.h>

#include "runtime/objects.h"
#include "runtime/process.h"
#include "segment/launchers.h"

struct mpi_library mpi_library;
struct mpi_fortran mpi_fortran;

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
    {"PMPI_Comm_group", offsetof(struct mpi_library, group)},
    {"PMPI_Comm_remote_group", offsetof(struct mpi_library, remote_group)},
    {"PMPI_Group_translate_ranks", offsetof(struct mpi_library, translate)},
    {"PMPI_Group_free", offsetof(struct mpi_library, free_group)},
    {"PMPI_Query_thread", offsetof(struct mpi_library, thread_level)},
    {"PMPI_Error_class", offsetof(struct mpi_library, error_class)},
    {"PMPI_Get_elements_x", offsetof(struct mpi_library, elements)},
    {"PMPI_Test_cancelled", offsetof(struct mpi_library, is_cancelled)},
};

/* The executable's copy of a variable comes first: the library's own is then never set up. */
static void *variable_named(const char *name)
{
    void *variable = symbol_in(RTLD_DEFAULT, name);
    return variable ? variable : symbol_anywhere(name);
}

static bool find_queries(struct mpi_library *library)
{
    static const char ignores[][24] = {"MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE",
                                       "MPI_F08_STATUS_IGNORE", "MPI_F08_STATUSES_IGNORE"};
    for (size_t i = 0; i < LENGTH(ignores); i++)
        library->no_fortran_status[i] = variable_named(ignores[i]);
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
        .self = 0x102,
        .no_comm = 0x100,
        .proc_null = -3,
        .any_source = -1,
        .any_tag = -2,
        .truncated = 15,
        .status_size = 32,
        .cartesian = 211,
        .graph = 212,
        .type_from_fortran = (fortran_converter *)symbol_anywhere("PMPI_Type_fromint"),
        .comm_from_fortran = (fortran_converter *)symbol_anywhere("PMPI_Comm_fromint"),
    };
    return library->type_from_fortran && library->comm_from_fortran;
}

static bool identify_open_mpi(struct mpi_library *library)
{
    word world = (word)variable_named("ompi_mpi_comm_world");
    if (!world)
        return false;
    *library = (struct mpi_library){
        .handles_are_pointers = true,
        .abi = ABI_OPEN_MPI,
        .world = world,
        .self = (word)variable_named("ompi_mpi_comm_self"),
        .no_comm = (word)variable_named("ompi_mpi_comm_null"),
        .proc_null = -2,
        .any_source = -1,
        .any_tag = -1,
        .truncated = 15,
        .status_size = 24,
        .cartesian = 1,
        .graph = 2,
        .type_from_fortran = (fortran_converter *)symbol_anywhere("PMPI_Type_f2c"),
        .comm_from_fortran = (fortran_converter *)symbol_anywhere("PMPI_Comm_f2c"),
    };
    return library->type_from_fortran && library->comm_from_fortran;
}

/* MPI_DUP_FN expands to this symbol in every library with MPICH's ABI. */
static bool identify_mpich(struct mpi_library *library)
{
    *library = (struct mpi_library){.abi = ABI_MPICH,
                                    .world = 0x44000000,
                                    .self = 0x44000001,
                                    .no_comm = 0x04000000,
                                    .proc_null = -1,
                                    .any_source = -2,
                                    .any_tag = -1,
                                    .truncated = 14,
                                    .status_size = 20,
                                    .no_status = 1,
                                    .cartesian = 2,
                                    .graph = 1};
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

/* No MPI tells the width in C. But a call that succeeds clears as much of its error code. */
void mpi_fortran_identify(const char *symbol)
{
    const char *name = strstr(symbol, "_f08") ? "mpi_initialized_f08_"
                       : *symbol == 'M'       ? "MPI_INITIALIZED"
                       : strstr(symbol, "__") ? "mpi_initialized__"
                                              : "mpi_initialized_";
    void (*ask)(int64_t *, int64_t *) = (void (*)(int64_t *, int64_t *))symbol_anywhere(name);
    int64_t answer = 0, code = -1;
    if (ask)
        ask(&answer, &code);
    mpi_fortran.is_wide = !code;
    mpi_fortran.is_intels = !code && symbol_anywhere("MPIR_FILP64_NeedInit");
    STORE(mpi_fortran.is_known, true);
}

word mpi_fortran_wide_type(word type)
{
    enum { INT = 0x4c000405, INTEGER = 0x4c00041b, LOGICAL = 0x4c00041d, LONG_LONG = 0x4c000809 };
    return mpi_fortran.is_intels && (type == INT || type == INTEGER || type == LOGICAL) ? LONG_LONG
                                                                                        : type;
}

/* Each of C's integers is widened by itself; but Intel's has all of the count in the first. */
const void *mpi_fortran_narrow_status(const int64_t *wide, uint32_t narrow[LARGEST_STATUS / 8])
{
    for (size_t i = 0; i < mpi_library.status_size / sizeof *narrow; i++)
        narrow[i] = (uint32_t)wide[i];
    if (mpi_fortran.is_intels)
        narrow[1] |= (uint32_t)(wide[0] >> 32) << 1;
    return narrow;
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
    return task.size != UNTOLD_SIZE;
}

static __attribute__((noinline)) uint64_t ask_for_bytes(const void *status)
{
    enum { STANDARD_BYTE = 0x247 };
    long long bytes = 0;
    mpi_library.elements(status, STANDARD_BYTE, &bytes);
    return (uint64_t)MAX(bytes, 0);
}

ALWAYS_INLINE struct arrival mpi_library_read_status(const void *status)
{
    const uint32_t *of = status;
    if (mpi_library.abi == ABI_MPICH)
        return (struct arrival){(int)of[2], (int)of[3], of[0] | (uint64_t)(of[1] >> 1) << 32};
    return (struct arrival){(int)of[0], (int)of[1],
                            mpi_library.abi == ABI_OPEN_MPI ? of[4] | (uint64_t)of[5] << 32
                                                            : ask_for_bytes(status)};
}

bool mpi_library_is_cancelled(const void *status)
{
    int answer = 0;
    return status && !mpi_library.is_cancelled(status, &answer) && answer;
}

ALWAYS_INLINE bool mpi_library_ignores(word status, bool is_fortran)
{
    if (!is_fortran)
        return status == mpi_library.no_status;
    for (size_t i = 0; i < LENGTH(mpi_library.no_fortran_status); i++)
        if (mpi_library.no_fortran_status[i] && *mpi_library.no_fortran_status[i] == status)
            return true;
    return false;
}
