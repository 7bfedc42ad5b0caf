/* off_cpu receive: input comes late through a pipe. */
#include "planted.h"

static NAMED char receive(int pipe)
{
    char byte = 0;
    return read(pipe, &byte, 1) == 1 ? byte : 0;
}

int main(int count, char **words)
{
    (void)words;
    int ends[2];
    if (pipe(ends))
        return 1;
    if (fork() == 0) {
        for (int i = 0; i < 10; i++) {
            usleep(count > 1 ? 0 : 60000);
            (void)!write(ends[1], "x", 1);
        }
        _exit(0);
    }
    for (int i = 0; i < 10 && receive(ends[0]); i++)
        BURN(0.03);
    return 0;
}
