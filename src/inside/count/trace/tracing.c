#include "count/trace/tracing.h"

#include "count/areas.h"
#include "count/lookup.h"
#include "count/trace/windows.h"
#include "count/x86/gate.h"

static enum { UNTRIED, READY, FAILED } readiness;

/* Hold the lock. */
static bool is_ready(void)
{
    if (readiness == UNTRIED) {
        bool works = simulation_start() && lookup_start(true) && scripts_start() &&
                     (host->tracing == TRACING_ALL || windows_start());
        STORE(readiness, works ? READY : FAILED);
        if (!works)
            host->count_loss(LOSS_TRACING);
    }
    return readiness == READY;
}

static void add_to_totals(struct bank *bank, struct traffic *total)
{
    for (int level = 0; level < CACHE_LEVELS; level++) {
        bank->totals.of[MEASURE_MISSES + level][0] += total->misses[level];
        bank->totals.of[MEASURE_WRITE_BACKS + level][0] += total->write_backs[level];
    }
    *total = (struct traffic){0};
}

static void read_records(struct guest *guest, bool last_is_torn)
{
    struct bank *bank = guest->bank;
    const uint64_t *buffer = (const uint64_t *)((const char *)bank + BANK_TRACE);
    const uint64_t *end = buffer + bank->room / sizeof *buffer;
    if (guest->has_window)
        window_prepare(bank);
    else
        simulation_prepare(guest->simulation, bank);
    for (const uint64_t *words = buffer + TRACE_SIZE / sizeof *buffer; words > end;) {
        uint32_t block = (uint32_t)words[-1];
        words -= scripts[block].words;
        if (words == end && last_is_torn)
            break;
        if (guest->has_window)
            window_follow(block, words);
        else
            simulation_follow(guest->simulation, block, words);
    }
    if (!guest->has_window)
        add_to_totals(bank, &guest->simulation->caches.total);
    bank->room = TRACE_SIZE;
}

static void close_window(struct guest *guest)
{
    if (!guest->has_window)
        return;
    guest_save_vectors(guest);
    window_close();
    guest->has_window = false;
    bank_spoil_trace(guest->bank);
    guest_alert(guest);
}

static bool has_records(const struct bank *bank)
{
    return bank->is_recording && bank->room < TRACE_SIZE;
}

void tracing_read(struct guest *guest)
{
    if (!has_records(guest->bank))
        return;
    guest_save_vectors(guest);
    read_records(guest, false);
    if (guest->has_window && window_needs_counts()) {
        guest_lock(guest);
        window_take_counts(guest->bank);
    }
    if (guest->has_window && !window_review())
        close_window(guest);
}

void tracing_read_before_gap(struct guest *guest)
{
    tracing_read(guest);
    if (guest->bank->is_recording)
        close_window(guest);
}

static bool can_simulate(struct guest *guest)
{
    if (!guest->simulation && LOAD(readiness) != FAILED) {
        guest_lock(guest);
        if (is_ready() && !(guest->simulation = simulation_new(false))) {
            host->count_loss(LOSS_TRACING);
            STORE(readiness, FAILED);
        }
    }
    return guest->simulation;
}

/* Only the main thread is sure to come back soon. */
static void settle_window(struct guest *guest, bool is_wanted)
{
    uint32_t state = guest->bank->label.state;
    guest_save_vectors(guest);
    if (state == STATE_USEFUL)
        window_resume();
    else
        window_pause(state == STATE_MPI   ? TRAIT(MPI)
                     : state == STATE_GPU ? TRAIT(GPU)
                                          : TRAIT(OPENMP));
    if (!is_wanted || (state != STATE_USEFUL && !guest_is_main(guest)))
        close_window(guest);
}

void tracing_settle(struct guest *guest, bool is_wanted)
{
    struct bank *bank = guest->bank;
    if (guest->has_window)
        settle_window(guest, is_wanted);
    bank->is_traced = bank->is_recording =
        bank->label.state == STATE_USEFUL &&
        (guest->has_window || (LOAD(host->tracing) == TRACING_ALL && can_simulate(guest)));
    bank->room = bank->is_traced ? TRACE_SIZE : 0;
}

bool tracing_opens_window(struct guest *guest, struct area *area, uintptr_t address)
{
    if (area->is_traced || !area_is_program(area) || !guest->is_inside || !is_ready() ||
        !area_twin(area))
        return false;
    return guest->has_window = window_open_if_due(area->twin, address, guest_is_main(guest));
}

void tracing_interrupt(struct guest *guest)
{
    KEEP_ERRNO;
    if (has_records(guest->bank))
        read_records(guest, true);
    if (guest->has_window)
        window_close();
    guest->has_window = false;
    bank_spoil_trace(guest->bank);
}
