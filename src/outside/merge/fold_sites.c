#include <string.h>

#include "merge/fold.h"
#include "segment/totals.h"

int64_t fold_site_id(struct fold *fold, const struct segment_site *site)
{
    static const enum construct constructs[SITE_KIND_COUNT] = {[SITE_MPI] = CONSTRUCT_MPI,
                                                               [SITE_PARALLEL] = CONSTRUCT_PARALLEL,
                                                               [SITE_TASK] = CONSTRUCT_TASK};
    struct location call = fold_location(fold, &site->code);
    return site->body.module
               ? catalogue_parallel_site(fold->catalogue, call, fold_location(fold, &site->body))
               : catalogue_site(fold->catalogue, constructs[site->kind], site->name, call);
}

uint64_t fold_open_call_ticks(const struct fold *fold, struct segment_record record)
{
    const struct segment_thread *owner =
        segment_reader_get(fold->reader, BLOCK_THREAD, record.thread);
    if (!(state_is_mpi(owner->state) || state_is_gpu(owner->state)) || owner->site != record.offset)
        return 0;
    struct thread_totals closed =
        thread_totals_at(owner, fold->reader->header->start.tick, fold->end_tick);
    return closed.ticks[owner->state] - owner->totals.ticks[owner->state];
}

void fold_sites(struct fold *fold)
{
    LIST_EACH (record, fold->reader->records[BLOCK_SITES]) {
        const struct segment_site *site = fold_at(fold, *record);
        *LIST_ADD(fold->result->site_times) = (struct result_site_time){
            .site = fold_site_id(fold, site),
            .thread = fold_thread_id(fold, record->thread),
            .region_set = fold_region_set(fold, site->sets),
            .calls = (int64_t)site->calls,
            .time = fold_nanoseconds(fold, site->ticks + fold_open_call_ticks(fold, *record)),
            .bytes = site->bytes_unknown ? NONE : (int64_t)site->bytes,
            .imbalance = fold_nanoseconds(fold, site->imbalance_ticks),
            .scheduling = fold_nanoseconds(fold, site->scheduling_ticks),
            .threads = site->threads,
        };
        memcpy(fold->result->site_times.items[fold->result->site_times.count - 1].sizes,
               site->sizes, sizeof site->sizes);
    }
    const struct segment_thread *main = fold_main_thread(fold);
    uint32_t site = fold->reader->header->abort_site;
    if (!site && main && state_is_mpi(main->state))
        site = main->site;
    const struct segment_site *current = segment_reader_get(fold->reader, BLOCK_SITES, site);
    if (current)
        fold->result->processes.items[fold->process].last_site = fold_site_id(fold, current);
}
