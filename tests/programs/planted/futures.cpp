/* thread_imbalance trace: in each frame one task is three times the other. */
#include <future>

#include "planted.h"

extern "C" NAMED void trace(int rays)
{
    BURN(0.01 * rays);
}

int main(int count, char **words)
{
    (void)words;
    for (int frame = 0; frame < 16; frame++) {
        auto first = std::async(std::launch::async, trace, count > 1 ? 2 : 3);
        auto second = std::async(std::launch::async, trace, count > 1 ? 2 : 1);
    }
    return 0;
}
