/* Loops with an obstacle or a waste that an expert would name. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) static void

enum { N = 1000, SIDE = 48, WIDE = 1000 };

double a[N], b[N], c[N], x[SIDE][SIDE], y[SIDE][SIDE], z[SIDE][SIDE], skew[WIDE][WIDE];
int n = N, side = SIDE, mode = 1, depth = 3;

KERNEL powers(void)
{
    for (int i = 0; i < n; i++) /* powers */
        c[i] = pow(a[i], 3.0);
}

KERNEL product(void)
{
    for (int i = 0; i < side; i++)
        for (int k = 0; k < side; k++)
            for (int j = 0; j < side; j++) /* product */
                z[i][j] += x[i][k] * y[k][j];
}

KERNEL divisions(void)
{
    for (int i = 0; i < n; i++) /* divisions */
        c[i] = 1 / a[i] + 2 / b[i] + 3 / (a[i] + b[i]) + a[i] / b[i];
}

KERNEL chain(void)
{
    for (int i = 1; i < n; i++) /* chain */
        c[i] = (0.5 * c[i - 1] + a[i]) * 0.5 + 1;
}

KERNEL switched(void)
{
    for (int i = 0; i < n; i++) { /* switched */
        if (mode == 2)            /* the switch */
            b[i] = exp(a[i]);
        c[i] = a[i] * b[i];
    }
}

KERNEL checked(void)
{
    for (int row = 0; row < side; row++) { /* checked */
        if (x[row][0] < 0)
            abort();
        for (int i = 0; i < side; i++)
            z[row][i] = sin(x[row][i] + i);
    }
}

KERNEL skewed(void)
{
    for (int i = 1; i < WIDE; i++)
        for (int row = 0; row < WIDE - 1; row++) /* skewed */
            skew[row][i] = 0.5 * skew[row + 1][i - 1] + 1;
}

/* One loop is open at several depths. */
KERNEL descend(int level) /* NOLINT(misc-no-recursion) */
{
    for (int i = 0; i < side; i++) { /* descends */
        c[level] += a[i];
        if (level && i % 8 == 0)
            descend(level - 1);
    }
}

KERNEL recursion(void)
{
    descend(depth);
}

int main(void)
{
    void (*const kernels[])(void) = {powers,   product, divisions, chain,
                                     switched, checked, skewed,    recursion};
    for (int i = 0; i < N; i++)
        a[i] = b[i] = 1.5 + i;
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
        for (clock_t end = clock() + CLOCKS_PER_SEC / 8; clock() < end;)
            for (int i = 0; i < (kernels[k] == skewed ? 1 : 100); i++)
                kernels[k]();
    return 0;
}
