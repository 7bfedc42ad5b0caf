/* serial decode: a parent waits for the batches of its only loader. */
#include "planted.h"

#define BATCHES 24

static NAMED void decode(void)
{
    BURN(0.025);
}

int main(int count, char **words)
{
    (void)words;
    int ends[2], loaders = count > 1 ? 2 : 1;
    char batch = 0;
    if (pipe(ends))
        return 1;
    BURN(0.04);
    for (int loader = 0; loader < loaders; loader++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < BATCHES / loaders; i++) {
            decode();
            (void)!write(ends[1], &batch, 1);
        }
        _exit(0);
    }
    for (int i = 0; i < BATCHES; i++)
        (void)!read(ends[0], &batch, 1);
    return 0;
}
