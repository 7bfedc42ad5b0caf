/* Small values that are found by a space and a key. Hold the regions' lock. A value starts zeroed,
 * and keeps its address until it is removed. Keeps errno. */
#pragma once

#include "runtime/guest.h"

#define KEYED_SIZE 48

/* NULL if there is none. */
void *key_find(word space, uint64_t key);
/* Finds or adds. NULL, with a counted loss, if there is no room. */
void *key_add(word space, uint64_t key);
void key_remove(word space, uint64_t key);
