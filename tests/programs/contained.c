/* Works in two threads and in a child, then says which libc it had. It builds with any. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clocks.h"

static __attribute__((noinline)) void *in_thread(void *unused)
{
    BURN(0.08);
    return unused;
}

static __attribute__((noinline)) void in_child(void)
{
    BURN(0.08);
}

int main(int count, char **words)
{
    if (count > 1) {
        in_child();
        return 0;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (!fork()) {
        execl(words[0], words[0], "child", NULL);
        _exit(1);
    }
    int status = 1;
    wait(&status);
    char version[32] = "another libc";
    confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
    puts(version);
    return status != 0;
}
