/* The program looks every 150 ms whether a helper has finished. -DFIXED waits for the helper. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "orbit.h"

#define STEPS 8

int main(void)
{
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        sum += orbit(step, 25000000);
        pid_t helper = fork();
        if (helper == 0) {
            execlp("true", "true", NULL); /* in place of a script that converts the output */
            _exit(1);
        }
#ifndef FIXED
        do
            usleep(150000);
        while (waitpid(helper, NULL, WNOHANG) == 0);
#else
        waitpid(helper, NULL, 0);
#endif
    }
    printf("%.3f\n", sum);
    return 0;
}
