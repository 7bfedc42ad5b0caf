#include "sources/mpi/probe/bytes.h"

#include "base/hash.h"
#include "runtime/objects.h"

static inline word type_in_array(struct arguments arguments, unsigned number, int index)
{
    word type = handle_in_array(arguments, number, index, mpi_library.type_from_fortran);
    return arguments.is_wide ? mpi_fortran_wide_type(type) : type;
}

static inline word type_at(struct arguments arguments, unsigned number)
{
    return arguments.is_fortran ? type_in_array(arguments, number, 0)
                                : call_argument(arguments.frame, number);
}

/* With a count of 0 the type need not be valid. */
static inline uint64_t block_size(int64_t count, word type)
{
    long long size = 0;
    return count > 0 && !mpi_library.type_size(type, &size) && size > 0
               ? (uint64_t)count * (uint64_t)size
               : 0;
}

static int ask(int (*query)(word comm, int *answer), word comm)
{
    int answer = 0;
    query(comm, &answer);
    return answer;
}

static int neighbours_of(word comm)
{
    int kind = ask(mpi_library.topology, comm), in = 0, out = 0, weighted = 0;
    if (kind == mpi_library.cartesian)
        return 2 * ask(mpi_library.dimensions, comm);
    if (kind == mpi_library.graph)
        mpi_library.graph_degree(comm, ask(mpi_library.rank, comm), &out);
    else
        mpi_library.distributed_degree(comm, &in, &out, &weighted);
    return out;
}

static int blocks_in(const struct mpi_call *call, word comm)
{
    if (call->over == CALL_NEIGHBOURS)
        return neighbours_of(comm);
    bool remote = call->over == CALL_PEERS && ask(mpi_library.is_inter, comm);
    return ask(remote ? mpi_library.remote_size : mpi_library.size, comm);
}

/* Past the edge of a grid that is not periodic, the neighbour is MPI_PROC_NULL. */
static bool is_past_edge(word grid, int neighbour)
{
    int sides[2] = {0};
    mpi_library.shift(grid, neighbour / 2, 1, &sides[0], &sides[1]);
    return sides[neighbour % 2] == mpi_library.proc_null;
}

static uint64_t all_blocks(const struct mpi_call *call, struct arguments arguments, word comm)
{
    int blocks = blocks_in(call, comm);
    bool is_grid =
        call->over == CALL_NEIGHBOURS && ask(mpi_library.topology, comm) == mpi_library.cartesian;
    if (call->count && !is_grid)
        return block_size(count_at(arguments, call->count) * blocks,
                          type_at(arguments, call->type));
    uint64_t bytes = 0;
    int64_t elements = 0;
    for (int i = 0; i < blocks; i++) {
        if (is_grid && is_past_edge(comm, i))
            continue;
        int64_t count = call->count ? count_at(arguments, call->count)
                                    : count_in_array(arguments, call->counts, i);
        elements += count;
        if (call->types)
            bytes += block_size(count, type_in_array(arguments, call->types, i));
    }
    return call->types ? bytes : block_size(elements, type_at(arguments, call->type));
}

static uint64_t own_block(const struct mpi_call *call, struct arguments arguments, word comm)
{
    int rank = ask(mpi_library.rank, comm),
        root = call->root ? integer_at(arguments, call->root) : rank;
    if (root < 0) /* the root's side of an intercommunicator has no block of its own */
        return 0;
    if (root != rank || ask(mpi_library.is_inter, comm))
        return block_size(count_at(arguments, call->count), type_at(arguments, call->type));
    int64_t count = call->own_count ? count_at(arguments, call->own_count)
                                    : count_in_array(arguments, call->own_counts, rank);
    return block_size(count, type_at(arguments, call->own_type));
}

/* MPI 5's are small numbers, Open MPI's are static objects, and MPICH marks its own in the top two
 * bits. */
static bool is_predefined(word type)
{
    struct object object;
    return mpi_library.handles_are_pointers ? type < 4096 || object_find(type, &object)
                                            : (uint32_t)type >> 30 == 1;
}

static __attribute__((noinline)) uint64_t learn_type(struct type_size *known, word handle,
                                                     struct arguments arguments, unsigned number)
{
    KEEP_ERRNO;
    word type = type_at(arguments, number);
    uint64_t size = block_size(1, type);
    if (known->handle != handle)
        *known = (struct type_size){handle, is_predefined(type) ? (int64_t)size : 0};
    return size;
}

static ALWAYS_INLINE uint64_t one_block(struct type_sizes *sizes, const struct mpi_call *call,
                                        struct arguments arguments)
{
    int64_t count = call->count ? count_at(arguments, call->count) : 1;
    if (count <= 0)
        return 0;
    word handle = spelling_at(arguments, call->type) | (word)arguments.is_wide << 63;
    struct type_size *known = &sizes->known[(hash_word(handle) >> 32) % LENGTH(sizes->known)];
    return (uint64_t)count * (LIKELY(known->handle == handle && known->size)
                                  ? (uint64_t)known->size
                                  : learn_type(known, handle, arguments, call->type));
}

static __attribute__((noinline)) uint64_t collective_blocks(const struct mpi_call *call,
                                                            struct arguments arguments)
{
    word comm = comm_at(arguments, call->comm);
    return call->over ? all_blocks(call, arguments, comm) : own_block(call, arguments, comm);
}

ALWAYS_INLINE uint64_t mpi_bytes(struct type_sizes *sizes, const struct mpi_call *call,
                                 struct arguments arguments)
{
    if (call->peer && integer_at(arguments, call->peer) == mpi_library.proc_null)
        return 0;
    if (call->comm)
        return collective_blocks(call, arguments);
    arguments.is_large |= call->partitions && !arguments.is_fortran;
    uint64_t bytes = one_block(sizes, call, arguments);
    return call->partitions ? bytes * (uint64_t)integer_at(arguments, call->partitions) : bytes;
}
