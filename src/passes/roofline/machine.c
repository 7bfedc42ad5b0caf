/* The machine's topology and roofs, as a view. */
#include <stdlib.h>
#include <string.h>

#include "analysis/conclusions.h"
#include "base/text.h"
#include "passes/roofline/roofline.h"
#include "screen/screen.h"

struct machine_row {
    struct result_machine stored;
    const char *measured;
    double fork_s;
};

struct roof_row {
    const char *name, *unit;
    int64_t threads;
    double per_s;
};

void warn_of_other_machine(const struct analysis *analysis, struct conclusions *conclusions)
{
    const struct result *result = analysis->result;
    LIST_EACH (process, result->processes) {
        const char *model = result->nodes.items[process->node].cpu_model;
        if (result->machines.count && process->job != NONE && model &&
            strcmp(model, result->machines.items->cpu_model) != 0) {
            add_warning(conclusions, "other_machine",
                        analysis_text(analysis,
                                      "The roofs are of %s, but the program ran on %s. Run `eaves "
                                      "machine -o FILE` on "
                                      "such a node, and join that.",
                                      result->machines.items->cpu_model, model));
            return;
        }
    }
}

static struct table topology_table(const struct analysis *analysis)
{
#define ROW struct machine_row
    static const struct column columns[] = {
        COLUMN_AS("cpu_model", stored.cpu_model, NULL, TEXT, NULL),
        COLUMN_AS("host", stored.host, NULL, TEXT, NULL),
        COLUMN_AS("instruction_set", stored.instruction_set, NULL, TEXT, NULL),
        COLUMN(measured, NULL, TEXT, NULL),
        COLUMN_AS("packages", stored.packages, NULL, COUNT, NULL),
        COLUMN_AS("numa_nodes", stored.numa_nodes, NULL, COUNT, NULL),
        COLUMN_AS("cores", stored.cores, NULL, COUNT, NULL),
        COLUMN_AS("cpus", stored.cpus, NULL, COUNT, NULL),
        COLUMN_AS("l1_bytes", stored.cache_bytes[0], NULL, BYTES, NULL),
        COLUMN_AS("l2_bytes", stored.cache_bytes[1], NULL, BYTES, NULL),
        COLUMN_AS("l3_bytes", stored.cache_bytes[2], NULL, BYTES, NULL),
        COLUMN(fork_s, NULL, SECONDS, MEASURED),
        {0},
    };
#undef ROW
    LIST(struct machine_row) rows = {0};
    LIST_EACH (machine, analysis->result->machines)
        *LIST_ADD(rows) = (struct machine_row){*machine, date_of(analysis, machine->measured),
                                               seconds(machine->fork_time)};
    return OWNED_TABLE(analysis, "machine", rows, columns, .legend = NULL);
}

static struct table roofs_table(const struct analysis *analysis)
{
#define ROW struct roof_row
    static const struct column columns[] = {
        COLUMN(name, "Roof", NAME, NULL),
        COLUMN(threads, "Threads", COUNT, NULL),
        COLUMN(per_s, "Per second", NUMBER, MEASURED),
        COLUMN(unit, "", TEXT, NULL),
        {0},
    };
#undef ROW
    LIST(struct roof_row) rows = {0};
    LIST_EACH (roof, analysis->result->roofs)
        *LIST_ADD(rows) =
            (struct roof_row){roof_name(roof->roof), roof->roof < ROOF_L1 ? "operations" : "bytes",
                              roof->threads, roof->per_second ? (double)roof->per_second : NAN};
    return OWNED_TABLE(
        analysis, "machine.roofs", rows, columns,
        "The best of many short trials, with a pinned thread on each core. Bytes are "
        "those that the instructions load and store, without write-allocate traffic.",
        "This result has no roofs. `eaves roofline` measures them, and `eaves join` adds "
        "those of `eaves machine -o FILE`.");
}

const struct view topology_view = {.build = topology_table, .left_out_of = JSON | PAGE};

static void show_machine(struct screen *screen, const struct analysis *analysis,
                         const struct table *roofs)
{
    const struct machine_row *row = analysis_get(analysis, &topology_view)->rows;
    if (!row)
        return;
    const struct result_machine *machine = &row->stored;
    char *caches = text_copy("");
    for (int level = 0; level < CACHE_LEVELS; level++)
        if (machine->cache_bytes[level] != NONE)
            text_append(&caches, "; L%d %s", level + 1,
                        analysis_keep(analysis, text_bytes(machine->cache_bytes[level])));
    screen_line(screen, "%s", machine->cpu_model);
    screen_line(screen, "%ld package%s, %ld NUMA node%s, %ld core%s, %ld hardware thread%s%s",
                machine->packages, text_plural(machine->packages), machine->numa_nodes,
                text_plural(machine->numa_nodes), machine->cores, text_plural(machine->cores),
                machine->cpus, text_plural(machine->cpus), caches);
    screen_line(screen, "Measured with %s on %s, %s", machine->instruction_set, machine->host,
                row->measured);
    screen_line(screen, "%s", "");
    screen_whole_table(screen, roofs);
    free(caches);
}

const struct view machine_view = {"machine", "the topology and the roofs", .build = roofs_table,
                                  .show = show_machine, .left_out_of = JSON | PAGE};
