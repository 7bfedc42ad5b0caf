/* The line of an instruction, from the three forms of CPython's table. Pure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `unit` counts instructions of two bytes. Returns 0 for one that has no line. */
int64_t python_line(unsigned minor, const uint8_t *table, size_t size, int64_t first_line,
                    int64_t unit);
