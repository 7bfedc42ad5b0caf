#include "result/run_rows.h"

#include "model/schema.h"
#include "result/lists.h"

/* clang-format off */
#define STATE_TIME(name, key, ...) , FIELD_AS(#key, time[STATE_##name], SUM)
#define STATE_TIMES                              \
    FIELD_AS("useful", time[STATE_USEFUL], SUM), \
    FIELD_AS("team_useful", time[STATE_TEAM_USEFUL], SUM) EACH_STATE(STATE_TIME)

#define CAUSE_TIME(name, key, ...) FIELD_AS("cause_" #key, cause[CAUSE_##name], SUM),

#define ROW struct result_run
STORED_TABLE(runs, SCOPE_RUN, FIELDS(
    FIELD_AS("run_id", id, KEY), FIELD(command, SAME),
    FIELD(eaves_version, SAME), FIELD(exit_code, SAME, OPTIONAL),
    FLAG_FIELD(complete, SAME), FIELD(started, SAME), FIELD(elapsed, SAME),
    FIELD(sample_period, SAME), ONE_OF(kind, RUN_KIND_COUNT, SAME),
    FLAG_FIELD(counts_complete, SAME), FLAG_FIELD(exact_masks, SAME),
    FIELD(counted_region, SAME, OPTIONAL), FIELD(unseen, SAME),
    FIELD(added, SAME, OPTIONAL), FIELD(doubt, SAME, OPTIONAL),
    ONE_OF(work_differs, DIFFERENCE_COUNT, SAME), FLAG_FIELD(has_causes, SAME),
    ONE_OF(waits, CERTAINTY_COUNT, SAME), ONE_OF(replay, CERTAINTY_COUNT, SAME),
    FIELD(user, SAME, OPTIONAL), FIELD(job_id, SAME, OPTIONAL), FIELD(account, SAME, OPTIONAL),
    FIELD(allocated_cores, SAME, OPTIONAL), FIELD(shared_cores, SAME), FIELD(longest_period, SAME)));
#undef ROW

#define ROW struct result_node
STORED_TABLE(nodes, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), FIELD(cores, MOST, OPTIONAL), FIELD(cpus, MOST, OPTIONAL),
    FIELD(available_cpus, MOST), FIELD(cpu_model, SAME, OPTIONAL),
    FIELD(peak_memory, MOST, OPTIONAL), FIELD(memory_limit, MOST, OPTIONAL),
    FIELD(memory_kills, MOST, OPTIONAL), REAL_FIELD(cpu_quota, SAME), FIELD(periods, MOST),
    FIELD(throttled_periods, MOST), FIELD(throttled, MOST)));
#undef ROW

#define ROW struct result_process
STORED_TABLE(processes, SCOPE_PROCESS, FIELDS(
    FIELD(name, SAME), REFERENCE(node, nodes, KEY), FIELD(pid, KEY),
    FIELD(rank, SAME, OPTIONAL), FIELD(world_size, SAME),
    REFERENCE(job, processes, SAME, OPTIONAL), FIELD(started, KEY),
    FIELD(elapsed, SAME), FIELD(startup, SAME, OPTIONAL),
    FIELD(shutdown, SAME, OPTIONAL), ONE_OF(fate, FATE_COUNT, SAME),
    FIELD(exit_code, SAME, OPTIONAL), FIELD(signal, SAME, OPTIONAL),
    REFERENCE(last_site, sites, SAME, OPTIONAL), REFERENCE(last_context, contexts, SAME, OPTIONAL),
    REFERENCE(program, modules, SAME, OPTIONAL), FLAG_FIELD(is_counted, SAME),
    REFERENCE(pool, pools, SAME, OPTIONAL), FIELD(most_threads, SAME),
    FIELD(parent_pid, SAME, OPTIONAL), FLAG_FIELD(is_forked, SAME), FIELD(crew_threads, SAME),
    FIELD(peak_memory, SAME, OPTIONAL), FLAG_FIELD(is_blocked, SAME)));
#undef ROW

