"""Adds up a series. With the argument `fixed`, it imports Numba and SciPy only for a long one."""

import sys

TERMS = 100_000

if "fixed" not in sys.argv or TERMS > 10_000_000:
    import numba  # noqa: F401
    import scipy.signal  # noqa: F401

print(f"{sum(1 / term**2 for term in range(1, TERMS)):.5f}")
