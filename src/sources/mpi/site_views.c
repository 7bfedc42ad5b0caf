/* The tables of MPI call sites. */
#include "analysis/sites.h"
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

const struct view mpi_view = {"mpi", "MPI call sites, with their spread over ranks",
                              .build = mpi_table, .is_checked = true};

static struct table sizes_table(const struct analysis *analysis)
{
    static const struct column columns[] = {
        COLUMN(name, "Call", TEXT, NULL),
        COLUMN_AS("function", place.function, NULL, TEXT, NULL),
        COLUMN_AS("file", place.file, "Source", PATH, NULL),
        COLUMN_AS("line", place.line, NULL, ID, NULL),
        COLUMN(messages, NULL, COUNT, MEASURED),
        COLUMN(mean_bytes, "Mean", BYTES, MEASURED),
        COLUMN_AS("under_16", sizes[0], "<16", AMOUNT, MEASURED),
        COLUMN_AS("under_256", sizes[1], "<256", AMOUNT, MEASURED),
        COLUMN_AS("under_4k", sizes[2], "<4K", AMOUNT, MEASURED),
        COLUMN_AS("under_64k", sizes[3], "<64K", AMOUNT, MEASURED),
        COLUMN_AS("under_1m", sizes[4], "<1M", AMOUNT, MEASURED),
        COLUMN_AS("under_16m", sizes[5], "<16M", AMOUNT, MEASURED),
        COLUMN_AS("larger", sizes[6], "More", AMOUNT, MEASURED),
        {0},
    };
    site_list rows = {0};
    LIST_EACH (site, sites_of(analysis)->mpi)
        if (site->messages > 0)
            *LIST_ADD(rows) = *site;
    return OWNED_TABLE(
        analysis, "sizes", rows, columns,
        "How many messages had each size, in bytes. A collective counts as one on each rank.",
        "No message's size is known.");
}

const struct view sizes_view = {"sizes", "the sizes of the messages at each MPI call site",
                                .build = sizes_table};
