/* Loops whose right advice is known. A comment gives each one's name, verdicts and dependence, for
 * a build with -O2 -mavx2 -mfma -fno-tree-vectorize. With -DADVISED the advice is applied. Usage:
 * advice SCALE [KERNEL...]; it prints the seconds that each kernel took. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline, noclone)) static double
#define TEXT(words) #words
#ifdef ADVISED
#define OMP(words) _Pragma(TEXT(omp words))
#else
#define OMP(words)
#endif

enum { N = 1000, SIDE = 1000, ROWS = 400, BODIES = 4000, STREAM = 6000000 };

typedef double pair __attribute__((vector_size(16)));
typedef double quad __attribute__((vector_size(32)));

struct link {
    struct link *next;
    double value;
};

static double *a, *b, *c, *shifted, *grid, *other, *far;
static int *shuffled, *bins, n = N, three = 3, side = SIDE;
static struct link *list;
static unsigned long seed = 1;

KERNEL axpy(void)
{
    double *restrict x = a, *restrict y = b;
    OMP(simd)
    for (int i = 0; i < n; i++) /* axpy: vectorize; none_observed */
        y[i] += 1e-9 * x[i];
    return y[0];
}

KERNEL may_alias(void)
{
    OMP(simd)
    for (int i = 0; i < n; i++) /* may_alias: vectorize; none_observed */
        c[i] = a[i] * b[i] + a[i];
    return c[0];
}

KERNEL dot(void)
{
    double sum = 0;
    OMP(simd reduction(+ : sum))
    for (int i = 0; i < n; i++) /* dot: vectorize; reduction */
        sum += a[i] * b[i];
    return sum;
}

KERNEL largest(void)
{
    double most = 0;
    OMP(simd reduction(max : most))
    for (int i = 0; i < n; i++) /* largest: vectorize; reduction */
        most = a[i] > most ? a[i] : most;
    return most;
}

KERNEL polynomial(void)
{
    OMP(simd)
    for (int i = 0; i < n; i++) { /* polynomial: vectorize; none_observed */
        double x = a[i], square = x * x;
        c[i] = (((0.1 * square + 0.2) * square + 0.3) * square + 0.4) * x + 0.5 * square;
    }
    return c[0];
}

KERNEL conditional(void)
{
    for (int i = 0; i < n; i++) /* conditional: vectorize; none_observed */
        c[i] = a[i] > 0.5 ? 2 * a[i] + b[i] : b[i] * b[i];
    return c[0];
}

KERNEL reads_ahead(void)
{
    OMP(simd)
    for (int i = 0; i < n - 1; i++) /* reads_ahead: vectorize; carried */
        c[i] = 0.5 * c[i + 1] + a[i];
    return c[0];
}

KERNEL far_recurrence(void)
{
    OMP(simd safelen(64))
    for (int i = 64; i < n; i++) /* far_recurrence: vectorize; carried */
        c[i] = 0.5 * c[i - 64] + a[i];
    return c[0];
}

KERNEL smooth(void)
{
    double *restrict from = a, *restrict to = c;
    for (int i = 1; i < n - 1; i++) /* smooth: vectorize; none_observed */
        to[i] = 0.25 * (from[i - 1] + from[i + 1]) + 0.5 * from[i];
    return to[1];
}

KERNEL whole_numbers(void)
{
    int sum = 0;
    OMP(simd reduction(+ : sum))
    for (int i = 0; i < n; i++) /* whole_numbers: vectorize; reduction */
        sum += (bins[i] ^ shuffled[i]) * 3;
    return sum;
}

KERNEL gather(void)
{
    for (int i = 0; i < n; i++) { /* gather: vectorize; none_observed */
        double x = a[shuffled[i]], y = x * x + 1;
        c[i] = ((((y * 0.1 + 0.2) * y + 0.3) * y + 0.4) * y + 0.5) * (y * x + 0.7) * (y + x);
    }
    return c[0];
}

KERNEL exponential(void)
{
    for (int i = 0; i < n; i++) /* exponential: vectorize; none_observed */
        c[i] = exp(a[i]);
    return c[0];
}

KERNEL narrow(void)
{
    pair *x = (pair *)a, *y = (pair *)c;
    for (int i = 0; i < n / 2; i++) /* narrow: vectorize; none_observed */
        y[i] = (x[i] * x[i] + 1) * x[i];
    return c[0];
}

KERNEL wide(void)
{
    quad *x = (quad *)a, *y = (quad *)c;
    for (int i = 0; i < n / 4; i++) /* wide: leave; none_observed */
        y[i] = (x[i] * x[i] + 1) * x[i];
    return c[0];
}

