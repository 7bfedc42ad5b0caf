/* The regions that the program named, and the sets of them that key samples and sites. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "binary/names.h"
#include "merge/fold.h"

int64_t fold_region_id(const struct fold *fold, const struct segment_region *region)
{
    if (!region)
        return NONE;
    uint32_t offset = (uint32_t)((const unsigned char *)region - fold->reader->image);
    return fold->region_ids[segment_reader_index(fold->reader, BLOCK_REGIONS, offset)];
}

int64_t fold_region_set(struct fold *fold, struct region_sets sets)
{
    int64_t *known = map_at(&fold->set_ids, KEY(sets.process, sets.thread));
    if (*known != NONE)
        return *known;
    id_list members = {0};
    for (const struct segment_region *region;
         (region = segment_set_pop(fold->reader, &sets.process)) ||
         (region = segment_set_pop(fold->reader, &sets.thread));)
        *LIST_ADD(members) = fold_region_id(fold, region);
    if (sets.process == REGION_SET_GLOBAL || !fold->reader->header->global_begin)
        *LIST_ADD(members) = GLOBAL_REGION;
    *known = catalogue_region_set(fold->catalogue, &members);
    free(members.items);
    return *known;
}

static void note_misuse(struct fold *fold, int64_t region, bool stray_end, bool left_open)
{
    bool exited = fold->result->processes.items[fold->process].fate == FATE_EXITED;
    fold->result->regions.items[region].has_stray_end |= stray_end;
    fold->result->regions.items[region].was_left_open |= left_open && exited;
}

/* Each thread's time outside STATE_USEFUL, by region and thread. */
struct credited {
    struct map positions;
    LIST(struct thread_totals) totals;
};

static struct thread_totals *credited_at(struct credited *credited, int64_t region, int64_t thread)
{
    return LIST_AT(credited->totals, &credited->positions, KEY(region, thread), {0});
}

static void add_credit(struct fold *fold, struct credited *credited, uint32_t thread, uint32_t set,
                       const uint64_t *ticks)
{
    for (const struct segment_region *region; (region = segment_set_pop(fold->reader, &set));) {
        struct thread_totals *sum =
            credited_at(credited, fold_region_id(fold, region), fold_thread_id(fold, thread));
        for (int state = 0; state < CREDITED_STATES; state++)
            sum->ticks[state] += state_is_credited(state) ? ticks[state] : 0;
    }
}

static struct credited add_up_credits(struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    struct credited credited = {0};
    for (size_t i = 0; i < fold_count(fold, BLOCK_CREDITS); i++) {
        const struct segment_credit *credit = fold_record(fold, BLOCK_CREDITS, i);
        if (segment_reader_get(fold->reader, BLOCK_THREAD, credit->thread))
            add_credit(fold, &credited, credit->thread, credit->set, credit->ticks);
    }
    LIST_EACH (record, fold->reader->records[BLOCK_THREAD]) {
        const struct segment_thread *thread =
            segment_reader_get(fold->reader, BLOCK_THREAD, record->offset);
        struct thread_totals end = thread_totals_at(thread, header->start.tick, fold->end_tick),
                             rest = {0};
        ADD_BETWEEN(rest, thread->credited, end);
        add_credit(fold, &credited, record->offset, header->region_set, rest.ticks);
    }
    return credited;
}

/* What the credits do not hold of the elapsed time, a worker spent idle and any other thread
 * useful. Threads that neither work in teams nor call MPI get rows from their samples alone. */
static void add_thread_rows(struct fold *fold, struct credited *credited, int64_t region,
                            uint64_t elapsed)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = fold_record(fold, BLOCK_THREAD, i);
        int64_t id = fold->first_thread + (int64_t)i;
        bool is_main = thread == fold_main_thread(fold);
        if (!is_main && map_get(&credited->positions, KEY(region, id)) == NONE)
            continue;
        struct thread_totals totals = *credited_at(credited, region, id);
        uint64_t sum = thread_totals_sum(&totals);
        if (!is_main && !sum)
            continue;
        totals.ticks[thread->is_worker && !is_main ? STATE_IDLE : STATE_USEFUL] =
            ticks_between(sum, elapsed);
        fold_thread_time(fold, id, region, &totals);
    }
}

