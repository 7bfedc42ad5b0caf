"""Estimates pi by the midpoint rule. With the argument `fixed`, numpy runs the loop."""

import sys

import numpy

STEPS = 10_000_000
BLOCK = 10_000


def integrate() -> float:
    total = 0.0
    for step in range(STEPS):
        total += 4 / (1 + ((step + 0.5) / STEPS) ** 2)
    return total / STEPS


def integrate_arrays() -> float:
    total = 0.0
    for first in range(0, STEPS, BLOCK):
        places = (numpy.arange(first, first + BLOCK) + 0.5) / STEPS
        total += float(numpy.sum(4 / (1 + places**2)))
    return total / STEPS


print(f"{integrate_arrays() if 'fixed' in sys.argv else integrate():.9f}")
