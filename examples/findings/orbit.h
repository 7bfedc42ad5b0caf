/* The computation that the examples share. */
#pragma once

/* Follows the logistic map from a starting point. Each step needs the one before, and takes a few
 * nanoseconds, so the number of steps says how much work a call is. */
static inline double orbit(long start, long steps)
{
    double x = 1.0 / (double)(start + 3);
    for (long step = 0; step < steps; step++)
        x = 3.9 * x * (1 - x);
    return x;
}
