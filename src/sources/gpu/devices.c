#include "sources/gpu/devices.h"

#include <stdlib.h>

#include "analysis/regions.h"
#include "base/text.h"
#include "result/gpu_uses.h"
#include "sources/gpu/tables.h"

struct user {
    int64_t node, interface, number, identity, rank, gpu;
};
typedef LIST(struct user) user_list;

static int compare_users(const void *left, const void *right)
{
    const struct user *a = left, *b = right;
    const int64_t differences[] = {COMPARE(a->node, b->node), COMPARE(a->interface, b->interface),
                                   COMPARE(a->number, b->number), COMPARE(a->rank, b->rank),
                                   COMPARE(a->gpu, b->gpu)};
    for (size_t i = 0; i < LENGTH(differences); i++)
        if (differences[i])
            return (int)differences[i];
    return 0;
}

static user_list find_users(const struct result *result)
{
    user_list users = {0};
    LIST_EACH (gpu, result->gpus) {
        const struct result_process *process = &result->processes.items[gpu->process];
        *LIST_ADD(users) = (struct user){process->node, gpu->interface, gpu->number,
                                         gpu->identity, process->rank,  gpu - result->gpus.items};
    }
    LIST_SORT(users, compare_users);
    return users;
}

/* By identity. Devices keep the program's own numbers unless two have the same. */
static struct map number_devices(const user_list *users)
{
    struct map ids = {0}, owners = {0};
    bool is_ambiguous = false;
    LIST_EACH (user, *users) {
        int64_t *owner = map_at(&owners, KEY(user->number));
        is_ambiguous |= *owner != NONE && *owner != user->identity;
        *owner = user->identity;
    }
    LIST_EACH (user, *users) {
        int64_t *id = map_at(&ids, KEY(user->identity));
        if (*id == NONE)
            *id = is_ambiguous ? (int64_t)ids.count - 1 : user->number;
    }
    map_free(&owners);
    return ids;
}

static struct gpu_row describe(const struct analysis *analysis, const struct user *user, int64_t id)
{
    static const char *const interfaces[GPU_INTERFACE_COUNT] = {"CUDA", "HIP", "OpenCL", "OpenMP"};
    const struct result_gpu *stored = &analysis->result->gpus.items[user->gpu];
    return (struct gpu_row){stored,
                            stored->name,
                            analysis_text(analysis, "GPU %ld", id),
                            interfaces[stored->interface],
                            analysis->result->nodes.items[user->node].name,
                            .id = id};
}

static void add_ranks(const struct analysis *analysis, struct gpus *gpus, const user_list *users)
{
    id_list *ranks = NEW(id_list, gpus->rows.count);
    LIST_EACH (user, *users)
        if (gpus->row_of[user->gpu] != NONE && user->rank != NONE)
            *LIST_ADD(ranks[gpus->row_of[user->gpu]]) = user->rank;
    for (size_t row = 0; row < gpus->rows.count; row++) {
        LIST_SORT(ranks[row], list_compare_keys);
        if (ranks[row].count)
            gpus->rows.items[row].ranks =
                analysis_keep(analysis, text_ranges(ranks[row].items, ranks[row].count));
        free(ranks[row].items);
    }
    free(ranks);
}

/* `rows` are by identity. */
static void add_rows(const struct analysis *analysis, struct gpus *gpus, struct map *rows)
{
    user_list users = find_users(analysis->result);
    struct map ids = number_devices(&users);
    gpus->row_of = analysis_new(analysis, users.count, sizeof *gpus->row_of);
    LIST_EACH (user, users) {
        int64_t *row = map_at(rows, KEY(user->identity));
        bool is_selected =
            selects_process(analysis, analysis->result->gpus.items[user->gpu].process);
        if (is_selected && *row == NONE) {
            *row = (int64_t)gpus->rows.count;
            *LIST_ADD(gpus->rows) = describe(analysis, user, map_get(&ids, KEY(user->identity)));
        }
        gpus->row_of[user->gpu] = is_selected ? *row : NONE;
    }
    add_ranks(analysis, gpus, &users);
    map_free(&ids);
    free(users.items);
}

static void add_times(const struct analysis *analysis, struct gpus *gpus, struct map *rows)
{
    struct gpu_index index = gpu_index_of(analysis->result);
    LIST(struct gpu_use) all = {0};
    LIST_EACH (time, analysis->result->process_times) {
        if (time->region != focus_region(analysis) || !selects_process(analysis, time->process))
            continue;
        struct gpu_uses uses = gpu_uses_in(&index, time);
        for (size_t i = 0; i < uses.count; i++)
            *LIST_ADD(all) = uses.of[i];
    }
    all.count = gpu_uses_unite(all.items, all.count);
    double elapsed = analysis_region(analysis)->elapsed_s;
    LIST_EACH (row, gpus->rows)
        row->computing_s = row->copying_s = row->collective_s = row->idle_s = row->busy_share = NAN;
    LIST_EACH (use, all) {
        struct gpu_row *row = &gpus->rows.items[map_get(rows, KEY((int64_t)use->identity))];
        row->computing_s = seconds(use->own[DEVICE_COMPUTING]);
        row->copying_s = seconds(use->own[DEVICE_WORKING] - use->own[DEVICE_COMPUTING]);
        if (gpus->has_collectives)
            row->collective_s = seconds(use->own[DEVICE_ACTIVE] - use->own[DEVICE_WORKING]);
        row->idle_s = fmax(elapsed - seconds(use->own[DEVICE_ACTIVE]), 0);
        row->busy_share = share_of(fmin(row->computing_s, elapsed), elapsed);
    }
    free(all.items);
    gpu_index_free(&index);
}

/* Only the totals know where ranks overlapped on a device, so a step may be too full. */
static void add_steps(const struct analysis *analysis, struct gpus *gpus)
{
    double length = seconds(analysis->result->runs.items->elapsed) / TIMELINE_BUCKETS;
    LIST_EACH (bucket, analysis->result->gpu_timeline) {
        int64_t row = gpus->row_of[bucket->gpu];
        for (int state = 0; row != NONE && state < DEVICE_STATE_COUNT; state++) {
            double *share = &gpus->rows.items[row].shares[bucket->bucket][state];
            int64_t time = bucket->time[bucket->time[state] == NONE ? DEVICE_ACTIVE : state];
            *share = fmin(*share + seconds(time) / length, 1);
        }
    }
}

static void list_gpus(const struct analysis *analysis, struct gpus *gpus)
{
    struct map rows = {0};
    add_rows(analysis, gpus, &rows);
    LIST_EACH (operation, analysis->result->gpu_operations)
        gpus->has_collectives |= operation->kind == OPERATION_COLLECTIVE;
    if (gpus->rows.count) {
        add_times(analysis, gpus, &rows);
        add_steps(analysis, gpus);
    }
    map_free(&rows);
    analysis_own(analysis, gpus->rows.items);
}
ANALYSIS_PART(struct gpus, gpus_of, list_gpus)
