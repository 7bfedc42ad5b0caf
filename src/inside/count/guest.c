#include "count/guest.h"

#include <string.h>

#include "base/pages.h"
#include "count/gate.h"
#include "count/publish.h"
#include "count/trace/tracing.h"
#include "segment/totals.h"

#define COUNTERS_SIZE (2 * sizeof(uint64_t) * MOST_COUNTERS)
#define BANK_SIZE (BANK_TRACE + TRACE_SIZE)
_Static_assert(BANK_TRACE == COUNTERS_SIZE + TRACE_SIZE, "the buffer follows the counters");

#define IS_AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #offset)
IS_AT(struct bank, slots.saved, BANK_SAVED);
IS_AT(struct bank, slots.saved_rax, BANK_SAVED_RAX);
IS_AT(struct bank, slots.loop_start, BANK_LOOP_START);
IS_AT(struct bank, slots.exit, BANK_EXIT);
IS_AT(struct bank, scratch, BANK_SCRATCH);
IS_AT(struct bank, gate, BANK_GATE);
IS_AT(struct bank, guest, BANK_GUEST);
IS_AT(struct bank, room, BANK_ROOM);
IS_AT(struct bank, tables, BANK_TABLES);
IS_AT(struct guest, on_signal_stack, GUEST_ON_SIGNAL_STACK);
IS_AT(struct guest, entry_mask, GUEST_ENTRY_MASK);
IS_AT(struct guest, is_held, GUEST_IS_HELD);
IS_AT(struct guest, mask, GUEST_MASK);
IS_AT(struct guest, is_gone, GUEST_IS_GONE);

THREAD_LOCAL struct guest *this_guest;
static struct guest *all_guests;
static uint32_t announced_set;

void guest_save_vectors(struct guest *guest)
{
    if (guest->has_saved_vectors)
        return;
    system_save_vectors(guest->vectors);
    guest->saved_errno = errno;
    guest->has_saved_vectors = true;
}

void guest_lock(struct guest *guest)
{
    if (guest->has_lock)
        return;
    guest_save_vectors(guest);
    guest->has_lock = true;
    system_lock();
}

void guest_unlock(struct guest *guest)
{
    if (!guest->has_saved_vectors)
        return;
    if (guest->has_lock)
        system_unlock();
    guest->has_lock = guest->has_saved_vectors = false;
    errno = guest->saved_errno;
    system_restore_vectors(guest->vectors);
}

void guest_hold_signals(struct guest *guest)
{
    uint64_t before = system_set_mask(ALL_SIGNALS);
    if (!guest->is_held)
        guest->mask = before;
    guest->is_held = true;
}

static struct bank *new_bank(struct guest *guest)
{
    struct bank *bank = pages_new(BANK_SIZE);
    if (bank) {
        madvise(bank, BANK_SIZE, MADV_NOHUGEPAGE);
        bank->gate = gate_enter;
        bank->guest = guest;
        bank->label.state = STATE_ABSENT;
    }
    return bank;
}

void bank_clear(struct bank *bank)
{
    size_t first = FIRST_COUNTER * sizeof(uint64_t);
    /* Locked pages cannot be dropped. */
    if (madvise((char *)bank + first, COUNTERS_SIZE - first, MADV_DONTNEED))
        memcpy(bank_published(bank), bank_counters(bank), COUNTERS_SIZE / 2);
    bank->label.state = STATE_ABSENT;
    tracing_spoil(bank);
}

/* One mapping: a guard page, the dispatcher's stack, then the struct. */
static struct guest *new_guest(void)
{
    size_t size = SMALL_PAGE + DISPATCHER_STACK_SIZE + sizeof(struct guest);
    char *memory = pages_new(size);
    if (!memory)
        return NULL;
    struct guest *guest = (struct guest *)(memory + SMALL_PAGE + DISPATCHER_STACK_SIZE);
    if (!(guest->bank = guest->banks[0] = new_bank(guest))) {
        pages_free(memory, size);
        return NULL;
    }
    mprotect(memory, SMALL_PAGE, PROT_NONE);
    guest->totals = &guest->kept_totals;
    guest->next = all_guests;
    STORE(all_guests, guest);
    return guest;
}

struct guest *guest_obtain(void)
{
    struct guest *guest = all_guests;
    while (guest && !LOAD(guest->is_free))
        guest = guest->next;
    if (!guest && !(guest = new_guest()))
        return NULL;
    guest->on_signal_stack = guest->is_held = guest->is_gone = guest->is_free = guest->pins = 0;
    guest->following = FOLLOW_ALWAYS;
    guest->is_inside = guest->has_lock = guest->has_saved_vectors = guest->has_window = false;
    tracing_spoil(guest->bank);
    guest->record = NULL;
    return guest;
}

struct guest *guests_first(void)
{
    return LOAD(all_guests);
}

/* Totals alone need no bank for each set of regions. */
static uint32_t process_set(void)
{
    return host->counts_blocks ? LOAD(*host->region_set) : 0;
}

