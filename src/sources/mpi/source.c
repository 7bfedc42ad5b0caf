/* MPI: the time in each call, and the messages. passes/waits says why ranks wait. */
#include "segment/layout.h"
#include "sources/mpi/mpi.h"

const struct source mpi_source = {
    .losses = LOSSES(
        LOSS_KIND(UNKNOWN_MPI,
                  "This MPI has neither Open MPI's nor MPICH's ABI. Calls are timed, "
                  "but bytes are unknown and ranks are as the launcher numbered them.",
                  .is_harmless = true),
        LOSS_KIND(MISSING_MPI_CALL,
                  "The program found eaves's MPI symbols and called one that no "
                  "library provides. If it misbehaved, use `eaves run --no-mpi`.",
                  .is_harmless = true),
        LOSS_KIND(MESSAGES,
                  "Some messages are not in the matrix or the waits: they went to ranks outside "
                  "MPI_COMM_WORLD, the program uses only sessions, or eaves had no room.",
                  .is_harmless = true)),
    .fold = fold_messages,
    .call_context = mpi_call_context,
    .review = review_mpi,
    .views = VIEWS(&mpi_view, &sizes_view, &messages_view, &node_messages_view, &matrix_view),
};
