/* crowd COUNT: writes that many files, each from another call path, while two threads fight over
 * that many locks. Prints its peak memory in megabytes. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "batches.h"

#define MOST 100000
#define PATH_BITS 17

static pthread_mutex_t locks[MOST];

/* With two functions that call each other, the bits of the number choose the path. */
static __attribute__((noinline)) int write_by(int number, int bit);

static __attribute__((noinline)) int detour(int number, int bit)
{
    return write_by(number, bit) * 3;
}

static int write_by(int number, int bit)
{
    if (bit < PATH_BITS)
        return (number >> bit & 1 ? detour(number, bit + 1) : write_by(number, bit + 1)) ^ bit;
    char name[64];
    snprintf(name, sizeof name, "crowd-%c%c%c-%d", 'a' + number % 26, 'a' + number / 26 % 26,
             'a' + number / 676 % 26, number);
    int file = open(name, O_CREAT | O_WRONLY, 0600);
    int written = (int)write(file, name, 1);
    close(file);
    unlink(name);
    return written;
}

static void *visit_all(void *count)
{
    for (int i = 0; i < *(int *)count; i++) {
        pthread_mutex_lock(&locks[i]);
        if (write_by(i, 0) == -1)
            perror("crowd");
        pthread_mutex_unlock(&locks[i]);
    }
    return NULL;
}

int main(int count, char **words)
{
    int files = count == 2 ? (int)strtol(words[1], NULL, 10) % MOST : 0;
    pthread_t other;
    pthread_create(&other, NULL, visit_all, &files);
    visit_all(&files);
    pthread_join(other, NULL);
    printf("%.3f\n", peak_megabytes());
    return 0;
}
