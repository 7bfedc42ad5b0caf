#include "analysis/roofs.h"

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
