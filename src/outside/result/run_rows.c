#include "result/run_rows.h"

#include "model/schema.h"
#include "result/lists.h"

/* clang-format off */
#define STATE_TIME(name, key, ...) , FIELD_AS(#key, time[STATE_##name], SUM)
#define STATE_TIMES                              \
    FIELD_AS("useful", time[STATE_USEFUL], SUM), \
    FIELD_AS("team_useful", time[STATE_TEAM_USEFUL], SUM) EACH_STATE(STATE_TIME)

#define ROW struct result_run
STORED_TABLE(runs, SCOPE_RUN, FIELDS(
    FIELD_AS("run_id", id, KEY, .type = FIELD_TEXT), TEXT_FIELD(command, SAME),
    TEXT_FIELD(eaves_version, SAME), NUMBER_FIELD(exit_code, SAME, OPTIONAL),
    FLAG_FIELD(complete, SAME), NUMBER_FIELD(started, SAME), NUMBER_FIELD(elapsed, SAME),
    NUMBER_FIELD(sample_period, SAME), ONE_OF(kind, RUN_KIND_COUNT, SAME),
    FLAG_FIELD(counts_complete, SAME), FLAG_FIELD(exact_masks, SAME),
    TEXT_FIELD(counted_region, SAME, OPTIONAL), NUMBER_FIELD(unseen, SAME),
    NUMBER_FIELD(added, SAME, OPTIONAL), NUMBER_FIELD(doubt, SAME, OPTIONAL),
    ONE_OF(work_differs, DIFFERENCE_COUNT, SAME)));
#undef ROW

#define ROW struct result_node
STORED_TABLE(nodes, SCOPE_CATALOGUE, FIELDS(
    TEXT_FIELD(name, KEY), NUMBER_FIELD(cores, MOST, OPTIONAL), NUMBER_FIELD(cpus, MOST, OPTIONAL),
    NUMBER_FIELD(available_cpus, MOST), TEXT_FIELD(cpu_model, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_process
STORED_TABLE(processes, SCOPE_PROCESS, FIELDS(
    TEXT_FIELD(name, SAME), REFERENCE(node, nodes, KEY), NUMBER_FIELD(pid, KEY),
    NUMBER_FIELD(rank, SAME, OPTIONAL), NUMBER_FIELD(world_size, SAME),
    REFERENCE(job, processes, SAME, OPTIONAL), NUMBER_FIELD(started, KEY),
    NUMBER_FIELD(elapsed, SAME), NUMBER_FIELD(startup, SAME, OPTIONAL),
    NUMBER_FIELD(shutdown, SAME, OPTIONAL), ONE_OF(fate, FATE_COUNT, SAME),
    NUMBER_FIELD(exit_code, SAME, OPTIONAL), NUMBER_FIELD(signal, SAME, OPTIONAL),
    REFERENCE(last_site, sites, SAME, OPTIONAL), REFERENCE(last_context, contexts, SAME, OPTIONAL),
    REFERENCE(program, modules, SAME, OPTIONAL), FLAG_FIELD(is_counted, SAME),
    REFERENCE(pool, pools, SAME, OPTIONAL), NUMBER_FIELD(most_threads, SAME)));
#undef ROW

#define ROW struct result_pool
STORED_TABLE(pools, SCOPE_RUN, FIELDS(
    REFERENCE(process, processes, KEY), NUMBER_FIELD(members, SUM),
    NUMBER_FIELD(first_rank, SAME, OPTIONAL), NUMBER_FIELD(last_rank, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_packed_process
STORED_TABLE(packed_processes, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FLAG_FIELD(is_whole, SAME),
    NUMBER_FIELD(rows, SAME, .type = FIELD_BYTES)));
#undef ROW

#define ROW struct result_thread
STORED_TABLE(threads, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), NUMBER_FIELD(tid, SAME), ONE_OF(role, ROLE_COUNT, KEY),
    NUMBER_FIELD(lives, SUM), NUMBER_FIELD(cpu, SUM), NUMBER_FIELD(preempted, SUM),
    TEXT_FIELD(cpus, SAME, OPTIONAL), NUMBER_FIELD(pooled, SUM)));
#undef ROW

#define ROW struct result_region
STORED_TABLE(regions, SCOPE_CATALOGUE, FIELDS(
    TEXT_FIELD(name, KEY), FLAG_FIELD(has_stray_end, MOST),
    FLAG_FIELD(was_left_open, MOST)), .is_joined = true);
#undef ROW

#define ROW struct result_region_member
STORED_TABLE(region_members, SCOPE_RUN, FIELDS(
    REGION_SET, REFERENCE(region, regions, KEY)), .is_joined = true);
#undef ROW

#define ROW struct result_process_time
STORED_TABLE(process_times, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), REFERENCE(region, regions, KEY), NUMBER_FIELD(calls, SUM),
    NUMBER_FIELD(elapsed, MOST), NUMBER_FIELD(threads, SUM), NUMBER_FIELD(useful, SUM),
    NUMBER_FIELD(mpi, SUM), NUMBER_FIELD(imbalance, SUM), NUMBER_FIELD(scheduling, SUM),
    NUMBER_FIELD(serial, SUM), NUMBER_FIELD(idle_during_mpi, SUM), NUMBER_FIELD(resets, MOST),
    NUMBER_FIELD(mpi_calls, SUM), NUMBER_FIELD(parallel_regions, SUM), NUMBER_FIELD(tasks, SUM),
    NUMBER_FIELD(cycles, SUM, OPTIONAL), NUMBER_FIELD(instructions, SUM, OPTIONAL),
    NUMBER_FIELD(gpu, SUM), NUMBER_FIELD(gpu_calls, SUM), NUMBER_FIELD(doubt, MOST)));
#undef ROW

#define ROW struct result_thread_time
STORED_TABLE(thread_times, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(region, regions, KEY, OPTIONAL),
    NUMBER_FIELD(calls, SUM, OPTIONAL), STATE_TIMES));
#undef ROW

#define ROW struct result_bucket
STORED_TABLE(timeline, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), ONE_OF(bucket, TIMELINE_BUCKETS, KEY), NUMBER_FIELD(cpu, SUM),
    STATE_TIMES));
#undef ROW

#define ROW struct result_gpu
STORED_TABLE(gpus, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), TEXT_FIELD(name, SAME),
    ONE_OF(interface, GPU_INTERFACE_COUNT, SAME), NUMBER_FIELD(number, SAME),
    NUMBER_FIELD(identity, KEY), REAL_FIELD(dp_flops, SAME), REAL_FIELD(sp_flops, SAME),
    REAL_FIELD(bandwidth, SAME)));
#undef ROW

#define ROW struct result_gpu_time
STORED_TABLE(gpu_times, SCOPE_PROCESS, FIELDS(
    REFERENCE(gpu, gpus, KEY), REFERENCE(region, regions, KEY),
    FIELD_AS("computing", own[DEVICE_COMPUTING], SUM), FIELD_AS("active", own[DEVICE_ACTIVE], SUM),
    FIELD_AS("first_computing", first[DEVICE_COMPUTING], SUM),
    FIELD_AS("first_active", first[DEVICE_ACTIVE], SUM)));
#undef ROW

#define ROW struct result_warning
STORED_TABLE(warnings, SCOPE_RUN, FIELDS(
    TEXT_FIELD(text, KEY), TEXT_FIELD(code, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_tag
STORED_TABLE(tags, SCOPE_RUN, FIELDS(
    TEXT_FIELD(key, KEY), TEXT_FIELD(value, SAME)));
#undef ROW
/* clang-format on */
