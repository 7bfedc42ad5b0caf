// Prints the nanoseconds of an empty Kokkos kernel; with an argument, of four with their own
// labels.
#include <Kokkos_Core.hpp>

#include "batches.h"

constexpr int kernels = 20000;
static int last_label;

static double batch()
{
    static const char *const labels[] = {"flux", "update", "residual", "boundary"};
    double began = now();
    for (int i = 0; i < kernels; i++)
        Kokkos::parallel_for(labels[i & last_label], 1, [](int) { __asm__ volatile(""); });
    return (now() - began) / kernels * 1e9;
}

int main(int argc, char **argv)
{
    Kokkos::initialize(argc, argv);
    last_label = argc > 1 ? 3 : 0;
    printf("%f\n", median_of(batch, 51));
    Kokkos::finalize();
}
