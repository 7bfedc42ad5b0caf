/* page_faults clear: a large array is allocated in each step. */
#include "planted.h"

#define SIZE (33 << 20)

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
    for (int step = 0; step < 24; step++) {
        scratch = scratch ? scratch : malloc(SIZE);
        clear(scratch);
        BURN(0.04);
        if (count == 1) {
            free(scratch);
            scratch = NULL;
        }
    }
    free(scratch);
    return 0;
}
