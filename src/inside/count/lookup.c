#include "count/lookup.h"

#include "base/clock.h"
#include "base/pages.h"
#include "count/area.h"
#include "count/host.h"
#include "count/store.h"
#include "count/system.h"
#include "count/x86/gate.h"
#include "count/x86/sequences.h"

#define SLOTS 65536
#define THINNING_PERIOD (100 * MILLISECOND)

/* Where an entry goes if the address is not its own. */
struct link {
    const void *next;
    uint64_t epoch; /* of its slot, when it joined the chain */
};

static const void *const misses[TABLE_COUNT] = {gate_jump_miss, gate_call_miss, gate_return_miss};

/* Of untraced code, and of traced code. */
static struct tables {
    const void *full[TABLE_COUNT][SLOTS], *empty[TABLE_COUNT][SLOTS];
    uint32_t epochs[TABLE_COUNT][SLOTS];
} * sets[2];

static struct {
    struct {
        uint8_t is_traced, table;
        uint16_t slot;
    } chains[8192];
    size_t count;
    int64_t due;
} crowded;

bool lookup_start(bool is_traced)
{
    struct tables *tables;
    void *memory = pages_new(roundup(sizeof *tables, HUGE_PAGE) + HUGE_PAGE);
    if (!memory)
        return false;
    /* Slots are read at random, and would miss the TLB. */
    tables = (void *)roundup((uintptr_t)memory, HUGE_PAGE);
    madvise(tables, roundup(sizeof *tables, HUGE_PAGE), MADV_HUGEPAGE);
    for (int table = 0; table < TABLE_COUNT; table++)
        for (int slot = 0; slot < SLOTS; slot++)
            tables->full[table][slot] = tables->empty[table][slot] = misses[table];
    return (sets[is_traced] = tables);
}

/* In units of a pointer, so that code can replace the low 16 bits and leave the flags alone. */
static uint64_t base_of(const void *const *table)
{
    return (uintptr_t)table / sizeof *table;
}

bool lookup_use_tables(uint64_t bases[TABLE_COUNT], bool is_traced)
{
    bool has_changed = false;
    for (int table = 0; table < TABLE_COUNT; table++) {
        uint64_t base = base_of(sets[is_traced]->full[table]);
        if (LOAD(bases[table]) != base) {
            STORE(bases[table], base);
            has_changed = true;
        }
    }
    return has_changed;
}

void lookup_use_empty_tables(uint64_t bases[TABLE_COUNT])
{
    /* Another thread's line stays in this one's cache for as long as it is only read. */
    for (int table = 0; table < TABLE_COUNT; table++)
        if (LOAD(bases[table]) != base_of(sets[0]->empty[table]))
            STORE(bases[table], base_of(sets[0]->empty[table]));
}

bool lookup_uses_empty_table(const struct bank *bank, enum table table)
{
    return LOAD(bank->tables[table]) != base_of(sets[bank->is_traced]->full[table]);
}

/* Most entries are never used, so each gets its link when it first joins a chain. */
static struct link *link_of(struct arena *arena, enum table table, uint8_t *entry)
{
    uint8_t *mismatch = entry_mismatch_site(table, entry);
    if (!is_patched(mismatch)) {
        struct link *link = arena_data(arena, sizeof *link);
        link->epoch = UINT64_MAX;
        patch(mismatch, emit_chain_link(&arena->cold, table, &link->next));
    }
    /* The stub is one jump through the link. */
    return (struct link *)patched_target(patched_target(mismatch) + 2);
}

void lookup_insert(const struct area *area, enum table table, uintptr_t address, uint8_t *entry)
{
    struct tables *tables = sets[area->is_traced];
    struct link *link = link_of(area->arena, table, entry);
    uint16_t slot = (uint16_t)address;
    if (link->epoch == tables->epochs[table][slot])
        return;
    if (tables->full[table][slot] != misses[table] && crowded.count < LENGTH(crowded.chains)) {
        crowded.chains[crowded.count].is_traced = area->is_traced;
        crowded.chains[crowded.count].table = table;
        crowded.chains[crowded.count++].slot = slot;
    }
    link->epoch = tables->epochs[table][slot];
    STORE(link->next, tables->full[table][slot]);
    STORE(tables->full[table][slot], entry);
}

/* The other entries return to the chain as they miss. */
static void empty_chain_of(bool is_traced, enum table table, uintptr_t address)
{
    struct tables *tables = sets[is_traced];
    tables->epochs[table][(uint16_t)address]++;
    STORE(tables->full[table][(uint16_t)address], misses[table]);
}

void lookup_retire(uint32_t routine)
{
    graph_withdraw(routine);
    EACH_BLOCK_OF (id, &graph.routines[routine])
        for (int table = 0; table < TABLE_COUNT; table++)
            if (graph.blocks[id].entries[table])
                empty_chain_of(graph.routines[routine].area->is_traced, table,
                               graph.blocks[id].address);
}

void lookup_thin_if_due(void)
{
    if (!LOAD(crowded.count) || clock_now() < LOAD(crowded.due))
        return;
    system_lock();
    for (; crowded.count; crowded.count--)
        empty_chain_of(crowded.chains[crowded.count - 1].is_traced,
                       crowded.chains[crowded.count - 1].table,
                       crowded.chains[crowded.count - 1].slot);
    crowded.due = clock_now() + THINNING_PERIOD;
    system_unlock();
}

void lookup_resume(struct bank *bank, greg_t *registers)
{
    const void *const *table = (const void *)(LOAD(bank->tables[TABLE_JUMP]) * sizeof *table);
    bank->slots.saved = registers[REG_RCX];
    bank->slots.saved_rax = registers[REG_RAX];
    registers[REG_RAX] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)LOAD(table[(uint16_t)registers[REG_RAX]]);
}