static void fold_process_visits(struct fold *fold)
{
    struct process_totals at_end = segment_totals(fold->reader, fold->end_tick);
    struct credited credited = add_up_credits(fold);
    for (size_t i = 0; i < fold_count(fold, BLOCK_REGIONS); i++) {
        const struct segment_region *region = fold_record(fold, BLOCK_REGIONS, i);
        if (region->is_internal)
            continue;
        note_misuse(fold, fold->region_ids[i], region->has_stray_end,
                    (region->began && !region->may_stay_open) || region->was_left_open);
        if (!region->calls)
            continue;
        struct process_times times =
            region_times_at(region, &at_end, fold->reader->header->peak_threads, fold->end_tick);
        struct result_process_time *row = fold_process_time(fold, fold->region_ids[i], times);
        row->calls = (int64_t)region->calls;
        row->resets = region->resets;
        if (region->resets <= MOST_KEYED_RESETS)
            add_thread_rows(fold, &credited, fold->region_ids[i], times.elapsed);
    }
    map_free(&credited.positions);
    free(credited.totals.items);
}

static void fold_thread_visits(struct fold *fold)
{
    for (size_t i = 0; i < fold_count(fold, BLOCK_VISITS); i++) {
        const struct segment_visits *visits = fold_record(fold, BLOCK_VISITS, i);
        const struct segment_thread *thread =
            segment_reader_get(fold->reader, BLOCK_THREAD, visits->thread);
        const struct segment_region *region =
            segment_reader_get(fold->reader, BLOCK_REGIONS, visits->region);
        if (!thread || !region || region->is_internal || !visits->calls)
            continue;
        struct thread_totals totals =
            visits_at(visits, thread, fold->reader->header->start.tick, fold->end_tick);
        fold_thread_time(fold, fold_thread_id(fold, visits->thread), fold_region_id(fold, region),
                         &totals)
            ->calls = (int64_t)visits->calls;
        note_misuse(fold, fold_region_id(fold, region), false, visits->depth > 0);
    }
}

/* Kokkos names a kernel that has no label by C++'s mangled types: "FUNCTOR" or "FUNCTOR/TAG". */
static char *with_plain_types(char *label)
{
    static const char preface[] = "typeinfo name for ";
    char *name = text_copy("");
    for (const char *part = label; name && *part; part += *part == '/') {
        int length = (int)strcspn(part, "/");
        char *symbol = text_format("_ZTS%.*s", length, part);
        char *type = name_from_symbol(symbol, false);
        if ((strchr("NZ", *part) || isdigit((unsigned char)*part)) && !text_starts_with(type, "_Z"))
            text_append(&name, "%s%s", *name ? "/" : "",
                        type + (text_starts_with(type, preface) ? strlen(preface) : 0));
        else
            name = (free(name), NULL);
        part += length;
        free(type);
        free(symbol);
    }
    if (name)
        free(label);
    return name ? name : label;
}

void fold_regions(struct fold *fold)
{
    fold->region_ids = NEW(int64_t, fold_count(fold, BLOCK_REGIONS));
    for (size_t i = 0; i < fold_count(fold, BLOCK_REGIONS); i++) {
        const struct segment_region *region = fold_record(fold, BLOCK_REGIONS, i);
        char *name = segment_region_name(fold->reader, region);
        name = region->may_name_type ? with_plain_types(name) : name;
        fold->region_ids[i] =
            region->is_internal ? NONE : catalogue_named_region(fold->catalogue, name);
        free(name);
    }
    fold_process_visits(fold);
    fold_thread_visits(fold);
}
