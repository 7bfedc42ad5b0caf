/* Memory and the kernel: page faults, the allocator, and the resident size. */
#include "sources/memory/memory.h"

const struct source memory_source = {
    .rules = RULES({rule_memory, BEARS_ALL}, {rule_kernel, BEARS_ALL}),
    .views = VIEWS(&memory_view, &resident_view, &nodes_view),
};
