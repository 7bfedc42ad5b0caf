#include "passes/advice/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_remark
STORED_TABLE(remarks, SCOPE_RUN, FIELDS(
    REFERENCE(loop, loops, KEY), ONE_OF(cause, REMARK_CAUSE_COUNT, SAME), FIELD(compiler, SAME),
    FIELD(text, SAME)));
#undef ROW

#define ROW struct result_device
STORED_TABLE(devices, SCOPE_RUN, FIELDS(
    FIELD(name, KEY), REAL_FIELD(dp_flops, SAME), REAL_FIELD(sp_flops, SAME),
    REAL_FIELD(bandwidth, SAME), REAL_FIELD(link_bandwidth, SAME), REAL_FIELD(memory, SAME),
    REAL_FIELD(threads, SAME), REAL_FIELD(launch_seconds, SAME)));
#undef ROW
/* clang-format on */
