/* The advice that gains the most on the cores which the run had. */
#include <string.h>

#include "analysis/rules/rules.h"

#define LEAST_SHARE 0.05 /* of the elapsed time */
#define MOST_FINDINGS 3

void rule_loops(struct analysis *analysis)
{
    static const char *const titles[][2] = {
        {"vectorize", "A loop that could be vectorized"},
        {"thread", "A loop that could use the idle cores"},
        {"improve_locality", "A loop that misses the cache"},
    };
    size_t found = 0;
    analyse_advice(analysis);
    LIST_EACH (row, analysis->advice)
        for (size_t i = 0; i < LENGTH(titles) && found < MOST_FINDINGS; i++) {
            if (strcmp(row->verdict, titles[i][0]) != 0 || row->needs_hardware ||
                !(row->gain_high_s >=
                  fmax(LEAST_SHARE * analysis_region(analysis)->elapsed_s, NOTABLE_SECONDS)))
                continue;
            *LIST_ADD(analysis->findings) =
                (struct finding_row){row->verdict, titles[i][1],    row->evidence,
                                     row->action,  row->loop.place, row->gain_high_s};
            found++;
        }
}
