/* One function with several names, as libc's `free` is also `cfree`. */
#include "clocks.h"

__attribute__((noinline)) void solve(void)
{
    BURN(0.1);
}

void csolve(void) __attribute__((alias("solve")));
void old_solve(void) __attribute__((alias("solve")));
void solve64(void) __attribute__((alias("solve")));
void solve_v2(void) __attribute__((alias("solve")));

int main(void)
{
    solve();
}
