#include "result/machine_rows.h"

#include "model/schema.h"
#include "result/lists.h"

/* clang-format off */
#define ROW struct result_machine
STORED_TABLE(machines, SCOPE_RUN, FIELDS(
    TEXT_FIELD(cpu_model, KEY), TEXT_FIELD(host, SAME), TEXT_FIELD(instruction_set, SAME),
    NUMBER_FIELD(measured, SAME), NUMBER_FIELD(packages, SAME), NUMBER_FIELD(numa_nodes, SAME),
    NUMBER_FIELD(cores, SAME), NUMBER_FIELD(cpus, SAME),
    FIELD_AS("l1_bytes", cache_bytes[0], SAME, OPTIONAL),
    FIELD_AS("l2_bytes", cache_bytes[1], SAME, OPTIONAL),
    FIELD_AS("l3_bytes", cache_bytes[2], SAME, OPTIONAL), NUMBER_FIELD(fork_time, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_roof
STORED_TABLE(roofs, SCOPE_RUN, FIELDS(
    ONE_OF(roof, ROOF_COUNT, KEY), NUMBER_FIELD(threads, KEY), NUMBER_FIELD(per_second, MOST)));
#undef ROW

#define ROW struct result_group
STORED_TABLE(groups, SCOPE_CATALOGUE, FIELDS(
    TEXT_FIELD(name, KEY), TEXT_FIELD(summary, SAME), NUMBER_FIELD(clock_hz, SAME, OPTIONAL),
    NUMBER_FIELD(sockets, SAME, OPTIONAL), NUMBER_FIELD(numa_nodes, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_event
STORED_TABLE(events, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(group, groups, KEY), TEXT_FIELD(name, KEY), TEXT_FIELD(counter, SAME),
    ONE_OF(source, EVENT_SOURCE_COUNT, SAME), FLAG_FIELD(is_for_socket, SAME),
    TEXT_FIELD(reason, SAME, OPTIONAL), TEXT_FIELD(measure, SAME, OPTIONAL)));
#undef ROW
/* clang-format on */