static struct label label_of(const struct guest *guest)
{
    const struct segment_thread *record = guest->record;
    enum thread_state state = record ? record->state : STATE_USEFUL;
    struct region_sets sets = {process_set(),
                               record && host->counts_blocks ? record->region_set : 0};
    return (struct label){record ? segment_offset(host->segment, record) : 0, sets,
                          state_is_mpi(state)                               ? STATE_MPI
                          : state_is_gpu(state)                             ? STATE_GPU
                          : state_is_useful(state) || state == STATE_ABSENT ? STATE_USEFUL
                                                                            : STATE_OMP_WAIT};
}

static bool labels_equal(struct label a, struct label b)
{
    return a.thread == b.thread && a.sets.process == b.sets.process &&
           a.sets.thread == b.sets.thread && a.state == b.state;
}

static bool has_wanted_region(uint32_t set)
{
    size_t length = strlen(host->only_region);
    while (set >= REGION_SET_COUNT) {
        const struct segment_set *node = segment_at(host->segment, set);
        const struct segment_region *region = segment_at(host->segment, node->region);
        if (region->name_length == length && !region->is_internal &&
            !memcmp(segment_at(host->segment, region->name), host->only_region, length))
            return true;
        set = node->parent;
    }
    return false;
}

/* A new bank if there is room for one, and else the one that was used longest ago. */
static struct bank *spare_bank(struct guest *guest)
{
    struct bank *oldest = guest->banks[0];
    for (struct bank **bank = guest->banks; bank < guest->banks + MOST_BANKS; bank++) {
        if (!*bank && !(*bank = new_bank(guest)))
            break;
        if ((*bank)->label.state == STATE_ABSENT)
            return *bank;
        if ((*bank)->last_use < oldest->last_use)
            oldest = *bank;
    }
    publish_bank(oldest);
    return oldest;
}

static struct bank *bank_for(struct guest *guest, struct label label)
{
    for (int i = 0; i < MOST_BANKS && guest->banks[i]; i++)
        if (labels_equal(guest->banks[i]->label, label))
            return guest->banks[i];
    guest_lock(guest);
    struct bank *bank = spare_bank(guest);
    bank->label = label;
    bank->is_wanted = !host->only_region || has_wanted_region(label.sets.process) ||
                      has_wanted_region(label.sets.thread);
    return bank;
}

static void copy_totals(struct counted_totals *to, const struct counted_totals *from)
{
    for (uint32_t left = host->measures; left; left &= left - 1)
        for (int copy = 0; copy < TOTAL_COPIES; copy++)
            STORE(to->of[__builtin_ctz(left)][copy], from->of[__builtin_ctz(left)][copy]);
}

static void move_totals(struct guest *guest, struct bank *bank)
{
    struct counted_totals *home =
        bank->label.state == STATE_USEFUL ? &bank->totals : &guest->kept_totals;
    copy_totals(home, guest->totals);
    STORE(guest->totals, home);
}

void guest_use_label(struct guest *guest, struct label label)
{
    if (labels_equal(guest->bank->label, label))
        return;
    struct bank *bank = bank_for(guest, label);
    STORE(guest->bank->is_dirty, true);
    bank->last_use = ++guest->uses;
    move_totals(guest, bank);
    STORE(guest->bank, bank);
    system_set_gs(bank);
}

void guest_alert(struct guest *guest)
{
    lookup_use_empty_tables(LOAD(guest->bank)->tables);
}

/* All banks, so that a thread that is switching between them needs no fence. */
void guests_alert_others(const struct guest *self)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    for (struct guest *other = guests_first(); other; other = other->next) {
        bool is_live = other != self && !LOAD(other->is_free);
        for (int i = 0; is_live && i < MOST_BANKS && LOAD(other->banks[i]); i++)
            lookup_use_empty_tables(other->banks[i]->tables);
    }
}

/* A region that covers the process also covers threads that never call the runtime. */
static void announce(const struct guest *self, uint32_t set)
{
    if (LOAD(announced_set) == set)
        return;
    STORE(announced_set, set);
    guests_alert_others(self);
}

void guest_settle(struct guest *guest)
{
    tracing_read(guest);
    /* Either this sees another thread's change of the set, or that thread's alert stays. */
    do {
        guest_use_label(guest, label_of(guest));
        bool is_wanted = guest->following == FOLLOW_ALWAYS ||
                         (guest->following == FOLLOW_IN_REGION && guest->bank->is_wanted);
        tracing_settle(guest, is_wanted);
        if (lookup_use_tables(guest->bank->tables, guest->bank->is_traced))
            __atomic_thread_fence(__ATOMIC_SEQ_CST);
        guest->is_inside = guest->pins > 0 || (is_wanted && !LOAD(*host->is_paused));
    } while (guest->bank->label.sets.process != process_set());
    announce(guest, guest->bank->label.sets.process);
}

void guest_give_up(struct guest *guest)
{
    guest->is_gone = true;
    guest->is_inside = false;
    system_set_gs(NULL);
}
