#include "model/schema.h"

#include <string.h>

/* ROW names the struct whose fields are being listed. */
#define NAMED(label, member, ...)                                     \
    {                                                                 \
        .name = (label), .offset = offsetof(ROW, member), __VA_ARGS__ \
    }
#define NUMBER(member) NAMED(#member, member, .optional = false)
#define OPTIONAL(member) NAMED(#member, member, .optional = true)
#define ONE_OF(member, count) NAMED(#member, member, .limit = (count))
#define TEXT(member) NAMED(#member, member, .type = FIELD_TEXT)
#define OPTIONAL_TEXT(member) NAMED(#member, member, .type = FIELD_TEXT, .optional = true)
#define REFERENCE(member, table) NAMED(#member, member, .references = #table)
#define OPTIONAL_REFERENCE(member, table) \
    NAMED(#member, member, .references = #table, .optional = true)
#define SINCE_2(member, ...) NAMED(#member, member, .since = 2, __VA_ARGS__)
#define SINCE_3(member, ...) NAMED(#member, member, .since = 3, __VA_ARGS__)
#define SINCE_4(member, ...) NAMED(#member, member, .since = 4, __VA_ARGS__)
#define REAL(member) NAMED(#member, member, .type = FIELD_REAL, .optional = true)
#define QUANTITY(label, quantity) ELEMENT(label, work.of[quantity])
#define FLOPS(label, precision)                                                     \
    QUANTITY(label "_scalar", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_SCALAR), \
        QUANTITY(label "_128", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_128),   \
        QUANTITY(label "_256", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_256),   \
        QUANTITY(label "_512", WORK_FLOPS + precision * WIDTH_COUNT + WIDTH_512)
#define ADDED(label, quantity) NAMED(label, work.of[quantity], .since = 3)
#define BY_LEVEL(label, first) \
    ADDED("l1_" label, first), ADDED("l2_" label, first + 1), ADDED("l3_" label, first + 2)
#define ELEMENT(label, member) NAMED(label, member, .optional = false)
#define STATE_TIME(name, key, ...) \
    , NAMED(#key, time[STATE_##name], .since = STATE_##name == STATE_GPU ? 3 : 0)
#define STATE_TIMES                        \
    ELEMENT("useful", time[STATE_USEFUL]), \
        ELEMENT("team_useful", time[STATE_TEAM_USEFUL]) EACH_STATE(STATE_TIME)
#define TABLE(list, ...)                                                          \
    {                                                                             \
#list, offsetof(struct result, list), sizeof(ROW), (const struct field[]) \
        {                                                                         \
            __VA_ARGS__,                                                          \
            {                                                                     \
                0                                                                 \
            }                                                                     \
        }                                                                         \
    }

/* clang-format off */
const struct schema_table schema[] = {
#define ROW struct result_run
    TABLE(runs, NAMED("run_id", id, .type = FIELD_TEXT), TEXT(command), TEXT(eaves_version),
          OPTIONAL(exit_code), ONE_OF(complete, 2), NUMBER(started), NUMBER(elapsed),
          NUMBER(sample_period), SINCE_2(kind, .limit = RUN_KIND_COUNT),
          SINCE_2(counts_complete, .limit = 2), SINCE_2(exact_masks, .limit = 2),
          SINCE_2(counted_region, .type = FIELD_TEXT, .optional = true),
          SINCE_4(unseen, .optional = false), SINCE_4(added, .optional = true),
          SINCE_4(doubt, .optional = true), SINCE_4(work_differs, .limit = DIFFERENCE_COUNT)),
#undef ROW
#define ROW struct result_node
    TABLE(nodes, TEXT(name), OPTIONAL(cores), OPTIONAL(cpus), NUMBER(available_cpus),
          SINCE_2(cpu_model, .type = FIELD_TEXT, .optional = true)),
#undef ROW
#define ROW struct result_process
    TABLE(processes, TEXT(name), REFERENCE(node, nodes), NUMBER(pid), OPTIONAL(rank),
          NUMBER(world_size), OPTIONAL_REFERENCE(job, processes), NUMBER(started), NUMBER(elapsed),
          OPTIONAL(startup), OPTIONAL(shutdown), ONE_OF(fate, FATE_COUNT), OPTIONAL(exit_code),
          OPTIONAL(signal), OPTIONAL_REFERENCE(last_site, sites),
          OPTIONAL_REFERENCE(last_context, contexts),
          SINCE_2(program, .references = "modules", .optional = true),
          SINCE_2(is_counted, .limit = 2), SINCE_3(pool, .references = "pools", .optional = true),
          SINCE_4(most_threads, .optional = false)),
#undef ROW
#define ROW struct result_thread
    TABLE(threads, REFERENCE(process, processes), NUMBER(tid), ONE_OF(role, ROLE_COUNT),
          NUMBER(lives), NUMBER(cpu), NUMBER(preempted), OPTIONAL_TEXT(cpus),
          SINCE_3(pooled, .optional = false)),
#undef ROW
#define ROW struct result_region
    TABLE(regions, TEXT(name), ONE_OF(has_stray_end, 2), ONE_OF(was_left_open, 2)),
#undef ROW
#define ROW struct result_region_member
    TABLE(region_members, NUMBER(region_set), REFERENCE(region, regions)),
#undef ROW
#define ROW struct result_process_time
    TABLE(process_times, REFERENCE(process, processes), REFERENCE(region, regions), NUMBER(calls),
          NUMBER(elapsed), NUMBER(threads), NUMBER(useful), NUMBER(mpi), NUMBER(imbalance),
          NUMBER(scheduling), NUMBER(serial), NUMBER(idle_during_mpi), NUMBER(resets),
          NUMBER(mpi_calls), NUMBER(parallel_regions), NUMBER(tasks),
          SINCE_3(cycles, .optional = true), SINCE_3(instructions, .optional = true),
          SINCE_3(gpu, .optional = false), SINCE_3(gpu_calls, .optional = false),
          SINCE_4(doubt, .optional = false)),
#undef ROW
#define ROW struct result_thread_time
    TABLE(thread_times, REFERENCE(thread, threads), OPTIONAL_REFERENCE(region, regions),
          OPTIONAL(calls), STATE_TIMES),
#undef ROW
#define ROW struct result_bucket
    TABLE(timeline, REFERENCE(thread, threads), ONE_OF(bucket, TIMELINE_BUCKETS), NUMBER(cpu),
          STATE_TIMES),
#undef ROW
#define ROW struct result_module
    TABLE(modules, TEXT(path), OPTIONAL_TEXT(build_id),
          SINCE_2(identity, .type = FIELD_TEXT, .optional = true)),
#undef ROW
#define ROW struct result_file
    TABLE(files, TEXT(path)),
#undef ROW
#define ROW struct result_function
    TABLE(functions, TEXT(name), ONE_OF(kind, FUNCTION_KIND_COUNT), REFERENCE(module, modules),
          OPTIONAL_REFERENCE(file, files), OPTIONAL(line), OPTIONAL(address),
          SINCE_4(work_differs, .limit = 2)),
#undef ROW
#define ROW struct result_context
    TABLE(contexts, OPTIONAL_REFERENCE(parent, contexts), REFERENCE(function, functions),
          OPTIONAL_REFERENCE(file, files), OPTIONAL(line), ONE_OF(inlined, 2),
          SINCE_2(part, .references = "loop_parts", .optional = true)),
#undef ROW
#define ROW struct result_sample
    TABLE(samples, REFERENCE(thread, threads), REFERENCE(context, contexts), NUMBER(region_set),
          NAMED("activity", state, .limit = STORED_STATE_COUNT), NUMBER(count), NUMBER(cpu), NUMBER(blocked),
          ELEMENT("idle", by_level[BUSY_IDLE]), ELEMENT("poor", by_level[BUSY_POOR]),
          ELEMENT("ok", by_level[BUSY_OK]), ELEMENT("ideal", by_level[BUSY_IDEAL]),
          ELEMENT("over", by_level[BUSY_OVER]), SINCE_3(gpu_idle, .optional = false),
          SINCE_4(added, .optional = false), SINCE_4(doubt, .optional = false),
          SINCE_4(stalled, .optional = false)),
#undef ROW
#define ROW struct result_site
    TABLE(sites, TEXT(name), ONE_OF(construct, CONSTRUCT_COUNT), REFERENCE(function, functions),
          OPTIONAL_REFERENCE(file, files), OPTIONAL(line), OPTIONAL(address)),
#undef ROW
#define ROW struct result_site_time
    TABLE(site_times, REFERENCE(site, sites), REFERENCE(thread, threads), NUMBER(region_set),
          NUMBER(calls), NUMBER(time), OPTIONAL(bytes), NUMBER(imbalance), NUMBER(scheduling),
          NUMBER(threads)),
#undef ROW
#define ROW struct result_source_line
    TABLE(source_lines, REFERENCE(file, files), NUMBER(line), TEXT(text)),
#undef ROW
#define ROW struct result_warning
    TABLE(warnings, TEXT(text)),
#undef ROW
#define ROW struct result_loop
    TABLE(loops, SINCE_2(parent, .references = "loops", .optional = true),
          REFERENCE(function, functions), OPTIONAL_REFERENCE(file, files), OPTIONAL(line),
          OPTIONAL(end_line), OPTIONAL(address)),
#undef ROW
#define ROW struct result_loop_part
    TABLE(loop_parts, SINCE_2(loop, .references = "loops"), ONE_OF(kind, PART_KIND_COUNT),
          NUMBER(address), ONE_OF(has_trips, 2), ONE_OF(has_entries, 2)),
#undef ROW
#define ROW struct result_work
    TABLE(work, SINCE_2(thread, .references = "threads"), REFERENCE(context, contexts),
          NUMBER(region_set), NUMBER(entries), NUMBER(trips), NUMBER(uncounted),
          FLOPS("half", PRECISION_HALF), FLOPS("single", PRECISION_SINGLE),
          FLOPS("double", PRECISION_DOUBLE), QUANTITY("x87", WORK_X87_FLOPS),
          QUANTITY("fused", WORK_FUSED_FLOPS), QUANTITY("masked", WORK_MASKED_FLOPS),
          QUANTITY("int_ops", WORK_INT_OPS), QUANTITY("vector_int_ops", WORK_VECTOR_INT_OPS),
          QUANTITY("bytes_loaded", WORK_BYTES_LOADED), QUANTITY("bytes_stored", WORK_BYTES_STORED),
          QUANTITY("local_bytes", WORK_LOCAL_BYTES), QUANTITY("instructions", WORK_INSTRUCTIONS),
          QUANTITY("loads", WORK_LOADS), QUANTITY("stores", WORK_STORES),
          QUANTITY("branches", WORK_BRANCHES),
          ADDED("fp_instructions", WORK_FP_INSTRUCTIONS), ADDED("traceable", WORK_TRACEABLE),
          ADDED("simulated", WORK_SIMULATED), BY_LEVEL("misses", WORK_MISSES),
          BY_LEVEL("write_backs", WORK_WRITE_BACKS), BY_LEVEL("doubts", WORK_DOUBTS),
          NAMED("inserted", work.of[WORK_INSERTED], .since = 4),
          NAMED("traced", work.of[WORK_TRACED], .since = 4),
          NAMED("doubted_operations", work.of[WORK_DOUBTED_OPERATIONS], .since = 4),
          NAMED("doubted_bytes", work.of[WORK_DOUBTED_BYTES], .since = 4)),
#undef ROW
#define ROW struct result_machine
    TABLE(machines, SINCE_2(cpu_model, .type = FIELD_TEXT), TEXT(host), TEXT(instruction_set),
          NUMBER(measured), NUMBER(packages), NUMBER(numa_nodes), NUMBER(cores), NUMBER(cpus),
          NAMED("l1_bytes", cache_bytes[0], .optional = true),
          NAMED("l2_bytes", cache_bytes[1], .optional = true),
          NAMED("l3_bytes", cache_bytes[2], .optional = true), SINCE_3(fork_time, .optional = true)),
#undef ROW
#define ROW struct result_roof
    TABLE(roofs, SINCE_2(roof, .limit = ROOF_COUNT), NUMBER(threads), NUMBER(per_second)),
#undef ROW
#define ROW struct result_group
    TABLE(groups, SINCE_3(name, .type = FIELD_TEXT), TEXT(summary), OPTIONAL(clock_hz),
          OPTIONAL(sockets), OPTIONAL(numa_nodes)),
#undef ROW
#define ROW struct result_event
    TABLE(events, SINCE_3(group, .references = "groups"), TEXT(name), TEXT(counter),
          ONE_OF(source, EVENT_SOURCE_COUNT), ONE_OF(is_for_socket, 2), OPTIONAL_TEXT(reason),
          OPTIONAL_TEXT(measure)),
#undef ROW
#define ROW struct result_metric
    TABLE(metrics, SINCE_3(group, .references = "groups"), TEXT(label), TEXT(formula)),
#undef ROW
#define ROW struct result_meter
    TABLE(meters, SINCE_3(thread, .references = "threads"), ONE_OF(kind, METER_KIND_COUNT),
          OPTIONAL_REFERENCE(region, regions), OPTIONAL_REFERENCE(group, groups), NUMBER(cpu),
          OPTIONAL(calls), OPTIONAL(began), OPTIONAL(time)),
#undef ROW
#define ROW struct result_event_count
    TABLE(event_counts, SINCE_3(meter, .references = "meters"), REFERENCE(event, events),
          ONE_OF(doubt, DOUBT_COUNT), REAL(count), REAL(running)),
#undef ROW
#define ROW struct result_event_sample
    TABLE(event_samples, SINCE_3(thread, .references = "threads"), REFERENCE(context, contexts),
          NUMBER(region_set), REFERENCE(event, events), REAL(count)),
#undef ROW
#define ROW struct result_timer
    TABLE(timers, SINCE_3(name, .type = FIELD_TEXT), TEXT(groups),
          OPTIONAL_REFERENCE(function, functions)),
#undef ROW
#define ROW struct result_timer_path
    TABLE(timer_paths, SINCE_3(thread, .references = "threads"),
          OPTIONAL_REFERENCE(parent, timer_paths), REFERENCE(timer, timers), NUMBER(calls),
          NUMBER(subroutines), NUMBER(exclusive), NUMBER(inclusive)),
#undef ROW
#define ROW struct result_timer_count
    TABLE(timer_counts, SINCE_3(path, .references = "timer_paths"), REFERENCE(event, events),
          REAL(exclusive), REAL(inclusive)),
#undef ROW
#define ROW struct result_statistic
    TABLE(statistics, SINCE_3(thread, .references = "threads"), TEXT(name),
          OPTIONAL_REFERENCE(path, timer_paths), NUMBER(count), REAL(least), REAL(most), REAL(sum),
          REAL(squares)),
#undef ROW
#define ROW struct result_note
    TABLE(notes, SINCE_3(process, .references = "processes"), TEXT(key), TEXT(value)),
#undef ROW
#define ROW struct result_tag
    TABLE(tags, SINCE_3(key, .type = FIELD_TEXT), TEXT(value)),
#undef ROW
#define ROW struct result_trace
    TABLE(traces, SINCE_3(thread, .references = "threads"), ONE_OF(tracing, TRACING_COUNT),
          NUMBER(windows), NUMBER(instructions), ELEMENT("l1_bytes", cache_bytes[0]),
          ELEMENT("l2_bytes", cache_bytes[1]), ELEMENT("l3_bytes", cache_bytes[2])),
#undef ROW
#define ROW struct result_traced_loop
    TABLE(traced_loops, SINCE_3(part, .references = "loop_parts"), NUMBER(traits), NUMBER(trips),
          NUMBER(longest_trips), ELEMENT("first_touched", first.touched),
          ELEMENT("first_written", first.written), ELEMENT("touched", longest.touched),
          ELEMENT("written", longest.written)),
#undef ROW
#define ROW struct result_dependence
    TABLE(dependences, SINCE_3(part, .references = "loop_parts"), ONE_OF(kind, DEPENDENCE_KIND_COUNT),
          OPTIONAL_REFERENCE(source, contexts), REFERENCE(sink, contexts), ONE_OF(in_memory, 2),
          ONE_OF(is_forward, 2), SINCE_3(reduction, .limit = REDUCTION_COUNT, .optional = true),
          OPTIONAL(least_distance), OPTIONAL(most_distance)),
#undef ROW
#define ROW struct result_access
    TABLE(accesses, SINCE_3(part, .references = "loop_parts"), REFERENCE(context, contexts),
          NUMBER(size), ONE_OF(reads, 2), ONE_OF(writes, 2), ONE_OF(pattern, PATTERN_COUNT),
          NUMBER(count), NUMBER(on_stack), REAL(stride), REAL(outer_stride), REAL(miss_rate)),
#undef ROW
#define ROW struct result_remark
    TABLE(remarks, SINCE_3(loop, .references = "loops"), ONE_OF(cause, CAUSE_COUNT), TEXT(compiler),
          TEXT(text)),
#undef ROW
#define ROW struct result_device
    TABLE(devices, SINCE_3(name, .type = FIELD_TEXT), REAL(dp_flops), REAL(sp_flops), REAL(bandwidth),
          REAL(link_bandwidth), REAL(memory), REAL(threads), REAL(launch_seconds)),
#undef ROW
#define ROW struct result_gpu
    TABLE(gpus, SINCE_3(process, .references = "processes"), TEXT(name),
          ONE_OF(interface, GPU_INTERFACE_COUNT), NUMBER(number), NUMBER(identity), REAL(dp_flops),
          REAL(sp_flops), REAL(bandwidth)),
#undef ROW
#define ROW struct result_gpu_time
    TABLE(gpu_times, SINCE_3(gpu, .references = "gpus"), REFERENCE(region, regions),
          ELEMENT("computing", own[DEVICE_COMPUTING]), ELEMENT("active", own[DEVICE_ACTIVE]),
          ELEMENT("first_computing", first[DEVICE_COMPUTING]),
          ELEMENT("first_active", first[DEVICE_ACTIVE])),
#undef ROW
#define ROW struct result_gpu_bucket
    TABLE(gpu_timeline, SINCE_3(gpu, .references = "gpus"), ONE_OF(bucket, TIMELINE_BUCKETS),
          ELEMENT("computing", time[DEVICE_COMPUTING]), ELEMENT("active", time[DEVICE_ACTIVE])),
#undef ROW
#define ROW struct result_gpu_call
    TABLE(gpu_calls, SINCE_3(thread, .references = "threads"), REFERENCE(context, contexts),
          NUMBER(region_set), NUMBER(calls), NUMBER(time)),
#undef ROW
#define ROW struct result_kernel
    TABLE(kernels, SINCE_3(name, .type = FIELD_TEXT)),
#undef ROW
#define ROW struct result_gpu_operation
    TABLE(gpu_operations, SINCE_3(gpu, .references = "gpus"), ONE_OF(kind, OPERATION_KIND_COUNT),
          OPTIONAL_REFERENCE(kernel, kernels), OPTIONAL_REFERENCE(context, contexts),
          NUMBER(region_set), NUMBER(calls), NUMBER(time), OPTIONAL(bytes),
          SINCE_4(replays, .optional = false), SINCE_4(replay_time, .optional = false)),
#undef ROW
#define ROW struct result_gpu_count
    TABLE(gpu_counts, SINCE_3(thread, .references = "threads"), OPTIONAL_REFERENCE(region, regions),
          OPTIONAL_REFERENCE(kernel, kernels), ONE_OF(interface, GPU_INTERFACE_COUNT),
          NUMBER(number), OPTIONAL_TEXT(metric), NUMBER(calls), NUMBER(counted_calls),
          OPTIONAL(time), REAL(value)),
#undef ROW
#define ROW struct result_pool
    TABLE(pools, SINCE_3(process, .references = "processes"), NUMBER(members), OPTIONAL(first_rank),
          OPTIONAL(last_rank)),
#undef ROW
#define ROW struct result_site_spread
    TABLE(site_spreads, SINCE_3(pool, .references = "pools"), REFERENCE(site, sites),
          OPTIONAL_REFERENCE(region, regions), NUMBER(ranks), NUMBER(least), NUMBER(most),
          REFERENCE(slowest, processes)),
#undef ROW
};
/* clang-format on */

const size_t schema_length = LENGTH(schema);

const struct schema_table *schema_named(const char *name)
{
    const struct schema_table *table = schema;
    while (strcmp(table->name, name) != 0)
        table++;
    return table;
}
