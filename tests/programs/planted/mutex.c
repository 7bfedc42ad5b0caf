/* lock_contention update_table: two threads work with a mutex held. */
#include "planted.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_fixed;

static NAMED void update_table(void)
{
    if (is_fixed)
        BURN(0.004);
    pthread_mutex_lock(&table_lock);
    if (!is_fixed)
        BURN(0.004);
    pthread_mutex_unlock(&table_lock);
}

static void *work(void *number)
{
    for (int i = 0; i < 80; i++) {
        update_table();
        BURN(0.001);
    }
    return number;
}

int main(int count, char **words)
{
    (void)words;
    is_fixed = count > 1;
    run_two_threads(work);
    return 0;
}
