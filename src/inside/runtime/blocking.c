#include "runtime/blocking.h"

#include <string.h>

#include "base/pages.h"
#include "segment/totals.h"

/* What bounds the memory. Each thread may have the first amounts, and all share the second. */
#define OWN_RECORDS 64
#define OWN_FRAMES 256
#define SHARED_RECORDS 8192
#define SHARED_FRAMES 16384
#define MOST_NAMED_LOCKS 256

#define FIRST_SHIFT 16 /* as for states */

static struct {
    uint32_t life, records, frames; /* atomic */
} spent;

static const bool never;
const bool *blocking_is_on = &never;

/* The first thread of a process is alone here. */
static void start_process(void)
{
    static bool *page;
    spent = (__typeof__(spent)){.life = process.life};
    if (!page && (page = pages_new(SMALL_PAGE)))
        syscall(SYS_madvise, page, SMALL_PAGE, MADV_WIPEONFORK);
    if (page) {
        *page = process.run.sample_period;
        blocking_is_on = page;
    }
}

void blocking_start(struct thread *thread)
{
    if (spent.life != process.life)
        start_process();
    thread->blocking.storage.owner = thread->storage.owner;
    thread->blocking.paths.tree.share = SHARE_blocking;
    thread->record->blocked_axis.shift = FIRST_SHIFT;
}

/* A stack that is no deeper than it was shows that a jump has left that place. */
static bool has_left(const struct thread *thread, uintptr_t depth, uintptr_t sp)
{
    return sp >= depth && range_holds(thread->stack, sp);
}

static bool is_still_busy(struct thread *thread, uintptr_t sp)
{
    if (has_left(thread, thread->blocking.busy_at, sp))
        thread->blocking.busy_at = 0;
    return thread->blocking.busy_at;
}

void blocking_abandon(struct thread *thread, uintptr_t sp)
{
    if (!is_still_busy(thread, sp))
        STORE(thread->record->blocking, 0);
}

bool blocking_is_nested(struct thread *thread, struct caller from)
{
    if (is_still_busy(thread, from.sp) ||
        (thread->record->blocking && !has_left(thread, thread->blocking.sp, from.sp)))
        return true;
    blocking_end(thread);
    return false;
}

__attribute__((noinline)) void blocking_extend_timeline(struct thread *thread, uint64_t now)
{
    struct segment_thread *record = thread->record;
    for (uint64_t *next = &thread->blocking.next_row;
         (*next = process.start_tick + time_axis_next_boundary(&record->blocked_axis)) <= now;) {
        uint64_t *row =
            time_axis_add_row(&record->blocked_axis, record->blocked_rows[0], BLOCKED_COLUMNS);
        for (unsigned column = 0; row && column < BLOCKED_COLUMNS; column++)
            row[column] = blocked_ticks_at(record, column, *next);
    }
}

static __attribute__((noinline)) void pay_for_frames(struct blocking *own)
{
    struct call_tree *tree = &own->paths.tree;
    uint32_t added = tree->size - MAX(own->paid_frames, OWN_FRAMES);
    tree->is_closed = FETCH_ADD(spent.frames, added) + added >= SHARED_FRAMES;
    own->paid_frames = tree->size;
}

static ALWAYS_INLINE uint32_t frame_of(struct thread *thread, struct caller from,
                                       const void *callee)
{
    struct blocking *own = &thread->blocking;
    const struct segment_frame *frame = known_path_of(&own->paths, thread, from, (uintptr_t)callee);
    if (UNLIKELY(own->paths.tree.size > MAX(own->paid_frames, OWN_FRAMES)))
        pay_for_frames(own);
    return frame ? segment_offset(&process.segment, frame) : 0;
}

uint32_t blocking_frame(struct thread *thread, struct caller from, const void *callee)
{
    blocking_set_busy(thread, true);
    uint32_t frame = frame_of(thread, from, callee);
    blocking_set_busy(thread, false);
    return frame;
}

/* The key is all that comes before the totals. */
#define KEY_SIZE offsetof(struct segment_blocking, calls)

static ALWAYS_INLINE uint64_t hash_of(const struct segment_blocking *key)
{
    uint64_t words[KEY_SIZE / sizeof(uint64_t)], hash = 0;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < LENGTH(words); i++)
        hash = hash_combine(hash, words[i]);
    return hash | 1;
}

static ALWAYS_INLINE struct segment_blocking *find(struct blocking *own,
                                                   const struct segment_blocking *key)
{
    return record_map_get(&own->storage.records, hash_of(key), key->frame);
}

static struct segment_blocking *find_or_add(struct blocking *own,
                                            const struct segment_blocking *key, bool must_pay)
{
    struct segment_blocking *record = find(own, key);
    if (record ||
        (must_pay && own->storage.records.count >= OWN_RECORDS &&
         (LOAD(spent.records) >= SHARED_RECORDS || FETCH_ADD(spent.records, 1) >= SHARED_RECORDS)))
        return record;
    return storage_add(&own->storage, SHARE_blocking, BLOCK_BLOCKINGS, key, sizeof *key,
                       hash_of(key), key->frame);
}

/* Without room, calls lose first their subject, then their path, and last their regions. Their time
 * and bytes always count. */
static __attribute__((noinline)) struct segment_blocking *add(struct blocking *own,
                                                              struct segment_blocking key)
{
    if (key.operation == OPERATION_LOCK && key.subject.bits) {
        own->named_locks += own->named_locks <= MOST_NAMED_LOCKS;
        key.subject.bits = own->named_locks > MOST_NAMED_LOCKS ? 0 : key.subject.bits;
    }
    struct segment_blocking *record = find_or_add(own, &key, true);
    if (!record || !key.frame)
        process_count_loss(LOSS_BLOCKING_PATHS);
    if (record)
        return record;
    key.subject.bits = key.holder = 0;
    if ((record = find_or_add(own, &key,
                              own->storage.records.count > 2 * SHARED_RECORDS ||
                                  key.sets.process >= REGION_SET_COUNT || key.sets.thread)))
        return record;
    key.frame = key.site = key.sets.thread = 0;
    while (key.sets.process >= REGION_SET_COUNT)
        key.sets.process =
            ((const struct segment_set *)segment_at(&process.segment, key.sets.process))->parent;
    return find_or_add(own, &key, false);
}

static ALWAYS_INLINE struct segment_blocking *record_for(struct blocking *own,
                                                         const struct segment_blocking *key)
{
    struct segment_blocking *record = find(own, key);
    return own->recent = LIKELY(record) ? record : add(own, *key);
}

__attribute__((noinline)) struct segment_blocking *
blocking_record(struct thread *thread, struct caller from, const void *callee,
                enum operation operation, union blocked_on subject)
{
    const struct segment_thread *owner = thread->record;
    struct segment_blocking key = {.frame = frame_of(thread, from, callee),
                                   .site = callee ? 0 : owner->site,
                                   .state = (uint16_t)owner->state,
                                   .operation = operation,
                                   .sets = {LOAD(process.region_set), owner->region_set},
                                   .subject = subject};
    return record_for(&thread->blocking, &key);
}

struct segment_blocking *blocking_end_as(struct thread *thread, uint64_t now,
                                         union blocked_on subject, uint32_t holder)
{
    blocking_set_busy(thread, true);
    struct segment_blocking *record = blocking_in_progress(thread), key = {0};
    if (record) {
        memcpy(&key, record, KEY_SIZE);
        key.subject = subject;
        key.holder = holder;
        struct segment_blocking *better = record_for(&thread->blocking, &key);
        blocking_close(thread, record = better ? better : record, now);
    }
    blocking_set_busy(thread, false);
    return record;
}
