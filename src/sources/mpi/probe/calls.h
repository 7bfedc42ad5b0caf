/* MPI calls as data. No MPI header is used: every argument is an integer or a pointer, so one
 * wrapper can pass on the words of any call, in any binding, to any MPI. */
#pragma once

#include <stdbool.h>

#include "runtime/arch/arch.h"
#include "runtime/guest.h"

enum call_duty {
    CALL_PLAIN,
    CALL_INIT,
    CALL_SESSION,
    CALL_LEAVE,
    CALL_FINALIZE,
    CALL_ABORT,
    CALL_PROBE,
    CALL_READ, /* the rest are MPI-IO */
    CALL_WRITE,
    CALL_OPEN,
    CALL_SYNC,
    CALL_FILE,
    CALL_CLOSE
};
enum call_extent { CALL_ONCE, CALL_PEERS, CALL_GROUP, CALL_NEIGHBOURS };

/* A row of data/mpi_calls.txt. Fields after `over` are argument numbers, 0 for none. */
struct mpi_call {
    char name[40];
    uint8_t duty;
    uint8_t bytes_unknown; /* it moves data whose size an earlier call fixed */
    uint8_t arguments;     /* how many, for calls that move data */
    uint8_t over;          /* there is one block for each of these */
    uint8_t count, counts, type, types;
    uint8_t peer; /* no data moves if this is MPI_PROC_NULL */
    uint8_t root, comm;
    /* The rank's own block among the gathered ones. Where they apply, these are valid even with
     * MPI_IN_PLACE, and `count` and `type` need not be. */
    uint8_t own_count, own_counts, own_type;
};

/* Laid out by entries.S. */
struct mpi_entry {
    uint16_t slot, call;
    bool is_fortran, is_large;
    char symbol[];
};

/* The body of every entry point. */
word mpi_forward(const struct mpi_entry *entry, const struct saved_call *frame);
