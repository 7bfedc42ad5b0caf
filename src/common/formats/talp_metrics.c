#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/talp_fields.h"

/* TALP's files have no way to say "undefined", and use 0. With no GPU, offload efficiency is 1. */
void talp_compute_efficiencies(struct talp_metrics *metrics, bool is_model_v1)
{
    struct pop_process all = pop_process_of(&metrics->times, 0, 1);
    const struct talp_devices *devices = &metrics->devices;
    double cpus = (double)metrics->cpus, gpus = (double)devices->count;
    struct pop_sums sums = {.useful = all.useful,
                            .mpi = all.mpi,
                            .imbalance = all.imbalance,
                            .scheduling = all.scheduling,
                            .serial = all.serial,
                            .idle_during_mpi = all.idle_during_mpi,
                            .capacity = cpus * (double)metrics->times.elapsed,
                            .least_mpi_by_process = cpus * metrics->least_mpi_by_process,
                            .least_mpi_by_node = cpus * metrics->least_mpi_by_node,
                            .gpu = all.gpu,
                            .device_capacity = gpus * (double)metrics->times.elapsed,
                            .device_computing = devices->computing,
                            .most_computing = gpus * devices->most_computing,
                            .most_active = gpus * devices->most_active};
    struct pop_efficiency found = pop_efficiency(&sums);
    if (is_model_v1) {
        found.mpi_parallel = all.useful / (all.useful + all.mpi + all.idle_during_mpi);
        found.device_offload = 1 - all.gpu / (all.useful + all.mpi + all.gpu + all.imbalance +
                                              all.scheduling + all.serial);
    }
    const double values[TALP_EFFICIENCIES] = {found.parallel,
                                              found.mpi_parallel,
                                              found.mpi_communication,
                                              found.mpi_load_balance,
                                              found.mpi_load_balance_in,
                                              found.mpi_load_balance_out,
                                              found.omp_parallel,
                                              found.omp_load_balance,
                                              found.omp_scheduling,
                                              found.omp_serialization,
                                              all.gpu > 0 ? found.device_offload : 1,
                                              found.gpu_parallel,
                                              found.gpu_load_balance,
                                              found.gpu_communication,
                                              found.gpu_orchestration};
    for (int i = 0; i < TALP_EFFICIENCIES; i++)
        metrics->efficiencies[i] = all.useful > 0 && isfinite(values[i]) ? values[i] : 0;
}

static void add_times(struct process_times *sum, const struct process_times *part)
{
    uint64_t elapsed = MAX(sum->elapsed, part->elapsed);
    ADD_BETWEEN(*sum, (struct process_times){0}, *part);
    sum->elapsed = elapsed;
}

struct talp_devices talp_devices_of(const struct talp_sample *samples, size_t count)
{
    struct talp_devices devices = {0};
    LIST(struct gpu_use) uses = {0};
    for (const struct talp_sample *sample = samples; sample < samples + count; sample++) {
        devices.interfaces |= sample->interfaces;
        for (size_t i = 0; sample->times.threads && i < sample->gpu_count; i++)
            *LIST_ADD(uses) = sample->gpus[i];
    }
    uses.count = gpu_uses_unite(uses.items, uses.count);
    LIST_EACH (use, uses) {
        double computing = (double)use->own[DEVICE_COMPUTING],
               active = (double)use->own[DEVICE_ACTIVE];
        devices.count++;
        devices.computing += computing;
        devices.copying += active - computing;
        devices.most_computing = MAX(devices.most_computing, computing);
        devices.most_active = MAX(devices.most_active, active);
    }
    free(uses.items);
    return devices;
}

static int compare_nodes(const void *a, const void *b)
{
    return COMPARE(((const struct pop_process *)a)->node, ((const struct pop_process *)b)->node);
}

static int64_t occupied_cpus_of(const struct talp_profile *profile,
                                const struct talp_sample *samples, size_t count)
{
    int64_t occupied = 0, *on_node = NEW(int64_t, profile->processes.count);
    for (const struct talp_sample *sample = samples; sample < samples + count; sample++) {
        const struct talp_process *process = &profile->processes.items[sample->process];
        /* A process that reports alone keeps the number of its node. */
        int64_t *used = &on_node[(size_t)process->node % profile->processes.count];
        occupied -= *used;
        occupied += *used = talp_occupied_cpus(process, *used + (int64_t)sample->times.threads);
    }
    free(on_node);
    return occupied;
}

