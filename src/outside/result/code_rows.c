#include "result/code_rows.h"

#include "model/schema.h"
#include "result/lists.h"

/* clang-format off */
#define QUANTITY(label, quantity) FIELD_AS(label, work.of[quantity], SUM)
#define FLOPS(label, precision)                                                     \
    QUANTITY(label "_scalar", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_SCALAR), \
    QUANTITY(label "_128", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_128),       \
    QUANTITY(label "_256", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_256),       \
    QUANTITY(label "_512", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_512)
#define BY_LEVEL(label, first) \
    QUANTITY("l1_" label, first), QUANTITY("l2_" label, first + 1), QUANTITY("l3_" label, first + 2)

#define ROW struct result_module
STORED_TABLE(modules, SCOPE_CATALOGUE, FIELDS(
    FIELD(path, SAME), FIELD(build_id, SAME, OPTIONAL),
    FIELD(identity, KEY, OPTIONAL)), .is_joined = true);
#undef ROW

#define ROW struct result_file
STORED_TABLE(files, SCOPE_CATALOGUE, FIELDS(
    FIELD(path, KEY)), .is_joined = true);
#undef ROW

#define ROW struct result_function
STORED_TABLE(functions, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), ONE_OF(kind, FUNCTION_KIND_COUNT, SAME), REFERENCE(module, modules, KEY),
    REFERENCE(file, files, KEY, OPTIONAL), FIELD(line, SAME, OPTIONAL),
    FIELD(address, SAME, OPTIONAL), FLAG_FIELD(work_differs, SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_loop
STORED_TABLE(loops, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(parent, loops, KEY, OPTIONAL), REFERENCE(function, functions, KEY),
    REFERENCE(file, files, KEY, OPTIONAL), FIELD(line, KEY, OPTIONAL),
    FIELD(end_line, SAME, OPTIONAL),
    FIELD(address, KEY, OPTIONAL)), .is_joined = true);
#undef ROW

#define ROW struct result_loop_part
STORED_TABLE(loop_parts, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(loop, loops, KEY), ONE_OF(kind, PART_KIND_COUNT, KEY), FIELD(address, KEY),
    FLAG_FIELD(has_trips, KEY), FLAG_FIELD(has_entries, SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_context
STORED_TABLE(contexts, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(parent, contexts, KEY, OPTIONAL), REFERENCE(function, functions, KEY),
    REFERENCE(file, files, KEY, OPTIONAL), FIELD(line, KEY, OPTIONAL),
    FLAG_FIELD(inlined, KEY), REFERENCE(part, loop_parts, KEY, OPTIONAL),
    FIELD(construct, SAME)), .is_joined = true);
#undef ROW

#define ROW struct result_sample
STORED_TABLE(samples, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    FIELD_AS("activity", state, KEY, .limit = STORED_STATE_COUNT), FIELD(count, SUM),
    FIELD(cpu, SUM), FIELD(blocked, SUM), FIELD_AS("idle", by_level[BUSY_IDLE], SUM),
    FIELD_AS("poor", by_level[BUSY_POOR], SUM), FIELD_AS("ok", by_level[BUSY_OK], SUM),
    FIELD_AS("ideal", by_level[BUSY_IDEAL], SUM), FIELD_AS("over", by_level[BUSY_OVER], SUM),
    FIELD(gpu_idle, SUM), FIELD(added, SUM), FIELD(doubt, SUM),
    FIELD(stalled, SUM), ONE_OF(cause, CAUSE_COUNT, KEY), FIELD(wall, SUM), FIELD(no_core, SUM),
    FIELD(kernel, SUM), FIELD(faults, SUM), FIELD(grown, SUM)));
#undef ROW

#define ROW struct result_moment
STORED_TABLE(moments, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    ONE_OF(step, MOMENT_STEPS, KEY), FIELD(count, SUM), FIELD(cpu, SUM)));
#undef ROW

#define ROW struct result_subject
STORED_TABLE(subjects, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY)));
#undef ROW

#define ROW struct result_blocking
STORED_TABLE(blockings, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    ONE_OF(operation, OPERATION_COUNT, KEY), REFERENCE(subject, subjects, KEY, OPTIONAL),
    REFERENCE(holder, contexts, KEY, OPTIONAL), FIELD(calls, SUM), FIELD(time, SUM),
    FIELD(bytes, SUM), FIELD(small_calls, SUM), FIELD(most_bytes, MOST)));
