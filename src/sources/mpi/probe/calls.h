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

/* What a call does to the traffic between ranks. */
enum call_role {
    CALL_SEND = 1, /* and with a `source`, receive too */
    CALL_RECEIVE,
    CALL_PEEK,
    CALL_COMPLETE,
    CALL_START,
    CALL_READY,
    CALL_CANCEL,
    CALL_FORGET,
    CALL_MAKE,
    CALL_FREE,
    CALL_ALL, /* the rest are collectives; see enum traffic_kind */
    CALL_LOOSE,
    CALL_SPREAD,
    CALL_GATHER
};

/* A row of data/mpi_calls.txt. Fields after `over` are argument numbers, 0 for none. */
struct mpi_call {
    char name[40];
    uint8_t duty, role;
    uint8_t persists;  /* it only prepares a request */
    uint8_t is_window; /* what it makes, or else what it is on */
    uint8_t arguments; /* how many, for calls that move data or have a role */
    uint8_t over;      /* there is one block for each of these */
    uint8_t count, counts, type, types, partitions;
    uint8_t peer; /* no data moves if this is MPI_PROC_NULL */
    uint8_t root, comm;
    /* The rank's own block among the gathered ones. Where they apply, these are valid even with
     * MPI_IN_PLACE, and `count` and `type` need not be. */
    uint8_t own_count, own_counts, own_type;

    uint8_t on, made;          /* communicators */
    uint8_t tag, source;       /* the source's tag follows it */
    uint8_t request, requests; /* the latter is their number */
    uint8_t message, status;
    uint8_t flag;        /* of a poll; 0 there if it found nothing */
    uint8_t index, done; /* of the requests that were completed, and their number */
};

/* Laid out by entries.S. */
struct mpi_entry {
    uint16_t slot, call;
    bool is_fortran, is_large;
    char symbol[];
};

/* The body of every entry point. */
word mpi_forward(const struct mpi_entry *entry, struct saved_call *frame);