#define ROW struct result_pool
STORED_TABLE(pools, SCOPE_RUN, FIELDS(
    REFERENCE(process, processes, KEY), FIELD(members, SUM),
    FIELD(first_rank, SAME, OPTIONAL), FIELD(last_rank, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_packed_process
STORED_TABLE(packed_processes, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FLAG_FIELD(is_whole, SAME),
    FIELD(rows, SAME)));
#undef ROW

#define ROW struct result_thread
STORED_TABLE(threads, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FIELD(tid, SAME), ONE_OF(role, ROLE_COUNT, KEY),
    FIELD(lives, SUM), FIELD(cpu, SUM), FIELD(preempted, SUM),
    FIELD(cpus, SAME, OPTIONAL), FIELD(pooled, SUM), FIELD(blockings, SUM),
    FLAG_FIELD(supervises, SAME)));
#undef ROW

#define ROW struct result_region
STORED_TABLE(regions, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), FLAG_FIELD(has_stray_end, MOST),
    FLAG_FIELD(was_left_open, MOST)), .is_joined = true);
#undef ROW

#define ROW struct result_region_member
STORED_TABLE(region_members, SCOPE_RUN, FIELDS(
    REGION_SET, REFERENCE(region, regions, KEY)), .is_joined = true);
#undef ROW

#define ROW struct result_process_time
STORED_TABLE(process_times, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), REFERENCE(region, regions, KEY), FIELD(calls, SUM),
    FIELD(elapsed, MOST), FIELD(threads, SUM), FIELD(useful, SUM),
    FIELD(mpi, SUM), FIELD(imbalance, SUM), FIELD(scheduling, SUM),
    FIELD(serial, SUM), FIELD(idle_during_mpi, SUM), FIELD(resets, MOST),
    FIELD(mpi_calls, SUM), FIELD(parallel_regions, SUM), FIELD(tasks, SUM),
    FIELD(cycles, SUM, OPTIONAL), FIELD(instructions, SUM, OPTIONAL),
    FIELD(gpu, SUM), FIELD(gpu_calls, SUM), FIELD(doubt, MOST), FIELD(workers, SUM),
    CAUSE_TIME(COMPUTING, computing, _) CAUSE_TIME(KERNEL, kernel, _) CAUSE_TIME(NO_CORE, no_core, _)
    CAUSE_TIME(IO, io, _) CAUSE_TIME(SLEEP, sleep, _) CAUSE_TIME(LOCK, lock, _)
    FIELD(mpi_io, SUM), FIELD(pool_mpi, SUM), FIELD(pool_gpu, SUM),
    REAL_FIELD(ideal_saving, SUM)));
#undef ROW

#define ROW struct result_thread_time
STORED_TABLE(thread_times, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(region, regions, KEY, OPTIONAL),
    FIELD(calls, SUM, OPTIONAL), STATE_TIMES));
#undef ROW

#define ROW struct result_bucket
STORED_TABLE(timeline, SCOPE_POOLED, FIELDS(
    REFERENCE(thread, threads, KEY), ONE_OF(bucket, TIMELINE_BUCKETS, KEY), FIELD(cpu, SUM),
    STATE_TIMES, EACH_CAUSE(CAUSE_TIME) FIELD(resident, SUM), FIELD(mapped, SUM)));
#undef ROW

#define ROW struct result_gpu
STORED_TABLE(gpus, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FIELD(name, SAME),
    ONE_OF(interface, GPU_INTERFACE_COUNT, SAME), FIELD(number, SAME),
    FIELD(identity, KEY), REAL_FIELD(dp_flops, SAME), REAL_FIELD(sp_flops, SAME),
    REAL_FIELD(bandwidth, SAME)));
#undef ROW

#define ROW struct result_gpu_time
STORED_TABLE(gpu_times, SCOPE_PROCESS, FIELDS(
    REFERENCE(gpu, gpus, KEY), REFERENCE(region, regions, KEY),
    FIELD_AS("computing", own[DEVICE_COMPUTING], SUM), FIELD_AS("active", own[DEVICE_ACTIVE], SUM),
    FIELD_AS("first_computing", first[DEVICE_COMPUTING], SUM),
    FIELD_AS("first_active", first[DEVICE_ACTIVE], SUM),
    FIELD_AS("working", own[DEVICE_WORKING], SUM),
    FIELD_AS("first_working", first[DEVICE_WORKING], SUM)));
#undef ROW

#define ROW struct result_warning
STORED_TABLE(warnings, SCOPE_RUN, FIELDS(
    FIELD(text, KEY), FIELD(code, SAME, OPTIONAL)));
#undef ROW

#define ROW struct result_tag
STORED_TABLE(tags, SCOPE_RUN, FIELDS(
    FIELD(key, KEY), FIELD(value, SAME)));
#undef ROW
/* clang-format on */