KERNEL recurrence(void)
{
    double *restrict x = a, *restrict y = c;
    for (int i = 1; i < n; i++) /* recurrence: leave; carried */
        y[i] = 0.5 * y[i - 1] + x[i];
    return y[1];
}

KERNEL does_alias(void)
{
    for (int i = 0; i < n - 1; i++) /* does_alias: leave; carried */
        shifted[i] = 0.5 * c[i] + a[i];
    return c[1];
}

KERNEL running_sum(void)
{
    double sum = 0;
    for (int i = 0; i < n; i++) { /* running_sum: leave; carried */
        sum += a[i];
        c[i] = sum;
    }
    return sum;
}

KERNEL overwrites_first(void)
{
    for (int i = 0; i < n - 1; i++) { /* overwrites_first: leave; carried */
        c[i] = a[i] * a[i];
        b[i] = 0.5 * c[i + 1] + 0.25;
    }
    return b[0];
}

KERNEL histogram(void)
{
    for (int i = 0; i < n; i++) /* histogram: leave; carried */
        c[bins[i]] += a[i];
    return c[0];
}

KERNEL scatter(void)
{
    for (int i = 0; i < n; i++) /* scatter: leave; carried */
        c[bins[i]] = 2 * a[i] + 1;
    return c[0];
}

KERNEL chase(void)
{
    double sum = 0;
    for (struct link *link = list; link; link = link->next) /* chase: leave; carried */
        sum += link->value;
    return sum;
}

KERNEL search(void)
{
    int i = 0;
    while (a[i] * b[i] >= 0) /* search: leave; carried */
        i++;
    return i;
}

KERNEL compact(void)
{
    int kept = 0;
    for (int i = 0; i < n; i++) /* compact: leave; carried */
        if (a[i] > 0.5)
            c[kept++] = 2 * a[i];
    return kept;
}

KERNEL skips(void)
{
    for (int i = 0; i < n - 1; i++) { /* skips: leave; carried */
        c[i] = 2 * a[i];
        if (a[i] > 0.7)
            c[++i] = 0;
    }
    return c[0];
}

KERNEL holds_last(void)
{
    double last = 0;
    for (int i = 0; i < n; i++) { /* holds_last: leave; carried */
        if (bins[i] < 4)
            last = b[i];
        c[i] = last * a[i];
    }
    return last;
}

KERNEL draw(void)
{
    seed = seed * 6364136223846793005UL + 1442695040888963407UL;
    return (double)(seed >> 40) / (1 << 24);
}

KERNEL draws(void)
{
    for (int i = 0; i < n; i++) /* draws: leave; carried */
        c[i] = a[i] * draw();
    return c[0];
}

KERNEL shape(double x)
{
    return ((x * 0.3 + 0.2) * x + 0.1) / (x + 2);
}

KERNEL calls(void)
{
    for (int i = 0; i < n; i++) /* calls: leave; none_observed */
        c[i] = shape(a[i]);
    return c[0];
}

KERNEL few_trips(void)
{
    double carried = 0;
    for (int first = 0; first + 3 < n; first += 3) {
        for (int i = first; i < first + three; i++) /* few_trips: leave; none_observed */
            c[i] = a[i] * b[i] + carried;
        carried = 0.5 * c[first];
    }
    return carried;
}

KERNEL stream(void)
{
    for (int i = 0; i < STREAM; i++) /* stream: thread; none_observed */
        far[i] = far[i + STREAM] + 0.5 * far[i + 2 * STREAM];
    return far[0];
}

KERNEL rows(void)
{
    OMP(parallel for)
    for (int row = 0; row < ROWS; row++) /* rows: thread; none_observed */
        for (int i = 1; i < side; i++)   /* row: leave; carried */
            grid[row * SIDE + i] = 0.5 * grid[row * SIDE + i - 1] + a[i];
    return grid[1];
}

KERNEL solve(double *column)
{
    double factors[SIDE] = {0};
    for (int i = 1; i < side; i++)
        factors[i] = 1 / (4 - factors[i - 1] * column[i]);
    for (int i = side - 2; i >= 0; i--)
        column[i] = 0.5 - 0.5 * factors[i] * column[i + 1];
    return column[0];
}

KERNEL columns(void)
{
    double sum = 0;
    OMP(parallel for reduction(+ : sum))
    for (int column = 0; column < ROWS / 4; column++) /* columns: thread; reduction */
        sum += solve(other + (size_t)column * SIDE);
    return sum;
}

