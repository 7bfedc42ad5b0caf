/* The code cache's entry points. They run as the program does: natively, or in the cache. */
#include "count/areas.h"
#include "count/handlers.h"
#include "count/lookup.h"
#include "count/publish.h"
#include "count/totals.h"
#include "count/x86/gate.h"
#include "count/x86/translate.h"

const struct code_cache_host *host;
static THREAD_LOCAL bool was_refused;

/* A thread that was started natively has inherited its creator's. */
static bool can_take_gs(void)
{
    uintptr_t base = system_get_gs();
    for (struct guest *guest = guests_first(); guest && base; guest = guest->next)
        for (int i = 0; i < MOST_BANKS && guest->banks[i]; i++)
            if ((uintptr_t)guest->banks[i] == base)
                return true;
    return !base;
}

static struct guest *own_guest(void);

/* Only a thread that runs natively has no guest yet. An invitation may have given it one just now.
 */
static void adopt(void)
{
    KEEP_ERRNO;
    uint64_t mask = system_set_mask(ALL_SIGNALS);
    system_lock();
    bool has_gs = can_take_gs();
    if (!guests_first())
        handlers_take_over(own_guest);
    if (!this_guest && has_gs && (this_guest = guest_obtain())) {
        this_guest->tid = system_thread_id();
        system_set_gs(this_guest->bank);
    } else if (!this_guest) {
        was_refused = true;
        host->count_loss(has_gs ? LOSS_ESCAPE_ROOM : LOSS_ESCAPE_GS);
    }
    system_unlock();
    system_set_mask(mask);
}

static struct guest *own_guest(void)
{
    if (!this_guest && !was_refused)
        adopt();
    return this_guest && !this_guest->is_gone ? this_guest : NULL;
}

static void request(enum counting_request request)
{
    if (own_guest()) {
        gate_check_in(request);
    } else if (request == COUNTING_PUBLISH) {
        KEEP_ERRNO;
        uint64_t mask = system_set_mask(ALL_SIGNALS);
        system_lock();
        publish_all();
        system_unlock();
        system_set_mask(mask);
    }
}

static void follow(const struct segment_thread *record, enum following following)
{
    struct guest *guest = own_guest();
    if (guest) {
        guest->record = record;
        guest->following = following;
        gate_check_in(COUNTING_UPDATE);
    }
}

static struct counted_totals *const *totals(void)
{
    return own_guest() ? &this_guest->totals : NULL;
}

static const void *next_thread(const void *previous, struct counted_thread *thread)
{
    const struct guest *guest = previous ? ((const struct guest *)previous)->next : guests_first();
    if (!guest)
        return NULL;
    *thread =
        (struct counted_thread){LOAD(guest->tid), LOAD(guest->last_cpu),
                                .is_counted = LOAD(guest->is_inside) && !LOAD(guest->has_escaped)};
    const struct counted_totals *own = LOAD(guest->totals);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        for (int copy = 0; copy < TOTAL_COPIES; copy++)
            thread->of[measure] += LOAD(own->of[measure][copy]);
    return guest;
}

EXPORT code_cache_entry eaves_private_code_cache;

const struct code_cache *eaves_private_code_cache(const struct code_cache_host *runtime)
{
    static const struct code_cache code_cache = {follow, request, totals, next_thread};
    host = runtime;
    if (!system_start() || !graph_start() || !areas_start() || !lookup_start(false) ||
        !translate_start() || !publish_start() || !totals_start() ||
        !arena_near((uintptr_t)runtime))
        return NULL;
    follow(NULL, FOLLOW_ALWAYS);
    return &code_cache;
}
