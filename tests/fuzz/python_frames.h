/* One of the targets of fuzz.c. It does not keep the data. For one thread. */
#pragma once

#include <stddef.h>

void python_frames(char *data, size_t size);
