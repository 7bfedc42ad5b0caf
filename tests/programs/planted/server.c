/* healthy: one thread waits for requests, and one wakes now and then to log. */
#include <poll.h>

#include "planted.h"

static void *serve(void *unused)
{
    poll(NULL, 0, -1);
    return unused;
}

static void *keep_log(void *unused)
{
    while (!usleep(10000))
        BURN_IN_STEPS(0.0003, 1000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    pthread_create(&thread, NULL, keep_log, NULL);
    BURN(0.5);
    return 0;
}
