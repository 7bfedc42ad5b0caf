/* memory_growth remember: every state is kept in a list. */
#include <array>
#include <list>

#include "planted.h"

using state = std::array<char, 1 << 16>;

extern "C" NAMED void remember(std::list<state> &history)
{
    history.emplace_back();
    use(&history.back());
}

int main(int count, char **words)
{
    (void)words;
    std::list<state> history;
    for (int step = 0; step < 200; step++) {
        for (int part = 0; part < 32; part++) {
            remember(history);
            if (count > 1 && history.size() > 2)
                history.pop_front();
        }
        BURN(0.003);
    }
    return 0;
}
