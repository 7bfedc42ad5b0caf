/* system_calls draw: each random number comes from the kernel. */
#include <sys/syscall.h>

#include "planted.h"

static NAMED void draw(unsigned *number)
{
    if (syscall(SYS_getrandom, number, sizeof *number, 0) < 0)
        exit(1);
}

int main(int count, char **words)
{
    (void)words;
    unsigned number = 0;
    BURN(0.3);
    for (int i = 0; i < 1000000; i++) {
        if (count == 1 || i == 0)
            draw(&number);
        number = number * 1664525 + 1013904223;
    }
    use(&number);
    return 0;
}
