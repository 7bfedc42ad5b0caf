"""Two functions that Numba compiles, under a third. Prints the time of each."""

import time

import numba


@numba.njit
def heavy(x):
    for _ in range(150_000_000):
        x = x * 0.999 + 1
    return x


@numba.njit
def light(x):
    for _ in range(50_000_000):
        x = x * 0.998 + 2
    return x


def solve():
    for function in (heavy, light):
        function.compile("(float64,)")
        began = time.thread_time()
        function(1.0)
        print(time.thread_time() - began)


solve()
