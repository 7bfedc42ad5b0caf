/* The host and the device take turns at independent work. With -DFIXED they work at once. */
#include <eaves.h>

#include "device.h"
#include "orbit.h"

int main(void)
{
    float x = 0.3F;
    struct device device = open_device(0, &x, sizeof x);
    double sum = 0;

    eaves_region_begin("solve");
#ifndef FIXED
    sum += orbit(0, 25000000);
    launch(device, 70000000);
#else
    launch(device, 70000000);
    check(clFlush(device.queue));
    sum += orbit(0, 25000000);
#endif
    check(clFinish(device.queue));
    eaves_region_end("solve");
    printf("%.3f\n", sum);
    return 0;
}
