/* healthy: a little output after each step. */
#include "planted.h"

int main(void)
{
    FILE *log = fopen("steps.log", "w");
    for (int step = 0; step < 200; step++) {
        BURN(0.0025);
        fprintf(log, "step %d, residual %g\n", step, 1.0 / (step + 1));
        fflush(log);
    }
    return fclose(log);
}
