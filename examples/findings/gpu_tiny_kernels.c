/* Each launch has almost no work. -DFIXED does the same work in a thousandth of the launches. */
#include <eaves.h>

#include "device.h"

int main(void)
{
    float x = 0.3F;
    struct device device = open_device(0, &x, sizeof x);

    eaves_region_begin("solve");
#ifndef FIXED
    for (int i = 0; i < 20000; i++)
        launch(device, 500);
#else
    for (int i = 0; i < 20; i++)
        launch(device, 500000);
#endif
    check(clFinish(device.queue));
    eaves_region_end("solve");
    return 0;
}
