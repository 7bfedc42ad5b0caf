/* The CPU's nominal clock, for the formulas of groups. */
#pragma once

/* The rate of the CPU's tick clock on x86, else the highest that the kernel names; 0 if unknown. It
 * takes 20 ms the first time. Not thread-safe. */
double nominal_clock_hz(void);
