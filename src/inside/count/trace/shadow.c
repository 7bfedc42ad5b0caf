#include "count/trace/shadow.h"

#include <string.h>

#include "base/hash.h"
#include "count/store.h"

#define POOL_SIZE ((size_t)96 << 20)
#define PAGE_BITS 15
#define LINES_IN_PAGE 64
#define LARGEST_SHIFT 3

static struct page {
    uint64_t number;
    uint32_t window; /* any other than the present one leaves the slot free */
    uint32_t lines;
} * pages;
static uint32_t window, page_count;

/* Holds the lines and the cells, which are named by their place in it. */
static struct cell *pool;
static uint32_t pool_used;

bool shadow_start(void)
{
    return (pool = store_reserve(POOL_SIZE)) && (pages = store_reserve(sizeof *pages << PAGE_BITS));
}

void shadow_clear(void)
{
    window++;
    page_count = 0;
    pool_used = 1;
}

/* 0 if there is no room. */
static uint32_t take(size_t size)
{
    uint32_t count = (uint32_t)(size / sizeof *pool);
    if (pool_used + count > POOL_SIZE / sizeof *pool)
        return 0;
    memset(pool + pool_used, 0, size);
    pool_used += count;
    return pool_used - count;
}

static struct shadow_line *line_at(uint64_t line)
{
    uint64_t number = line / LINES_IN_PAGE;
    size_t place = hash_word(number) >> (64 - PAGE_BITS);
    while (pages[place].window == window && pages[place].number != number)
        place = (place + 1) % (1U << PAGE_BITS);
    if (pages[place].window != window) {
        uint32_t lines = ++page_count < 3U << PAGE_BITS >> 2
                             ? take(LINES_IN_PAGE * sizeof(struct shadow_line))
                             : 0;
        if (!lines)
            return NULL;
        pages[place] = (struct page){number, window, lines};
    }
    return (struct shadow_line *)(pool + pages[place].lines) + line % LINES_IN_PAGE;
}

static bool split(struct shadow_line *line, unsigned shift)
{
    uint32_t count = CACHE_LINE >> shift, cells = take(count * sizeof *pool);
    for (uint32_t i = 0; cells && line->cells && i < count; i++)
        pool[cells + i] = pool[line->cells + (i << shift >> line->cell_shift)];
    line->cells = cells;
    line->cell_shift = shift;
    return cells;
}

struct cell_range shadow_find(uintptr_t address, size_t size)
{
    struct shadow_line *line = line_at(address / CACHE_LINE);
    unsigned shift = (unsigned)__builtin_ctzll(address | size | 1 << LARGEST_SHIFT);
    if (!line || ((!line->cells || shift < line->cell_shift) && !split(line, shift)))
        return (struct cell_range){0};
    struct cell *first = pool + line->cells + (address % CACHE_LINE >> line->cell_shift);
    return (struct cell_range){line, first, first + (size >> line->cell_shift)};
}
