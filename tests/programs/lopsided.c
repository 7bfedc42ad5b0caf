/* lopsided threads|processes: of two workers, one computes and writes for ever, and one waits. */
#include <semaphore.h>

#include "planted/planted.h"

static void *work(void *number)
{
    static char data[1 << 20];
    sem_t never;
    sem_init(&never, 0, 0);
    if (*(int *)number)
        sem_wait(&never);
    for (int file = creat("data.bin", 0600); pwrite(file, data, sizeof data, 0) > 0;)
        BURN(0.002);
    return NULL;
}

int main(int count, char **words)
{
    if (!strcmp(words[count - 1], "threads"))
        run_two_threads(work);
    for (int child = 0; child < 2; child++)
        if (fork() == 0)
            return work(&child) != NULL;
    return wait(NULL) < 0;
}
