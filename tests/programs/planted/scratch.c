/* page_faults clear: a large array is allocated in each step. */
#include <malloc.h>

#include "planted.h"

#define SIZE (4 << 20)

static NAMED void clear(char *scratch)
{
    for (size_t i = 0; i < SIZE; i += 4096)
        scratch[i] = 0;
    use(scratch);
}

int main(int count, char **words)
{
    (void)words;
    char *scratch = NULL;
    mallopt(M_MMAP_THRESHOLD, SIZE / 2);
    for (int step = 0; step < 200; step++) {
        scratch = scratch ? scratch : malloc(SIZE);
        clear(scratch);
        BURN(0.0047);
        if (count == 1) {
            free(scratch);
            scratch = NULL;
        }
    }
    free(scratch);
    return 0;
}
