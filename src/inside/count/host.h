/* The runtime, as the code cache sees it. Set once, before any code is translated. */
#pragma once

#include "runtime/counter.h"

extern const struct counter_host *host __attribute__((visibility("hidden")));
