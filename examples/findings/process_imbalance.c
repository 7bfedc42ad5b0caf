/* Two worker processes get a block of the cases each, and later cases are harder. -DFIXED deals the
 * cases out in turn. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "orbit.h"

#define CASES 100
#define WORKERS 2

static int owner_of(int number)
{
#ifndef FIXED
    return number * WORKERS / CASES;
#else
    return number % WORKERS;
#endif
}

int main(void)
{
    for (int worker = 0; worker < WORKERS; worker++) {
        if (fork() != 0)
            continue;
        double sum = 0;
        for (int number = 0; number < CASES; number++)
            if (owner_of(number) == worker)
                sum += orbit(number, 50000L * number);
        return sum < 0;
    }
    while (wait(NULL) > 0)
        ;
    printf("%d cases\n", CASES);
    return 0;
}
