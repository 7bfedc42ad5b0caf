/* page_faults relax: a large vector is made in each step. */
#include <malloc.h>
#include <vector>

#include "planted.h"

static const size_t cells = 4 << 17;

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
    mallopt(M_MMAP_THRESHOLD, cells * sizeof(double) / 2);
    for (int step = 0; step < 200; step++) {
        relax(kept, count > 1);
        BURN(0.0047);
    }
    return 0;
}
