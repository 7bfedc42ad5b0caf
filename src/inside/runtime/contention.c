#include "runtime/contention.h"

#include "runtime/modules.h"
#include "segment/totals.h"

/* In ticks, a microsecond or more. A holder finds its path with the lock held, so not each time. */
#define SHORTEST_BLAME 4096
#define LONG_HOLD_IS_KEPT 8 /* times its length */

struct lock_slot lock_slots[1 << LOCK_SLOT_BITS];
bool locks_are_contended;

/* Only a lock in a module's data has a name. */
static union blocked_on subject_of(const volatile void *lock)
{
    static THREAD_LOCAL struct {
        const volatile void *lock;
        uint32_t generation;
        union blocked_on subject;
    } last;
    if (last.lock == lock && last.generation == LOAD(process.generation))
        return last.subject;
    KEEP_ERRNO;
    struct object object;
    const struct segment_module *module =
        object_find((uintptr_t)lock, &object) ? module_of(&object) : NULL;
    uintptr_t address = module ? (uintptr_t)lock - object.map->l_addr : UINTPTR_MAX;
    last = (__typeof__(last)){lock, LOAD(process.generation), {.bits = 0}};
    if (address <= UINT32_MAX)
        last.subject = (union blocked_on){
            .lock = {segment_offset(&process.segment, module), (uint32_t)address}};
    return last.subject;
}

struct thread *lock_wait_begin(const volatile void *lock, struct caller from, const void *callee)
{
    bool is_part_of_turn = this_thread && this_thread->blocking.awaited;
    struct thread *thread = is_part_of_turn ? NULL : blocking_thread(from);
    struct lock_slot *slot = lock_slot_of(lock);
    if (!thread)
        return NULL;
    if (UNLIKELY(!LOAD(locks_are_contended)))
        STORE(locks_are_contended, true);
    STORE(slot->lock, (uint32_t)(uintptr_t)lock);
    if (!FETCH_ADD(slot->waiters, 1))
        STORE(slot->wanted_since, process_ticks());
    blocking_begin(thread, from, callee, OPERATION_LOCK, subject_of(lock));
    return thread;
}

static void store_hold(struct hold *place, struct hold hold)
{
    STORE(place->frame, hold.frame);
    STORE(place->lock, hold.lock);
    STORE(place->ended, hold.ended);
    STORE(place->length, hold.length);
}

/* Several threads may have held the lock during one wait. The longest gets all of it. */
void lock_wait_end(struct thread *thread, const volatile void *lock)
{
    struct lock_slot *slot = lock_slot_of(lock);
    if (thread != this_thread)
        return;
    FETCH_ADD(slot->waiters, -1);
    const struct hold *hold =
        LOAD(slot->longest.ended) > thread->record->blocking_since ? &slot->longest : &slot->last;
    blocking_end_as(thread, process_ticks(), subject_of(lock),
                    LOAD(hold->lock) == (uint32_t)(uintptr_t)lock ? LOAD(hold->frame) : 0);
}

static void end_turn_wait(struct thread *thread)
{
    lock_wait_end(thread, thread->blocking.awaited);
    thread->blocking.awaited = NULL;
}

/* A sample between two waits takes the call for left. */
void lock_wait_for_turn(const volatile void *mutex, struct caller from, const void *callee)
{
    struct thread *thread = this_thread;
    if (thread && thread->blocking.awaited && !thread->record->blocking)
        end_turn_wait(thread);
    if (thread && !thread->blocking.awaited && lock_wait_begin(mutex, from, callee))
        thread->blocking.awaited = mutex;
}

void lock_take_blame(const volatile void *lock, struct caller from, const void *callee)
{
    struct lock_slot *slot = lock_slot_of(lock);
    struct thread *thread = this_thread;
    if (thread && thread->blocking.awaited == lock) {
        end_turn_wait(thread);
        return;
    }
    uint64_t now = process_ticks(), last = LOAD(slot->last.ended);
    if (!thread || !*blocking_is_on || thread->blocking.busy_at ||
        LOAD(slot->lock) != (uint32_t)(uintptr_t)lock || ticks_between(last, now) < SHORTEST_BLAME)
        return;
    struct hold hold = {blocking_frame(thread, from, callee), (uint32_t)(uintptr_t)lock, now,
                        ticks_between(MAX(last, LOAD(slot->wanted_since)), now)};
    uint64_t longest = LOAD(slot->longest.length);
    store_hold(&slot->last, hold);
    if (hold.length >= longest ||
        ticks_between(LOAD(slot->longest.ended), now) > LONG_HOLD_IS_KEPT * longest)
        store_hold(&slot->longest, hold);
}

void locks_forget(void)
{
    for (size_t i = 0; locks_are_contended && i < LENGTH(lock_slots); i++)
        lock_slots[i] = (struct lock_slot){0};
    locks_are_contended = false;
}
