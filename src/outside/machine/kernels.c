/* Empty assembler statements keep each value in a register and hide it from the optimiser, so the
 * loops compile to just the instructions that they name. */
#include "machine/kernels.h"

#include <stdbool.h>

#if defined(__x86_64__)
#define VECTOR_REGISTER "v"
#else
#define VECTOR_REGISTER "w"
#endif

/* Enough independent chains to hide the latency of every unit, in 16 registers. */
#define CHAINS 12
#define UNROLLED 4
#define VECTORS_PER_STEP 8
#define UNROLL _Pragma("GCC unroll 48")
#define HIDE(value, place) __asm__ volatile("" : "+" place(value))

#define FUSED(chain) sums[chain] * one + zero
#define MIXED(chain) chain % 2 ? sums[chain] * one : sums[chain] + zero
#define ADDED(chain) sums[chain] + one

#define COMPUTE(name, attributes, type, lanes, place, step, per_lane)     \
    static attributes double name(long rounds)                            \
    {                                                                     \
        size_t operations = (size_t)UNROLLED * CHAINS * (lanes)*per_lane; \
        type zero = {0}, one = zero + 1, sums[CHAINS];                    \
        HIDE(zero, place);                                                \
        HIDE(one, place);                                                 \
        UNROLL for (int chain = 0; chain < CHAINS; chain++)               \
        {                                                                 \
            sums[chain] = one;                                            \
        }                                                                 \
        for (long round = rounds; round; round--) {                       \
            UNROLL for (int i = 0; i < UNROLLED * CHAINS; i++)            \
            {                                                             \
                int chain = i % CHAINS;                                   \
                sums[chain] = step(chain);                                \
                HIDE(sums[chain], place);                                 \
            }                                                             \
        }                                                                 \
        return (double)rounds * (double)operations;                       \
    }

/* The memory is cut into `arrays`, and each step does `accesses` for each of its vectors. Pointers
 * move, because an indexed store cannot use every address unit. */
#define STREAM(name, attributes, type, arrays, accesses, step)                           \
    static attributes double name(char *memory, size_t size, long rounds)                \
    {                                                                                    \
        size_t count = size / arrays / sizeof(type);                                     \
        for (long round = rounds; round; round--) {                                      \
            volatile type *a = (type *)memory, *b = a + count, *c = b + count, *end = b; \
            for (; a != end;                                                             \
                 a += VECTORS_PER_STEP, b += VECTORS_PER_STEP, c += VECTORS_PER_STEP) {  \
                HIDE(a, "r");                                                            \
                if (arrays > 1)                                                          \
                    HIDE(b, "r");                                                        \
                if (arrays > 2)                                                          \
                    HIDE(c, "r");                                                        \
                UNROLL for (int i = 0; i < VECTORS_PER_STEP; i++)                        \
                {                                                                        \
                    type value = step;                                                   \
                    HIDE(value, VECTOR_REGISTER);                                        \
                }                                                                        \
            }                                                                            \
        }                                                                                \
        return (double)rounds * (double)(count * sizeof(type) * accesses);               \
    }

#define FLOATING(name, attributes, set, step, per_lane)                                         \
    COMPUTE(set##_dp_##name, attributes, set##_doubles, sizeof(set##_doubles) / sizeof(double), \
            VECTOR_REGISTER, step, per_lane)                                                    \
    COMPUTE(set##_sp_##name, attributes, set##_floats, sizeof(set##_floats) / sizeof(float),    \
            VECTOR_REGISTER, step, per_lane)                                                    \
    COMPUTE(set##_dp_scalar_##name, attributes, double, 1, VECTOR_REGISTER, step, per_lane)     \
    COMPUTE(set##_sp_scalar_##name, attributes, float, 1, VECTOR_REGISTER, step, per_lane)

#define KERNELS(set, attributes, bytes, integer_bytes, has_fma)                             \
    typedef double set##_doubles __attribute__((vector_size(bytes)));                       \
    typedef float set##_floats __attribute__((vector_size(bytes)));                         \
    typedef unsigned set##_integers __attribute__((vector_size(integer_bytes)));            \
    FLOATING(fused, attributes, set, FUSED, 2)                                              \
    FLOATING(mixed, attributes, set, MIXED, 1)                                              \
    COMPUTE(set##_int_vector, attributes, set##_integers, integer_bytes / sizeof(unsigned), \
            VECTOR_REGISTER, ADDED, 1)                                                      \
    STREAM(set##_load, attributes, set##_doubles, 1, 1, a[i])                               \
    STREAM(set##_update, attributes, set##_doubles, 1, 2, a[i] = a[i])                      \
    STREAM(set##_add_to, attributes, set##_doubles, 2, 3, a[i] = a[i] + b[i])               \
    STREAM(set##_add, attributes, set##_doubles, 3, 3, a[i] = b[i] + c[i])                  \
    static const struct kernels set##_kernels = {                                           \
        #set,                                                                               \
        {                                                                                   \
            [ROOF_DP_FMA] = has_fma ? set##_dp_fused : NULL,                                \
            [ROOF_DP_VECTOR] = set##_dp_mixed,                                              \
            [ROOF_DP_SCALAR_FMA] = has_fma ? set##_dp_scalar_fused : NULL,                  \
            [ROOF_DP_SCALAR] = set##_dp_scalar_mixed,                                       \
            [ROOF_SP_FMA] = has_fma ? set##_sp_fused : NULL,                                \
            [ROOF_SP_VECTOR] = set##_sp_mixed,                                              \
            [ROOF_SP_SCALAR_FMA] = has_fma ? set##_sp_scalar_fused : NULL,                  \
            [ROOF_SP_SCALAR] = set##_sp_scalar_mixed,                                       \
            [ROOF_INT_VECTOR] = set##_int_vector,                                           \
            [ROOF_INT] = scalar_int,                                                        \
        },                                                                                  \
        {set##_load, set##_update, set##_add_to, set##_add},                                \
    };

COMPUTE(scalar_int, , uint64_t, 1, "r", ADDED, 1)

#if defined(__x86_64__)
KERNELS(avx512, __attribute__((target("avx512f,fma"))), 64, 64, true)
KERNELS(avx2, __attribute__((target("avx2,fma"))), 32, 32, true)
KERNELS(avx, __attribute__((target("avx"))), 32, 16, false)
KERNELS(sse2, , 16, 16, false)

const struct kernels *kernels_for_this_cpu(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &avx2_kernels;
    return __builtin_cpu_supports("avx") ? &avx_kernels : &sse2_kernels;
}
#else
KERNELS(neon, , 16, 16, true)

const struct kernels *kernels_for_this_cpu(void)
{
    return &neon_kernels;
}
#endif
