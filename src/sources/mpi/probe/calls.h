/* MPI calls as data. No MPI header is used: every argument is an integer or a pointer, so one
 * wrapper can pass on the words of any call, in any binding, to any MPI. */
#pragma once

#include <stdbool.h>

#include "runtime/arch/arch.h"
#include "runtime/guest.h"

/* MPI_Rget_accumulate has 13, and Fortran adds the error code. */
#define MOST_MPI_ARGUMENTS 14

enum call_duty {
    CALL_PLAIN,
    CALL_INIT,
    CALL_SESSION,
    CALL_LEAVE,
    CALL_FINALIZE,
    CALL_ABORT,
    CALL_PROBE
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

struct mpi_frame {
    word in_registers[REGISTER_ARGUMENTS];
    word anchor, padding, fp, return_address;
    word on_stack[MOST_MPI_ARGUMENTS - REGISTER_ARGUMENTS];
};

static inline word mpi_argument(const struct mpi_frame *frame, unsigned number)
{
    return number <= REGISTER_ARGUMENTS ? frame->in_registers[number - 1]
                                        : frame->on_stack[number - 1 - REGISTER_ARGUMENTS];
}

/* The body of every entry point. */
word mpi_forward(const struct mpi_entry *entry, const struct mpi_frame *frame);
