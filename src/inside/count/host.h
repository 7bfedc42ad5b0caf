/* The runtime, as the code cache sees it. Set once, before any code is translated. */
#pragma once

#include "runtime/code_cache.h"

extern const struct code_cache_host *host __attribute__((visibility("hidden")));
