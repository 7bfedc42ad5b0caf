/* A double for an OpenACC runtime that has a GPU, with its user. It prints the time of the run and
 * of the constructs. */
#include <dlfcn.h>
#include <stdio.h>

#include "../clocks.h"

enum { COMPUTE_START = 16, COMPUTE_END, EVENTS = 32, DEVICE_NVIDIA = 5 };

typedef void callback(const int *event, const void *details, const void *api);
typedef void registrar(int event, callback *function, int how);

static callback *callbacks[EVENTS];

static void add(int event, callback *function, int how)
{
    (void)how;
    callbacks[event] = function;
}

int main(void)
{
    void (*connect)(registrar *, registrar *, void *) = dlsym(RTLD_DEFAULT, "acc_register_library");
    connect(add, NULL, NULL);
    double began = now(), inside = 0;
    for (int step = 0; step < 5; step++) {
        BURN(0.04);
        inside -= now();
        callbacks[COMPUTE_START]((int[]){COMPUTE_START, 16, 201711, DEVICE_NVIDIA}, NULL, NULL);
        BURN(0.04);
        callbacks[COMPUTE_END]((int[]){COMPUTE_END, 16, 201711, DEVICE_NVIDIA}, NULL, NULL);
        inside += now();
    }
    printf("%f %f\n", now() - began, inside);
    return 0;
}
