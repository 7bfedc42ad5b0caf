/* What the runtime changes in the loader's tables. Call these from one thread at a time, while no
 * other loads a library. They may change errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Changes a word of a loaded object's data, even one that the loader has sealed. */
bool bindings_write(uintptr_t *slot, uintptr_t value);
