/* The data go to the device and back in each step. With -DFIXED they stay there. */
#include <eaves.h>

#include "device.h"

#define STEPS 250

static float field[4000000];

static void upload(struct device device)
{
    check(clEnqueueWriteBuffer(device.queue, device.data, CL_TRUE, 0, sizeof field, field, 0, NULL,
                               NULL));
}

static void download(struct device device)
{
    check(clEnqueueReadBuffer(device.queue, device.data, CL_TRUE, 0, sizeof field, field, 0, NULL,
                              NULL));
}

int main(void)
{
    for (size_t i = 0; i < sizeof field / sizeof *field; i++)
        field[i] = 0.3F;
    struct device device = open_device(0, field, sizeof field);

    eaves_region_begin("solve");
#ifndef FIXED
    for (int step = 0; step < STEPS; step++) {
        upload(device);
        launch(device, 1000000);
        download(device);
    }
#else
    upload(device);
    for (int step = 0; step < STEPS; step++)
        launch(device, 1000000);
    download(device);
#endif
    eaves_region_end("solve");
    return 0;
}
