/* The machine's topology and roofs. */
#include <string.h>

#include "analysis/parts.h"

const char *roof_name(enum roof roof)
{
    static const char *const names[ROOF_COUNT] = {
        "dp_fma",
        "dp_vector",
        "dp_scalar_fma",
        "dp_scalar",
        "sp_fma",
        "sp_vector",
        "sp_scalar_fma",
        "sp_scalar",
        "int_vector",
        "int",
        "l1",
        "l2",
        "l3",
        "dram",
    };
    return names[roof];
}

/* Between one core and all, cores add up until they meet the limit of all. If the roofs were
 * measured on part of a node, what each core has to itself goes on adding up. */
double roof_for(const struct result *result, enum roof roof, int64_t threads, int64_t nodes)
{
    const struct result_roof *one = NULL, *all = NULL;
    LIST_EACH (row, result->roofs) {
        if (row->roof == roof && row->threads == 1)
            one = row;
        if (row->roof == roof && (!all || row->threads > all->threads))
            all = row;
    }
    if (!one || !one->per_second || !result->machines.count)
        return NAN;
    double cores =
        fmin((double)threads / (double)nodes, (double)MAX(result->machines.items->cores, 1));
    double growth = roof < ROOF_L3 ? fmax(cores / (double)all->threads, 1) : 1;
    double limit = fmax((double)all->per_second * growth, (double)one->per_second);
    return (double)nodes *
           (cores >= (double)all->threads ? limit : fmin(cores * (double)one->per_second, limit));
}

void analyse_machine(struct analysis *analysis)
{
    const struct result *result = analysis->result;
    if (!result->machines.count)
        return;
    const struct result_machine *machine = result->machines.items;
    *LIST_ADD(analysis->machine) = (struct machine_row){
        *machine, date_of(analysis, machine->measured), seconds(machine->fork_time)};
    LIST_EACH (roof, result->roofs)
        *LIST_ADD(analysis->roofs) =
            (struct roof_row){roof_name(roof->roof), roof->roof < ROOF_L1 ? "operations" : "bytes",
                              roof->threads, roof->per_second ? (double)roof->per_second : NAN};
    LIST_EACH (process, result->processes) {
        const char *model = result->nodes.items[process->node].cpu_model;
        if (process->job != NONE && model && strcmp(model, machine->cpu_model) != 0) {
            LIST_ADD(analysis->warnings)->text = analysis_text(
                analysis,
                "The roofs are of %s, but the program ran on %s. Run `eaves machine -o FILE` on "
                "such a node, and join that.",
                machine->cpu_model, model);
            break;
        }
    }
}

struct table machine_table(struct analysis *analysis)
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
    return TABLE_OF("machine", analysis->machine, columns, .legend = NULL);
}

struct table roofs_table(struct analysis *analysis)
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
    return TABLE_OF(
        "machine.roofs", analysis->roofs, columns,
        "The best of many short trials, with a pinned thread on each core. Bytes are "
        "those that the instructions load and store, without write-allocate traffic.",
        "This result has no roofs. `eaves roofline` measures them, and `eaves join` adds "
        "those of `eaves machine -o FILE`.");
}
