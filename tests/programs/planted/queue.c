/* healthy: a balanced pool takes its work from a queue. */
#include "planted.h"

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static int left = 400;

static void *work(void *number)
{
    for (bool has_work = true; has_work;) {
        pthread_mutex_lock(&queue_lock);
        has_work = left-- > 0;
        pthread_mutex_unlock(&queue_lock);
        BURN(0.002);
    }
    return number;
}

int main(void)
{
    run_two_threads(work);
    return 0;
}
