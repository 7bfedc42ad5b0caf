#include "compat/gptl/ranks.h"

#include <dlfcn.h>
#include <stdlib.h>

#define MPICH_BYTE 0x4c00010d
#define MPICH_KIND_MASK 0x3c000000
#define MPICH_COMMUNICATOR_KIND 0x04000000

typedef uintptr_t word;

/* All of MPI's arguments are integers or pointers, and a function ignores those beyond its own. */
static bool call(const char *name, const word arguments[7])
{
    int (*function)(word, word, word, word, word, word, word) = dlsym(RTLD_DEFAULT, name);
    const word *w = arguments;
    return function && !function(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
}
#define CALL(name, ...) call(name, (word[7]){__VA_ARGS__})

static bool is_running(void)
{
    int has_started = 0, has_ended = 0;
    return CALL("MPI_Initialized", (word)&has_started) && has_started &&
           CALL("MPI_Finalized", (word)&has_ended) && !has_ended;
}

static word open_mpis_byte(void)
{
    return (word)dlsym(RTLD_DEFAULT, "ompi_mpi_byte");
}

communicator ranks_from_fortran(int handle)
{
    communicator (*convert)(int) = open_mpis_byte() ? dlsym(RTLD_DEFAULT, "MPI_Comm_f2c") : NULL;
    return convert && is_running() ? convert(handle) : (unsigned)handle;
}

int ranks_own(communicator ranks)
{
    int rank = 0;
    return is_running() && CALL("MPI_Comm_rank", ranks, (word)&rank) ? rank : 0;
}

bool ranks_meet(communicator ranks)
{
    return !is_running() || CALL("MPI_Barrier", ranks);
}

static bool send_parcel(communicator ranks, word byte, long to, const struct parcel *parcel)
{
    return CALL("MPI_Send", (word)&parcel->size, sizeof parcel->size, byte, (word)to, 0, ranks) &&
           CALL("MPI_Send", (word)parcel->bytes, parcel->size, byte, (word)to, 0, ranks);
}

static bool receive_parcel(communicator ranks, word byte, long from, struct parcel *parcel)
{
    word status[8];
    return CALL("MPI_Recv", (word)&parcel->size, sizeof parcel->size, byte, (word)from, 0, ranks,
                (word)status) &&
           (parcel->bytes = malloc(parcel->size + 1)) &&
           CALL("MPI_Recv", (word)parcel->bytes, parcel->size, byte, (word)from, 0, ranks,
                (word)status);
}

/* Along a tree, so that no rank holds more than two parcels. */
bool ranks_reduce(communicator ranks, struct parcel *own,
                  void (*join)(struct parcel *own, const struct parcel *other))
{
    if (!is_running())
        return true;
    word byte = open_mpis_byte();
    if (!byte && (ranks & MPICH_KIND_MASK) == MPICH_COMMUNICATOR_KIND)
        byte = MPICH_BYTE;
    communicator copy = 0;
    int rank = ranks_own(ranks), size = 1;
    if (!byte || !CALL("MPI_Comm_dup", ranks, (word)&copy))
        return false;
    bool is_well = CALL("MPI_Comm_size", copy, (word)&size);
    long step = 1;
    for (; !(rank & step) && step < size; step *= 2) {
        struct parcel other = {0};
        if (rank + step < size && (is_well &= receive_parcel(copy, byte, rank + step, &other)))
            join(own, &other);
        free(other.bytes);
    }
    is_well &= !rank || send_parcel(copy, byte, rank - step, own);
    return CALL("MPI_Comm_free", (word)&copy) && is_well;
}
