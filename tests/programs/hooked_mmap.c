/* Hooks mmap as UCX does, with a lock that it also holds around other calls. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clocks.h"

static pthread_rwlock_t events = PTHREAD_RWLOCK_INITIALIZER;

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (pthread_rwlock_rdlock(&events))
        abort();
    void *pages = (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
    pthread_rwlock_unlock(&events);
    return pages;
}

int main(void)
{
    pthread_rwlock_wrlock(&events);
    int failure = close(open("/dev/null", O_RDONLY));
    BURN(0.05);
    return pthread_rwlock_unlock(&events) || failure;
}
