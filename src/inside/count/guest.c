#include "count/guest.h"

#include <string.h>

#include "base/pages.h"
#include "count/lookup.h"
#include "count/x86/gate.h"

#define COUNT_WORDS_SIZE (2 * sizeof(uint64_t) * MOST_COUNT_WORDS)
#define BANK_SIZE (BANK_TRACE + TRACE_SIZE)
_Static_assert(BANK_TRACE == COUNT_WORDS_SIZE + TRACE_SIZE, "the buffer follows the count words");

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

struct bank *bank_new(struct guest *guest)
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
    size_t first = FIRST_COUNT_WORD * sizeof(uint64_t);
    /* Locked pages cannot be dropped. */
    if (madvise((char *)bank + first, COUNT_WORDS_SIZE - first, MADV_DONTNEED))
        memcpy(bank_published(bank), bank_count_words(bank), COUNT_WORDS_SIZE / 2);
    bank->label.state = STATE_ABSENT;
    bank_spoil_trace(bank);
}

/* One mapping: a guard page, the dispatcher's stack, then the struct. */
static struct guest *new_guest(void)
{
    size_t size = SMALL_PAGE + DISPATCHER_STACK_SIZE + sizeof(struct guest);
    char *memory = pages_new(size);
    if (!memory)
        return NULL;
    struct guest *guest = (struct guest *)(memory + SMALL_PAGE + DISPATCHER_STACK_SIZE);
    if (!(guest->bank = guest->banks[0] = bank_new(guest))) {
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
    guest->has_escaped = false;
    bank_spoil_trace(guest->bank);
    guest->record = NULL;
    return guest;
}

struct guest *guests_first(void)
{
    return LOAD(all_guests);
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

void guest_give_up(struct guest *guest)
{
    guest->is_gone = true;
    guest->is_inside = false;
    system_set_gs(NULL);
}
