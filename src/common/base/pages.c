#include "base/pages.h"

#include "base/macros.h"

/* Enough for 16,000 counted threads. Later ranges count in the totals alone. */
#define MOST_RANGES 65536

static struct address_range ledger[MOST_RANGES]; /* a free entry starts at 0 */
static size_t ledger_used, data_bytes, file_bytes;
static void (*ledger_watcher)(void);
static bool avoids_locks;

static void add_bytes(size_t *total, size_t size, int sign)
{
    FETCH_ADD(*total, roundup(size, SMALL_PAGE) * (size_t)sign);
    void (*watcher)(void) = LOAD(ledger_watcher);
    if (watcher)
        watcher();
}

static void enter(const void *start, size_t size)
{
    for (size_t i = 0; i < MOST_RANGES; i++) {
        if (LOAD(ledger[i].low) || !COMPARE_EXCHANGE(ledger[i].low, 0, (uintptr_t)start))
            continue;
        STORE(ledger[i].high, roundup((uintptr_t)start + size, SMALL_PAGE));
        RAISE_TO(ledger_used, i + 1);
        return;
    }
}

static void strike_out(const void *start)
{
    for (size_t i = 0; i < LOAD(ledger_used); i++) {
        if (LOAD(ledger[i].low) == (uintptr_t)start) {
            STORE(ledger[i].high, 0);
            STORE(ledger[i].low, 0);
            return;
        }
    }
}

/* The kernel fills a locked mapping as soon as it is accessible. */
static void *map(uintptr_t address, size_t size, int protection)
{
    bool unlocks = LOAD(avoids_locks);
    void *pages = raw_mmap((void *)address, size, unlocks ? PROT_NONE : protection,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (pages == MAP_FAILED)
        return NULL;
    if (!unlocks || (!munlock(pages, size) && !mprotect(pages, size, protection)))
        return pages;
    raw_munmap(pages, size);
    return NULL;
}

void *pages_at(uintptr_t address, size_t size, int protection)
{
    add_bytes(&data_bytes, size, 1);
    void *pages = map(address, size, protection);
    if (pages)
        enter(pages, size);
    else
        add_bytes(&data_bytes, size, -1);
    return pages;
}

void pages_free(void *pages, size_t size)
{
    strike_out(pages);
    raw_munmap(pages, size);
    add_bytes(&data_bytes, size, -1);
}

void pages_note_file(const void *start, size_t size, bool is_data)
{
    enter(start, size);
    add_bytes(is_data ? &data_bytes : &file_bytes, size, 1);
}

void pages_forget_file(const void *start, size_t size)
{
    strike_out(start);
    add_bytes(&file_bytes, size, -1);
}

size_t pages_held(bool only_data)
{
    return LOAD(data_bytes) + (only_data ? 0 : LOAD(file_bytes));
}

struct address_range pages_next(uintptr_t address)
{
    struct address_range next = {UINTPTR_MAX, UINTPTR_MAX};
    for (size_t i = 0; i < LOAD(ledger_used); i++) {
        struct address_range range = {LOAD(ledger[i].low), LOAD(ledger[i].high)};
        if (range.low && range.high > address && range.low < next.low)
            next = range;
    }
    return next;
}

void pages_watch(void (*watcher)(void))
{
    STORE(ledger_watcher, watcher);
}

void pages_avoid_locks(void)
{
    STORE(avoids_locks, true);
}
