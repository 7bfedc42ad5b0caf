/* What the collector does for processes in containers; runtime/container.h is their side. They
 * share the node's folder with it, and maybe no other. So it copies the runtime there when asked,
 * and takes their binaries as open files. Not thread-safe. */
#pragma once

#include "node/gather.h"

/* Returns the socket on which binaries arrive, or -1. */
int containers_open(struct gathering *gathering);

/* Does all that has been asked for. */
void containers_serve(struct gathering *gathering, int listener);
