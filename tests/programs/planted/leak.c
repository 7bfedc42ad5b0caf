/* memory_growth snapshot: each step's copy is never freed. */
#include "planted.h"

#define SIZE (2 << 20)

static NAMED void *snapshot(void *reused)
{
    void *copy = memset(reused ? reused : malloc(SIZE), 1, SIZE);
    use(copy);
    return copy;
}

int main(int count, char **words)
{
    (void)words;
    void *copy = NULL;
    for (int step = 0; step < 200; step++) {
        copy = snapshot(count > 1 ? copy : NULL);
        BURN(0.003);
    }
    free(copy);
    return 0;
}