KERNEL sweep(void)
{
    for (int row = 1; row < ROWS / 4; row++) /* sweep: leave; carried */
        for (int i = 1; i < side; i++)       /* sweep_row: leave; carried */
            grid[row * SIDE + i] =
                0.4 * (grid[row * SIDE + i - 1] + grid[(row - 1) * SIDE + i]) + 1;
    return grid[1];
}

KERNEL across(void)
{
#ifdef ADVISED
    for (int row = 0; row < side; row++)
        for (int i = 0; i < side; i++)
#else
    for (int i = 0; i < side; i++)           /* across_outer: thread; none_observed */
        for (int row = 0; row < side; row++) /* across: improve_locality; none_observed */
#endif
            grid[row * SIDE + i] = 0.5 * grid[row * SIDE + i] + other[row * SIDE + i];
    return grid[1];
}

KERNEL transpose(void)
{
    for (int row = 0; row < 1024; row++) /* transpose_outer: thread; none_observed */
        for (int i = 0; i < 1024; i++)   /* transpose: improve_locality; none_observed */
            far[i * 1024 + row] = far[STREAM + row * 1024 + i];
    return far[1];
}

KERNEL bodies(void)
{
    for (int i = 0; i < BODIES; i++) { /* bodies: thread offload; none_observed */
        double force = 0;
        for (int j = 0; j < BODIES; j++) { /* pairs: vectorize; reduction */
            double distance = other[i] - other[j], square = distance * distance + 1;
            force += distance * ((square * 0.1 + 0.2) * square + 0.3) * square;
        }
        grid[i] = force;
    }
    return grid[0];
}

static const struct {
    const char *name;
    double (*run)(void);
    int steps;
} kernels[] = {
#define STEPS(name, steps) \
    {                      \
#name, name, steps \
    }
    STEPS(axpy, 90000),        STEPS(may_alias, 90000),
    STEPS(dot, 50000),         STEPS(largest, 90000),
    STEPS(polynomial, 50000),  STEPS(conditional, 60000),
    STEPS(reads_ahead, 90000), STEPS(far_recurrence, 90000),
    STEPS(smooth, 70000),      STEPS(whole_numbers, 90000),
    STEPS(gather, 35000),      STEPS(exponential, 12000),
    STEPS(narrow, 160000),     STEPS(wide, 300000),
    STEPS(recurrence, 35000),  STEPS(does_alias, 15000),
    STEPS(running_sum, 50000), STEPS(overwrites_first, 60000),
    STEPS(histogram, 50000),   STEPS(scatter, 80000),
    STEPS(chase, 35000),       STEPS(search, 70000),
    STEPS(compact, 60000),     STEPS(holds_last, 60000),
    STEPS(draws, 30000),       STEPS(calls, 30000),
    STEPS(few_trips, 25000),   STEPS(stream, 8),
    STEPS(rows, 80),           STEPS(columns, 80),
    STEPS(sweep, 200),         STEPS(across, 20),
    STEPS(transpose, 10),      STEPS(bodies, 4),
    STEPS(skips, 60000),
};

static double *filled(size_t count)
{
    double *values = aligned_alloc(64, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = draw();
    return values;
}

static void prepare(void)
{
    a = filled(N + 8), b = filled(N + 8), c = filled(N + 8), shifted = c + 1;
    grid = filled((size_t)SIDE * SIDE), other = filled((size_t)SIDE * SIDE);
    far = memset(malloc(sizeof *far * 3 * STREAM), 0x3f, sizeof *far * 3 * STREAM);
    shuffled = malloc(N * sizeof *shuffled), bins = malloc(N * sizeof *bins);
    list = calloc(N, sizeof *list);
    for (int i = 0; i < N; i++) {
        shuffled[i] = i * 7 % N;
        bins[i] = (int)(16 * draw());
        list[i] = (struct link){i + 1 < N ? &list[i + 1] : NULL, a[i]};
    }
    a[N] = -1;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **words)
{
    double scale = count > 1 ? strtod(words[1], NULL) : 1, state = 0;
    /* The compiler must not know the trips. */
    __asm__("" : "+m"(n), "+m"(three), "+m"(side));
    prepare();
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        int is_asked = count <= 2;
        for (int i = 2; i < count; i++)
            is_asked |= !strcmp(words[i], kernels[k].name);
        double began = now();
        for (int step = 0; is_asked && step < scale * kernels[k].steps; step++) {
            state = 0.5 * state + kernels[k].run();
            __asm__ volatile("" ::: "memory");
        }
        if (is_asked)
            printf("%s %.6f\n", kernels[k].name, now() - began);
    }
    return !isfinite(state);
}
