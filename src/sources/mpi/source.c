/* MPI: the time in each call, and the ranks that make others wait. */
#include "analysis/sites.h"
#include "segment/layout.h"
#include "sources/mpi/mpi.h"

#define ROW struct site_row
static struct table mpi_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Call", TEXT, NULL),
        SITE_COLUMNS,
        COLUMN(calls, "Calls", COUNT, MEASURED),
        COLUMN(time_s, "Time", SECONDS, MEASURED),
        COLUMN(bytes, "Bytes", BYTES, MEASURED),
        COLUMN(ranks, NULL, COUNT, NULL),
        COLUMN(min_s, "Min", SECONDS, MEASURED),
        COLUMN(mean_s, NULL, SECONDS, MEASURED),
        COLUMN(max_s, "Max", SECONDS, MEASURED),
        COLUMN(max_rank, "On", ID, NULL),
        {0},
    };
    return TABLE_OF("mpi", sites_of(analysis)->mpi, columns,
                    "Calls, Time and Bytes are sums. Min and Max are over the ranks that made the "
                    "call; On is the rank with the most.",
                    "No MPI call was seen.");
}

static const struct view mpi_view = {"mpi", "MPI call sites, with their spread over ranks",
                                     .build = mpi_table, .is_checked = true};

const struct source mpi_source = {
    .losses = LOSSES(LOSS_KIND(UNKNOWN_MPI,
                               "This MPI has neither Open MPI's nor MPICH's ABI. Calls are timed, "
                               "but bytes are unknown and ranks are as the launcher numbered them.",
                               .is_harmless = true),
                     LOSS_KIND(MISSING_MPI_CALL,
                               "The program found eaves's MPI symbols and called one that no "
                               "library provides. If it misbehaved, use `eaves run --no-mpi`.",
                               .is_harmless = true)),
    .call_context = mpi_call_context,
    .review = review_mpi,
    .rules = RULES({rule_rank_imbalance, UNSEEN_OPENMP}, {rule_communication, UNSEEN_OPENMP}),
    .views = VIEWS(&mpi_view),
};
