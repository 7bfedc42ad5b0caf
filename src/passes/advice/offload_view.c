/* The terms of the device model, as a table. */
#include "base/text.h"
#include "passes/advice/advice.h"
#include "screen/screen.h"

static struct table offload_table(const struct analysis *analysis)
{
#define ROW struct offload_row
    static const struct column columns[] = {
        COLUMN(name, NULL, NAME, NULL),
        PLACE_COLUMNS,
        COLUMN(device, "Device", TEXT, NULL),
        COLUMN(host_s, NULL, SECONDS, SAMPLED),
        COLUMN(threaded_s, NULL, SECONDS, MODELLED),
        COLUMN(parallelism, NULL, NUMBER, MODELLED),
        COLUMN(bytes, NULL, NUMBER, MODELLED),
        COLUMN(compute_s, "Compute", SECONDS, MODELLED),
        COLUMN(memory_s, "Memory", SECONDS, MODELLED),
        COLUMN(launch_s, "Launch", SECONDS, MODELLED),
        COLUMN(copy_s, "Copies", SECONDS, MODELLED),
        COLUMN(mpi_calls, NULL, NUMBER, MODELLED),
        COLUMN(mpi_s, "MPI", SECONDS, MODELLED),
        COLUMN(copying_speedup, "Copying", FACTOR, MODELLED),
        COLUMN(resident_speedup, "Resident", FACTOR, MODELLED),
        COLUMN(pays, NULL, FLAG, MODELLED),
        COLUMN(answer, "Offload?", PHRASE, MODELLED),
        {0},
    };
#undef ROW
    return TABLE_OF("offload", advice_of(analysis)->offload, columns,
                    "Modelled, for one visit; nothing ran on a device. It takes the longer of "
                    "Compute and Memory, and Launch. "
                    "Copying adds Copies; with Resident data only the copies for MPI remain. Both "
                    "are speed-ups over the visit as it ran.",
                    advice_of(analysis)->rows.count
                        ? "No hot loop is known to have trips that a device could share."
                        : analysis_get(analysis, &advice_view)->when_empty);
}

static char *offload_title(const void *row)
{
    return text_copy(((const struct offload_row *)row)->title);
}

static void show_offload(struct screen *screen, const struct analysis *analysis,
                         const struct table *table)
{
    (void)analysis;
    screen_passages(screen, table, offload_title, 0);
}

const struct view offload_view = {"offload", "the terms of the model for each device",
                                  .build = offload_table, .show = show_offload};
