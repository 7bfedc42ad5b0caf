#include "count/settle.h"

#include <string.h>

#include "count/lookup.h"
#include "count/publish.h"
#include "count/trace/tracing.h"

static uint32_t announced_set;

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
    struct bank *oldest = guest->bank;
    for (struct bank **bank = guest->banks; bank < guest->banks + MOST_BANKS; bank++) {
        if (!*bank && !(*bank = bank_new(guest)))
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
