/* Parallel regions with no annotation. LLVM's OpenMP would report each as a frame of ITT's. */
#include "../clocks.h"

int main(void)
{
#pragma omp parallel num_threads(2)
    BURN(0.01);
}
