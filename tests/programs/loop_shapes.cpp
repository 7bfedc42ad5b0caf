// Loops of many shapes, each marked with a comment. Only `heavy` takes any time.
#include <cstdio>
#include <vector>

#include "clocks.h"

#define APART __attribute__((noinline))

static volatile double sink;
static volatile int hundred = 100;

static inline __attribute__((always_inline)) void inner(int count)
{
    for (int i = 0; i < count; i++) // inlined
        sink = sink + 1;
}

static APART void nest(int count)
{
    for (int i = 0; i < count; i++) { // around inlined
        inner(i + 1);
        sink = sink * 0.5;
    } // end of nest
}

static APART void over_vector(const std::vector<double> &values)
{
    for (double value : values) // range
        sink = sink + value;
}

static APART void with_switch(int count)
{
    for (int i = 0; i < count; i++) { // switch
        switch (i % 8) {
        case 0:
            sink = sink + 1;
            break;
        case 1:
            sink = sink * 2;
            break;
        case 2:
            sink = sink - 3;
            break;
        case 3:
            sink = sink / 4;
            break;
        case 4:
            sink = sink * 5;
            break;
        default:
            sink = 6 - sink;
        }
    }
}

static APART void callee()
{
    for (int i = 0; i < hundred * 1000; i++) // heavy
        sink = sink * 0.5;
}

int main()
{
    for (int round = 0; round < hundred / 20; round++) { // rounds
        nest(hundred);
        over_vector(std::vector<double>(hundred));
        with_switch(hundred);
    }
    double began = cpu_now();
    while (cpu_now() < began + 0.3) // caller
        callee();
    printf("%f\n", cpu_now() - began);
}
