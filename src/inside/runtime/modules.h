/* The segment's list of the files that code ran from. Lock-free and async-signal-safe. */
#pragma once

#include "runtime/objects.h"
#include "segment/layout.h"

/* The record for an object, added on first use; NULL if there is no room. A file keeps its record
 * when it is unloaded and loaded elsewhere. May change errno. */
const struct segment_module *module_of(const struct object *object);

/* The offset of a new record for a file that is no object; 0 if there is no room. */
uint32_t module_of_path(const char *path);

enum module_role module_role_of(const struct object *object);

/* In the child of a fork. */
void modules_forget(void);
