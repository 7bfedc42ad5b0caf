/* Runs every roof's kernel that this CPU can, and prints its name and the work that it claims. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../src/outside/machine/kernels.c" // NOLINT: the other instruction sets are private to it

#define ROUNDS 1000

static void run_all(const struct kernels *kernels)
{
    static _Alignas(64) char memory[2 * STREAM_UNIT];
    Dl_info self;
    dladdr(memory, &self);
    for (int i = 0; i < ROOF_L1 + STREAM_KINDS; i++) {
        char *code =
            i < ROOF_L1 ? (char *)kernels->compute[i] : (char *)kernels->streams[i - ROOF_L1];
        if (!code || (i == ROOF_INT && kernels != &sse2_kernels))
            continue;
        printf("%016tx %s %.0f\n", code - (char *)self.dli_fbase,
               i < ROOF_INT_VECTOR ? "flops"
               : i < ROOF_L1       ? "int_ops"
                                   : "bytes",
               i < ROOF_L1 ? kernels->compute[i](ROUNDS)
                           : kernels->streams[i - ROOF_L1](memory, sizeof memory, ROUNDS));
    }
}

int main(void)
{
    run_all(&sse2_kernels);
    if (__builtin_cpu_supports("avx"))
        run_all(&avx_kernels);
    if (__builtin_cpu_supports("avx2"))
        run_all(&avx2_kernels);
    if (__builtin_cpu_supports("avx512f"))
        run_all(&avx512_kernels);
    return 0;
}
