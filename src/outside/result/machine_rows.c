#include "result/machine_rows.h"

#include "model/schema.h"
#include "result/lists.h"

/* clang-format off */
#define ROW struct result_machine
STORED_TABLE(machines, SCOPE_RUN, FIELDS(
    FIELD(cpu_model, KEY), FIELD(host, SAME), FIELD(instruction_set, SAME),
    FIELD(measured, SAME), FIELD(packages, SAME), FIELD(numa_nodes, SAME),
    FIELD(cores, SAME), FIELD(cpus, SAME),
    FIELD_AS("l1_bytes", cache_bytes[0], SAME, OPTIONAL),
    FIELD_AS("l2_bytes", cache_bytes[1], SAME, OPTIONAL),
    FIELD_AS("l3_bytes", cache_bytes[2], SAME, OPTIONAL), FIELD(fork_time, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_roof
STORED_TABLE(roofs, SCOPE_RUN, FIELDS(
    ONE_OF(roof, ROOF_COUNT, KEY), FIELD(threads, KEY), FIELD(per_second, MOST)));
#undef ROW

#define ROW struct result_group
STORED_TABLE(groups, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), FIELD(summary, SAME), FIELD(clock_hz, SAME, OPTIONAL),
    FIELD(sockets, SAME, OPTIONAL), FIELD(numa_nodes, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_event
STORED_TABLE(events, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(group, groups, KEY), FIELD(name, KEY), FIELD(counter, SAME),
    ONE_OF(source, EVENT_SOURCE_COUNT, SAME), FLAG_FIELD(is_for_socket, SAME),
    FIELD(reason, SAME, OPTIONAL), FIELD(measure, SAME, OPTIONAL)));
#undef ROW
/* clang-format on */
