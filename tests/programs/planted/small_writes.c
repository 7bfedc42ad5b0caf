/* io save: each value has a write of its own. */
#include "planted.h"

#define VALUES 500000
static double values[VALUES];

static NAMED void save(int file, size_t at_once)
{
    for (size_t i = 0; i < VALUES; i += at_once)
        if (write(file, &values[i], at_once * sizeof *values) < 0)
            exit(1);
}

int main(int count, char **words)
{
    (void)words;
    BURN(0.3);
    save(creat("values.bin", 0600), count > 1 ? VALUES : 1);
    return unlink("values.bin");
}
