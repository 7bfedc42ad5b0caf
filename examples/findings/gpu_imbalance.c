/* One device gets nine tenths of the work. -DFIXED gives each of the two a half. */
#include <eaves.h>

#include "device.h"

#define STEPS 60000000

int main(void)
{
    float x = 0.3F;
    struct device first = open_device(0, &x, sizeof x), second = open_device(1, &x, sizeof x);

    eaves_region_begin("solve");
#ifndef FIXED
    launch(first, STEPS / 10);
    launch(second, STEPS / 10 * 9);
#else
    launch(first, STEPS / 2);
    launch(second, STEPS / 2);
#endif
    check(clFlush(second.queue));
    check(clFinish(first.queue));
    check(clFinish(second.queue));
    eaves_region_end("solve");
    return 0;
}
