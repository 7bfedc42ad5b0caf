/* page_faults relax: a large vector is made in each step. */
#include <vector>

#include "planted.h"

static const size_t cells = 33 << 17;

extern "C" NAMED void relax(std::vector<double> &kept, bool is_fixed)
{
    std::vector<double> fresh;
    (is_fixed ? kept : fresh).assign(cells, 1.0);
    use((is_fixed ? kept : fresh).data());
}

int main(int count, char **words)
{
    (void)words;
    std::vector<double> kept;
    for (int step = 0; step < 24; step++) {
        relax(kept, count > 1);
        BURN(0.04);
    }
    return 0;
}
