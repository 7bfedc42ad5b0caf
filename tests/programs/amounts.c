/* amounts [avx2] [avx512]: instructions whose work depends on data. Each function runs 100 times.
 */
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

#define ONCE __attribute__((noinline, noclone, target("avx2")))
#define WIDE __attribute__((noinline, noclone, target("avx512f")))

static char from[1000] = "twelve bytes", to[1000];
static double numbers[64];

static __attribute__((noinline)) void copy_string(void)
{
    void *source = from, *target = to;
    size_t count = sizeof to;
    __asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
}

static __attribute__((noinline)) size_t scan_string(void)
{
    void *text = from;
    size_t count = -1;
    __asm__ volatile("repne scasb" : "+D"(text), "+c"(count) : "a"(0) : "memory", "cc");
    return ~count;
}

static __attribute__((noinline)) long double extended(void)
{
    long double sum;
    __asm__ volatile("fld1; fldpi; fmul %%st, %%st; faddp; fsqrt" : "=t"(sum));
    return sum;
}

/* Two of four lanes. */
static ONCE void gather(void)
{
    __asm__ volatile("vpxor %%xmm1, %%xmm1, %%xmm1; vpcmpeqd %%xmm10, %%xmm10, %%xmm10\n"
                     "vgatherdpd %%ymm10, (%0,%%xmm1,8), %%ymm0"
                     :
                     : "r"(numbers)
                     : "xmm0", "xmm1", "xmm10");
}

/* Three of eight lanes, while the flags hold a comparison. */
static WIDE int masked(void)
{
    char is_below = 0;
    __asm__ volatile("kmovw %2, %%k1; vpxor %%xmm1, %%xmm1, %%xmm1; cmp $0xfff, %2\n"
                     "vaddpd (%1), %%zmm0, %%zmm0%{%%k1%}\n"
                     "vscatterdpd %%zmm0, (%1,%%ymm1,8)%{%%k1%}; setb %0"
                     : "=q"(is_below)
                     : "r"(numbers), "r"(0xf13)
                     : "xmm0", "xmm1", "k1", "memory", "cc");
    return is_below;
}

int main(int count, char **words)
{
    long double sum = 0;
    for (int i = 0; i < 100; i++) {
        copy_string();
        sum += scan_string() + extended();
        for (int word = 1; word < count; word++) {
            if (!strcmp(words[word], "avx2"))
                gather();
            else
                sum += masked();
        }
    }
    return printf("%Lg\n", sum) < 0;
}