#undef ROW

#define ROW struct result_site
STORED_TABLE(sites, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), ONE_OF(construct, CONSTRUCT_COUNT, SAME),
    REFERENCE(function, functions, KEY), REFERENCE(file, files, KEY, OPTIONAL),
    FIELD(line, KEY, OPTIONAL), FIELD(address, KEY, OPTIONAL),
    ONE_OF(role, SITE_ROLE_COUNT, SAME)));
#undef ROW

#define ROW struct result_site_time
STORED_TABLE(site_times, SCOPE_POOLED, FIELDS(
    REFERENCE(site, sites, KEY), REFERENCE(thread, threads, KEY), REGION_SET,
    FIELD(calls, SUM), FIELD(time, SUM), FIELD(bytes, SUM, OPTIONAL),
    FIELD(imbalance, SUM), FIELD(scheduling, SUM), FIELD(threads, MOST),
    FIELD_AS("under_16", sizes[0], SUM), FIELD_AS("under_256", sizes[1], SUM),
    FIELD_AS("under_4k", sizes[2], SUM), FIELD_AS("under_64k", sizes[3], SUM),
    FIELD_AS("under_1m", sizes[4], SUM), FIELD_AS("under_16m", sizes[5], SUM),
    FIELD_AS("larger", sizes[6], SUM)));
#undef ROW

#define ROW struct result_delay
STORED_TABLE(delays, SCOPE_RUN, FIELDS(
    REFERENCE(site, sites, KEY), REGION_SET, ONE_OF(kind, WAIT_TRANSFER, KEY),
    REFERENCE(context, contexts, KEY, OPTIONAL), ONE_OF(cause, CAUSE_COUNT, KEY, OPTIONAL),
    FLAG_FIELD(is_transfer, KEY), FIELD(time, SUM), FIELD(turns, SUM),
    REFERENCE(process, processes, SAME, OPTIONAL), FIELD(of_process, SAME)));
#undef ROW

#define ROW struct result_site_spread
STORED_TABLE(site_spreads, SCOPE_RUN, FIELDS(
    REFERENCE(pool, pools, KEY), REFERENCE(site, sites, KEY),
    REFERENCE(region, regions, KEY, OPTIONAL), FIELD(ranks, SUM), FIELD(least, LEAST),
    FIELD(most, MOST), REFERENCE(slowest, processes, SAME)));
#undef ROW

#define ROW struct result_work
STORED_TABLE(work, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    FIELD(entries, SUM), FIELD(trips, SUM), FIELD(uncounted, SUM),
    FLOPS("half", PRECISION_HALF), FLOPS("single", PRECISION_SINGLE),
    FLOPS("double", PRECISION_DOUBLE), QUANTITY("x87", WORK_X87_FLOPS),
    QUANTITY("fused", WORK_FUSED_FLOPS), QUANTITY("masked", WORK_MASKED_FLOPS),
    QUANTITY("int_ops", WORK_INT_OPS), QUANTITY("vector_int_ops", WORK_VECTOR_INT_OPS),
    QUANTITY("bytes_loaded", WORK_BYTES_LOADED), QUANTITY("bytes_stored", WORK_BYTES_STORED),
    QUANTITY("local_bytes", WORK_LOCAL_BYTES), QUANTITY("instructions", WORK_INSTRUCTIONS),
    QUANTITY("loads", WORK_LOADS), QUANTITY("stores", WORK_STORES),
    QUANTITY("branches", WORK_BRANCHES), QUANTITY("fp_instructions", WORK_FP_INSTRUCTIONS),
    QUANTITY("traceable", WORK_TRACEABLE), QUANTITY("simulated", WORK_SIMULATED),
    BY_LEVEL("misses", WORK_MISSES), BY_LEVEL("write_backs", WORK_WRITE_BACKS),
    BY_LEVEL("doubts", WORK_DOUBTS), QUANTITY("inserted", WORK_INSERTED),
    QUANTITY("traced", WORK_TRACED), QUANTITY("doubted_operations", WORK_DOUBTED_OPERATIONS),
    QUANTITY("doubted_bytes", WORK_DOUBTED_BYTES)), .is_joined = true);
#undef ROW

#define ROW struct result_source_line
STORED_TABLE(source_lines, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(file, files, KEY), FIELD(line, KEY),
    FIELD(text, SAME)), .is_joined = true);
#undef ROW
/* clang-format on */
