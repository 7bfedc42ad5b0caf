/* The MPI library that the program loaded, for local queries. No call here communicates.
 * `mpi_library` is filled once, by the first wrapper to run, and then only read. So is
 * `mpi_fortran`, before the first of Fortran's calls whose arguments are read. */
#pragma once

#include <stdbool.h>

#include "runtime/guest.h"

/* Where a status has what. The two older ABIs' are read directly, which costs far less. */
enum mpi_abi { ABI_STANDARD, ABI_OPEN_MPI, ABI_MPICH };
#define LARGEST_STATUS 64 /* the standard ABI's 8 integers, if those are wide */

/* The argument is as wide as Fortran's integers may be. */
typedef word fortran_converter(int64_t handle);

struct mpi_library {
    bool is_real;  /* it has a profiling interface; serial stand-ins for MPI do not */
    bool is_known; /* its ABI was positively identified; only then is the rest set */
    bool handles_are_pointers;
    enum mpi_abi abi;
    int proc_null, any_source, any_tag, cartesian, graph, truncated;
    word world, self, no_comm;
    unsigned status_size;
    word no_status;                   /* C's MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE */
    const word *no_fortran_status[4]; /* MPI's variables with Fortran's; may be NULL */
    fortran_converter *type_from_fortran, *comm_from_fortran; /* NULL if handles are integers */
    int (*type_size)(word type, long long *size);
    int (*rank)(word comm, int *rank);
    int (*size)(word comm, int *size);
    int (*remote_size)(word comm, int *size);
    int (*is_inter)(word comm, int *answer);
    int (*is_initialized)(int *answer);
    int (*topology)(word comm, int *kind);
    int (*dimensions)(word comm, int *count);
    int (*shift)(word comm, int dimension, int distance, int *before, int *after);
    int (*graph_degree)(word comm, int rank, int *degree);
    int (*distributed_degree)(word comm, int *in, int *out, int *weighted);
    int (*group)(word comm, word *group), (*remote_group)(word comm, word *group);
    int (*translate)(word from, int count, const int *ranks, word to, int *translated);
    int (*free_group)(word *group);
    int (*thread_level)(int *level);
    int (*error_class)(int code, int *class);
    int (*elements)(const void *status, word type, long long *count);
    int (*is_cancelled)(const void *status, int *answer);
};

extern struct mpi_library mpi_library __attribute__((visibility("hidden")));

struct mpi_fortran {
    bool is_known;  /* atomic */
    bool is_wide;   /* its integers have 8 bytes */
    bool is_intels; /* they do through Intel's libmpi_ilp64, which has ways of its own */
};
extern struct mpi_fortran mpi_fortran __attribute__((visibility("hidden")));

/* Both take the loader's lock. The second makes a call in the binding of that symbol, which may
 * come back to a wrapper. */
void mpi_library_identify(void);
void mpi_fortran_identify(const char *symbol);

/* The type that the library puts in place of one that wide Fortran has named. */
word mpi_fortran_wide_type(word type);

/* Writes a wide status as C has it, and returns that. */
const void *mpi_fortran_narrow_status(const int64_t *wide, uint32_t narrow[LARGEST_STATUS / 8]);

/* The rank and the size of the world, from MPI if it can say, else from the launcher. False if
 * MPI is known not to have started. */
bool mpi_library_place(bool has_world, int *rank, int *size);

struct arrival {
    int source, tag;
    uint64_t bytes;
};

/* Of a status that MPI has filled, in any binding. */
struct arrival mpi_library_read_status(const void *status);
bool mpi_library_is_cancelled(const void *status);

/* Whether the program passed one of the constants that ask for no status. */
bool mpi_library_ignores(word status, bool is_fortran);
