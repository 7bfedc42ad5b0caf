/* io log_step: a log is opened anew for each line. */
#include <fstream>

#include "planted.h"

extern "C" NAMED void log_step(std::ofstream &log, bool is_fixed)
{
    if (!log.is_open())
        log.open("steps.log", std::ios::app);
    log << "step\n";
    if (!is_fixed)
        log.close();
}

int main(int count, char **words)
{
    (void)words;
    std::ofstream log;
    BURN(0.3);
    for (int step = 0; step < 100000; step++)
        log_step(log, count > 1);
    return unlink("steps.log");
}
