/* Kernels whose cache misses are known. Usage: caches REPEATS KERNEL... */
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline, noclone)) static void

enum { SIZE = 1 << 18, SIDE = 512, STRIP = 32, SMALL = 112, LARGE = 1 << 28 };

static double *a, *b, *c;
static int *places;
static __thread double own[SIZE / 4];
static char *large;

KERNEL triad(void)
{
    for (int i = 0; i < SIZE; i++) /* triad */
        c[i] = a[i] + 0.5 * b[i];
}

KERNEL stencil(void)
{
    for (int i = SIDE; i < SIZE - SIDE; i++)
        c[i] = a[i - 1] + a[i + 1] + a[i - SIDE] + a[i + SIDE];
}

KERNEL transpose(void)
{
    for (int row = 0; row < SIDE; row++)
        for (int i = 0; i < SIDE; i++) /* transpose */
            c[i * SIDE + row] = a[row * SIDE + i];
}

KERNEL indirect(void)
{
    for (int i = 0; i < SIZE; i++) /* indirect */
        c[i] = a[places[i]] + b[0];
}

KERNEL small_product(void)
{
    for (int i = 0; i < SMALL; i++)
        for (int k = 0; k < SMALL; k++)
            for (int j = 0; j < SMALL; j++)
                c[i * SMALL + j] += a[i * SMALL + k] * b[k * SMALL + j];
}

KERNEL plain_product(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++) /* plain product */
                c[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
}

KERNEL strip_product(void)
{
    for (int strip = 0; strip < SIDE; strip += STRIP)
        for (int i = 0; i < SIDE; i++)
            for (int k = strip; k < strip + STRIP; k++)
                for (int j = 0; j < SIDE; j++) /* strip product */
                    c[i * SIDE + j] += a[i * SIDE + k] * b[k * SIDE + j];
}

/* Each of the rest misses once for each line of `a`, or writes each line of `c` to memory. */

__attribute__((target("avx2"))) KERNEL gather_256(void)
{
    __m256d sum = {0};
    __v4si indexes = (__v4si){0, 8, 16, 24} - SIZE / 2;
    /* An intrinsic would be a function of its own. */
    for (int i = 0; i < SIZE; i += 32, indexes += 32) {
        __m256d mask = {-1, -1, -1, -1};
        __asm__ volatile("vgatherdpd %1, (%2, %3, 8), %0"
                         : "+&x"(sum), "+&x"(mask)
                         : "r"(a + SIZE / 2), "x"(indexes)
                         : "memory");
    }
    c[0] = sum[0];
}

__attribute__((target("avx512f"))) KERNEL gather_512(void)
{
    __m512d sum = {0};
    __m512i indexes = {0, 8, 16, 24, 32, 40, 48, 56};
    for (int i = 0; i < SIZE; i += 64, indexes += 64) {
        register __m512i high __asm__("zmm29") = indexes;
        __asm__("kxnorw %%k0, %%k0, %%k1; vgatherqpd (%1,%2,8), %0%{%%k1%}"
                : "+&v"(sum)
                : "r"(a), "v"(high)
                : "k1", "memory");
    }
    c[0] = sum[0];
}

KERNEL string(void)
{
    void *at = a;
    size_t count = SIZE;
    __asm__ volatile("rep stosq" : "+D"(at), "+c"(count) : "a"(0) : "memory");
}

KERNEL own_storage(void)
{
    for (int pass = 0; pass < 4; pass++)
        for (long i = 0; i < SIZE / 4; i += 8)
            ((volatile double *)own)[i] = 1;
}

KERNEL streaming(void)
{
    for (int i = 0; i < SIZE; i += 2)
        __asm__("movntpd %1, %0" : "=m"(*(__m128d *)(c + i)) : "x"((__m128d){1, 1}));
}

KERNEL far_sweep(void)
{
    large = large ? large : calloc(LARGE, 1);
    for (long i = 0; i < LARGE; i += 64) /* far sweep */
        large[i]++;
}

static double *filled(void)
{
    double *values = aligned_alloc(4096, SIZE * sizeof *values);
    for (int i = 0; i < SIZE; i++)
        values[i] = 1;
    return values;
}

int main(int count, char **words)
{
#define NAMED(name) \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } kernels[] = {NAMED(triad),         NAMED(stencil),       NAMED(transpose),
                   NAMED(indirect),      NAMED(small_product), NAMED(plain_product),
                   NAMED(strip_product), NAMED(gather_256),    NAMED(gather_512),
                   NAMED(string),        NAMED(own_storage),   NAMED(streaming),
                   NAMED(far_sweep)};
    a = filled(), b = filled(), c = filled();
    places = malloc(SIZE * sizeof *places);
    for (unsigned i = 0, state = 1; i < SIZE; i++)
        places[i] = (int)((state = state * 1664525 + 1013904223) >> 8) % (SIZE / 16);
    for (int word = 2; word < count; word++)
        for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
            for (long left = strtol(words[1], NULL, 10);
                 left && !strcmp(words[word], kernels[k].name); left--)
                kernels[k].run();
    return 0;
}