struct talp_metrics talp_metrics_of(const struct talp_profile *profile,
                                    const struct talp_sample *samples, size_t count)
{
    struct talp_metrics metrics = {.region = count ? samples->region : GLOBAL_NAME};
    LIST(struct pop_process) entered = {0};
    for (const struct talp_sample *sample = samples; sample < samples + count; sample++) {
        add_times(&metrics.times, &sample->times);
        metrics.measurements += sample->measurements;
        if (sample->times.threads)
            *LIST_ADD(entered) =
                pop_process_of(&sample->times, profile->processes.items[sample->process].node, 1);
    }
    if (!entered.count)
        return metrics;
    LIST_SORT(entered, compare_nodes);
    struct pop_sums sums = {0};
    pop_add_job(&sums, entered.items, entered.count, (double)metrics.times.elapsed);
    for (size_t i = 0; i < entered.count; i++)
        metrics.nodes += !i || entered.items[i].node != entered.items[i - 1].node;
    free(entered.items);
    LIST_EACH (process, profile->processes)
        metrics.average_cpus += process->cpus;
    metrics.devices = talp_devices_of(samples, count);
    metrics.ranks = profile->ranks;
    metrics.cpus = (int64_t)metrics.times.threads;
    metrics.occupied_cpus = occupied_cpus_of(profile, samples, count);
    metrics.least_mpi_by_process = sums.least_mpi_by_process / (double)metrics.cpus;
    metrics.least_mpi_by_node = sums.least_mpi_by_node / (double)metrics.cpus;
    talp_compute_efficiencies(&metrics, profile->options & TALP_MODEL_V1);
    return metrics;
}

/* TALP writes two neighbours as "0,1", and more as "0-2". */
void talp_set_cpus(struct talp_process *process, const char *list)
{
    snprintf(process->cpuset, sizeof process->cpuset, "%s", list);
    process->cpus = 0;
    for (char *end = NULL, *at = (char *)list; *at; at = end + !!*end) {
        long first = strtol(at, &end, 10), last = first;
        size_t dash = (size_t)(end - list);
        if (*end == '-')
            last = strtol(end + 1, &end, 10);
        if (last - 1 == first && dash + 1 < sizeof process->cpuset)
            process->cpuset[dash] = ',';
        process->cpus += (int)CLAMP(last - first + 1, 0, 1 << 16);
    }
}

static int compare_samples(const void *left, const void *right)
{
    const struct talp_sample *a = left, *b = right;
    int order = strcmp(a->region, b->region);
    return order ? order : COMPARE(a->process, b->process);
}

void talp_sort(struct talp_profile *profile)
{
    LIST_SORT(profile->samples, compare_samples);
}

bool talp_next_region(struct talp_cursor *cursor)
{
    const struct talp_sample *start = cursor->profile->samples.items,
                             *end = start + cursor->profile->samples.count;
    cursor->first = cursor->first ? cursor->first + cursor->count : start;
    for (cursor->count = 0; cursor->first + cursor->count < end &&
                            !strcmp(cursor->first[cursor->count].region, cursor->first->region);)
        cursor->count++;
    return cursor->count > 0;
}

struct talp_sample talp_sample_of(const struct talp_cursor *cursor, size_t process)
{
    struct talp_sample key = {.region = cursor->count ? cursor->first->region : GLOBAL_NAME,
                              .process = process};
    const struct talp_sample *found =
        cursor->count ? bsearch(&key, cursor->first, cursor->count, sizeof key, compare_samples)
                      : NULL;
    return found ? *found : key;
}

struct talp_cursor talp_global(const struct talp_profile *profile)
{
    struct talp_cursor cursor = {.profile = profile};
    while (talp_next_region(&cursor) && strcmp(cursor.first->region, GLOBAL_NAME) != 0)
        continue;
    return cursor;
}

talp_nodes talp_nodes_of(const struct talp_cursor *global)
{
    talp_nodes nodes = {0};
    LIST_EACH (process, global->profile->processes)
        while (nodes.count <= (size_t)process->node)
            (void)LIST_ADD(nodes);
    for (size_t i = 0; nodes.items && i < global->count; i++) {
        const struct talp_sample *sample = &global->first[i];
        struct talp_node *node =
            &nodes.items[global->profile->processes.items[sample->process].node];
        node->mean_useful += (double)sample->times.useful;
        node->mean_mpi += (double)sample->times.mpi;
        node->most_useful = MAX(node->most_useful, (double)sample->times.useful);
        node->most_mpi = MAX(node->most_mpi, (double)sample->times.mpi);
        *LIST_ADD(node->samples) = sample;
    }
    LIST_EACH (node, nodes) {
        node->mean_useful /= (double)MAX(node->samples.count, 1);
        node->mean_mpi /= (double)MAX(node->samples.count, 1);
    }
    return nodes;
}

void talp_nodes_free(talp_nodes *nodes)
{
    LIST_EACH (node, *nodes)
        free(node->samples.items);
    free(nodes->items);
}

void talp_profile_free(struct talp_profile *profile)
{
    free(profile->processes.items);
    free(profile->samples.items);
    free(profile->owned);
}
