/* allocation visit: a small vector is made for each cell. */
#include <vector>

#include "planted.h"

extern "C" NAMED void visit(std::vector<int> &kept, bool is_fixed)
{
    std::vector<int> fresh;
    std::vector<int> &list = is_fixed ? kept : fresh;
    list.reserve(500);
    use(list.data());
    std::vector<int>().swap(fresh); /* Freed by a tail call, it would count for the caller. */
    use(&kept);
}

int main(int count, char **words)
{
    (void)words;
    std::vector<int> kept;
    BURN(0.3);
    for (int cell = 0; cell < 10000000; cell++)
        visit(kept, count > 1);
    return 0;
}
