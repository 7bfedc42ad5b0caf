#include "sources/gpu/probe/sharing.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "metrics/gpus.h"
#include "runtime/process.h"
#include "segment/launchers.h"

struct shared_device {
    uint64_t is_ready;
    pthread_mutex_t lock;
    struct coverage coverages[DEVICE_STATE_COUNT];
};

static void prepare(struct shared_device *device)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&device->lock, &attributes);
    device->is_ready = true;
}

struct shared_device *sharing_open(uint64_t identity)
{
    char path[sizeof process.node.path + 32];
    struct shared_device *device = MAP_FAILED;
    if (launched_task().size < 2 && process.segment.header->world_size < 2)
        return NULL;
    snprintf(path, sizeof path, "%s/device-%016lx", process.node.path, identity);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    /* A page that a full file system could not back would raise SIGBUS. */
    if (file >= 0 && !flock(file, LOCK_EX) && !fallocate(file, 0, 0, sizeof *device))
        device = mmap(NULL, sizeof *device, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (device != MAP_FAILED && !device->is_ready)
        prepare(device);
    if (file >= 0) {
        flock(file, LOCK_UN);
        close(file);
    }
    if (device == MAP_FAILED)
        process_count_loss(LOSS_GPU_ROOM);
    return device == MAP_FAILED ? NULL : device;
}

/* A rank that died with the lock may have left anything there. */
struct coverage *sharing_lock(struct shared_device *device)
{
    if (pthread_mutex_lock(&device->lock) != EOWNERDEAD)
        return device->coverages;
    for (int state = 0; state < DEVICE_STATE_COUNT; state++) {
        device->coverages[state].before = device->coverages[state].after = 0;
        device->coverages[state].horizon = clock_now();
    }
    pthread_mutex_consistent(&device->lock);
    return device->coverages;
}

void sharing_unlock(struct shared_device *device)
{
    pthread_mutex_unlock(&device->lock);
}
