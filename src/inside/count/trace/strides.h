/* How each access of a loop moves. Only for the thread that has the window open. */
#pragma once

#include "count/trace/edges.h"
#include "count/trace/scripts.h"

/* The access is in the level's own code. */
void strides_add(struct script_access *access, const struct level *level, const struct use *use);
