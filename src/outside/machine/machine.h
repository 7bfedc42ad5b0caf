/* This machine's topology and roofs, as a result of their own. Measurements are kept in the user's
 * cache folder, by CPU model and number of cores. Free the result either way. */
#pragma once

#include "result/result.h"

enum machine_need {
    MACHINE_SOON, /* as kept, or else measured briefly: the user waits for something else */
    MACHINE_KEPT, /* or else measured */
    MACHINE_ANEW
};

bool machine_obtain(struct result *machine, enum machine_need need, struct error *error);
/* The kept measurement of that model with the most cores, wherever it was made. */
bool machine_recall(struct result *machine, const char *cpu_model);
