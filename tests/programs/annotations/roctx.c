/* ROCTX's ranges; with LIBRARY, a library for them whose answers nobody else would give. It prints
 * how long "outer" and "span" lasted, and the answers. */
#include <stdint.h>
#include <stdio.h>

#include "../clocks.h"

#ifdef LIBRARY
int roctxRangePushA(const char *label)
{
    return *label;
}

int roctxRangePop(void)
{
    return 42;
}

uint64_t roctxRangeStartA(const char *label)
{
    return 1000 + (uint64_t)*label;
}

void roctxRangeStop(uint64_t id)
{
    printf("%lu ", id);
}
#else
int roctxRangePushA(const char *label), roctxRangePop(void);
uint64_t roctxRangeStartA(const char *label);
void roctxRangeStop(uint64_t id);

int main(void)
{
    roctxRangePop();
    roctxRangeStop(7);
    double began = now();
    int pushed = roctxRangePushA("outer");
    BURN(0.02);
    double started = now();
    uint64_t span = roctxRangeStartA("span");
    int popped = roctxRangePop();
    double middle = now();
    BURN(0.03);
    roctxRangeStop(span);
    double ended = now();
    for (int i = 0; i < 300; i++)
        roctxRangePushA("deep");
    for (int i = 0; i < 300; i++)
        roctxRangePop();
    printf("%d %d %f %f\n", pushed, popped, middle - began, ended - started);
}
#endif
