/* The host waits after each launch, though it reads nothing. -DFIXED waits once, at the end. */
#include <eaves.h>

#include "device.h"

int main(void)
{
    float x = 0.3F;
    struct device device = open_device(0, &x, sizeof x);

    eaves_region_begin("solve");
    for (int i = 0; i < 5000; i++) {
        launch(device, 8000);
#ifndef FIXED
        check(clFinish(device.queue));
#endif
    }
    check(clFinish(device.queue));
    eaves_region_end("solve");
    return 0;
}
