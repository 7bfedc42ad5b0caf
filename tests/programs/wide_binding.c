/* A double for the Fortran binding of an Open MPI that was built with 8-byte integers, on top of
 * the usual one. It has the calls of wide_integers.F90. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#define MOST 600
#define STATUS_SIZE (sizeof(MPI_Status) / sizeof(int))
#define COMM(handle) MPI_Comm_f2c((int)*(handle))
#define TYPE(handle) MPI_Type_f2c((int)*(handle))
#define PAIR(wide) ((int[]){(int)(wide)[0], (int)(wide)[1]})
#define TYPES(wide) ((MPI_Datatype[]){TYPE(wide), TYPE((wide) + 1)})

typedef int64_t *integer;

void mpi_init_(integer error)
{
    *error = MPI_Init(NULL, NULL);
}

void mpi_finalize_(integer error)
{
    *error = MPI_Finalize();
}

void mpi_initialized_(integer answer, integer error)
{
    int narrow = 0;
    *error = MPI_Initialized(&narrow);
    *answer = narrow;
}

void mpi_comm_rank_(integer comm, integer rank, integer error)
{
    int narrow = 0;
    *error = MPI_Comm_rank(COMM(comm), &narrow);
    *rank = narrow;
}

void mpi_alltoallv_(void *from, integer sends, integer starts, integer type, void *to,
                    integer receives, integer places, integer its_type, integer comm, integer error)
{
    *error = MPI_Alltoallv(from, PAIR(sends), PAIR(starts), TYPE(type), to, PAIR(receives),
                           PAIR(places), TYPE(its_type), COMM(comm));
}

void mpi_alltoallw_(void *from, integer sends, integer starts, integer types, void *to,
                    integer receives, integer places, integer its_types, integer comm,
                    integer error)
{
    *error = MPI_Alltoallw(from, PAIR(sends), PAIR(starts), TYPES(types), to, PAIR(receives),
                           PAIR(places), TYPES(its_types), COMM(comm));
}

void mpi_allgatherv_(void *from, integer count, integer type, void *to, integer receives,
                     integer places, integer its_type, integer comm, integer error)
{
    *error = MPI_Allgatherv(from, (int)*count, TYPE(type), to, PAIR(receives), PAIR(places),
                            TYPE(its_type), COMM(comm));
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
#define POST(name, call)                                                                        \
    void name(void *data, integer count, integer type, integer peer, integer tag, integer comm, \
              integer request, integer error)                                                   \
    {                                                                                           \
        MPI_Request made;                                                                       \
        *error = call(data, (int)*count, TYPE(type), (int)*peer, (int)*tag, COMM(comm), &made); \
        *request = MPI_Request_c2f(made);                                                       \
    }
POST(mpi_irecv_, MPI_Irecv)
POST(mpi_isend_, MPI_Isend)

/* Without `indices`, for all. */
static int wait_for(int count, integer requests, int *done, integer indices, integer statuses)
{
    MPI_Request own[MOST];
    MPI_Status found[MOST];
    int places[MOST];
    for (int i = 0; i < count; i++)
        own[i] = MPI_Request_f2c((int)requests[i]);
    int error =
        indices ? MPI_Waitsome(count, own, done, places, found) : MPI_Waitall(count, own, found);
    for (int i = 0; i < count; i++)
        requests[i] = MPI_Request_c2f(own[i]);
    for (int i = 0; indices && i < *done; i++)
        indices[i] = places[i] + 1;
    for (size_t i = 0; (void *)statuses != MPI_F_STATUSES_IGNORE && i < *done * STATUS_SIZE; i++)
        statuses[i] = ((const int *)found)[i];
    return error;
}

void mpi_waitall_(integer count, integer requests, integer statuses, integer error)
{
    *error = wait_for((int)*count, requests, &(int){(int)*count}, NULL, statuses);
}

void mpi_waitsome_(integer count, integer requests, integer done, integer indices, integer statuses,
                   integer error)
{
    int narrow = 0;
    *error = wait_for((int)*count, requests, &narrow, indices, statuses);
    *done = narrow;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
