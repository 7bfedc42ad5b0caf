#include "sources/accesses/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_trace
STORED_TABLE(traces, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), ONE_OF(tracing, TRACING_COUNT, KEY),
    FIELD(windows, SUM), FIELD(instructions, SUM),
    FIELD_AS("l1_bytes", cache_bytes[0], SAME), FIELD_AS("l2_bytes", cache_bytes[1], SAME),
    FIELD_AS("l3_bytes", cache_bytes[2], SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_traced_loop
STORED_TABLE(traced_loops, SCOPE_PROCESS, FIELDS(
    REFERENCE(part, loop_parts, KEY), FIELD(traits, KEY), FIELD(trips, SUM),
    FIELD(longest_trips, MOST), FIELD_AS("first_touched", first.touched, MOST),
    FIELD_AS("first_written", first.written, MOST), FIELD_AS("touched", longest.touched, MOST),
    FIELD_AS("written", longest.written, MOST),
    ONE_OF(proof, PROOF_COUNT, KEY), REFERENCE(doubted, contexts, SAME, OPTIONAL),
    REAL_FIELD(divisions, SAME), REAL_FIELD(chain_cycles, SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_dependence
STORED_TABLE(dependences, SCOPE_PROCESS, FIELDS(
    REFERENCE(part, loop_parts, KEY), ONE_OF(kind, DEPENDENCE_KIND_COUNT, KEY),
    REFERENCE(source, contexts, KEY, OPTIONAL), REFERENCE(sink, contexts, KEY),
    FLAG_FIELD(in_memory, KEY), FLAG_FIELD(is_forward, LEAST),
    FLAG_FIELD(on_stack, LEAST), FLAG_FIELD(moves, MOST), FLAG_FIELD(is_stored, MOST),
    ONE_OF(direction, DIRECTION_COUNT, SAME),
    ONE_OF(reduction, REDUCTION_COUNT, KEY, OPTIONAL),
    FIELD(least_distance, LEAST, OPTIONAL),
    FIELD(most_distance, MOST, OPTIONAL)), .is_joined = true);
#undef ROW

#define ROW struct result_access
STORED_TABLE(accesses, SCOPE_PROCESS, FIELDS(
    REFERENCE(part, loop_parts, KEY), REFERENCE(context, contexts, KEY), FIELD(size, KEY),
    FLAG_FIELD(reads, KEY), FLAG_FIELD(writes, KEY), ONE_OF(pattern, PATTERN_COUNT, KEY),
    FIELD(count, SUM), FIELD(on_stack, SUM), REAL_FIELD(stride, SAME),
    REAL_FIELD(outer_stride, SAME), REAL_FIELD(miss_rate, SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_extent
STORED_TABLE(extents, SCOPE_PROCESS, FIELDS(
    REFERENCE(part, loop_parts, KEY), FIELD(low, KEY), FIELD(high, MOST),
    FLAG_FIELD(writes, KEY)), .is_joined = true);
#undef ROW
/* clang-format on */

const struct result_trace *result_analysed(const struct result *result)
{
    const struct result_trace *longest = NULL;
    LIST_EACH (trace, result->traces)
        if (trace->tracing == TRACING_WINDOWS &&
            (!longest || trace->instructions > longest->instructions))
            longest = trace;
    return longest;
}
