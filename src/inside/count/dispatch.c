/* Where a thread goes when the cache cannot take it further. */
#include "count/dispatch.h"

#include "count/areas.h"
#include "count/lookup.h"
#include "count/marks.h"
#include "count/publish.h"
#include "count/settle.h"
#include "count/totals.h"
#include "count/trace/scripts.h"
#include "count/trace/tracing.h"
#include "count/x86/gate.h"
#include "count/x86/sequences.h"
#include "count/x86/translate.h"

void dispatch_resume(struct guest *guest)
{
    if (guest->is_inside)
        lookup_resume(guest->bank, guest->registers);
}

void dispatch_escape(struct guest *guest, enum loss loss)
{
    guest_lock(guest);
    tracing_read_before_gap(guest);
    host->count_loss(loss);
    STORE(guest->has_escaped, true);
    /* After any other escape, the thread's next sample brings it back. */
    if (loss == LOSS_ESCAPE_GS || loss == LOSS_ESCAPE_ROOM)
        guest_give_up(guest);
}

static const struct area *area_of(const struct basic_block *block)
{
    return graph.routines[block->routine].area;
}

/* Goes on at the door of the block for rip, and returns the block; or goes on natively. A jump to
 * what is not code must fault as it would have, and loses nothing. */
static const struct basic_block *enter(struct guest *guest, int entry, bool is_traced)
{
    uintptr_t address = guest->registers[REG_RIP];
    enum area_failure failure = AREA_NO_ROOM;
    enum flow obstacle = FLOW_FOREIGN;
    guest_lock(guest);
    struct area *area = area_at(address, &failure);
    if (area && is_traced) {
        failure = AREA_NO_ROOM;
        area = scripts_have_room() ? area_twin(area) : NULL;
    }
    if (!area || !graph_has_room() || !arena_has_room(area->arena)) {
        if (area || failure != AREA_NOT_CODE)
            dispatch_escape(guest, area || failure == AREA_NO_ROOM ? LOSS_ESCAPE_ROOM
                                                                   : LOSS_ESCAPE_INSTRUCTION);
        else
            guest->wild_target = (greg_t)address;
        return NULL;
    }
    const struct basic_block *block = translate_block(area, address, entry, &obstacle);
    if (block)
        guest->registers[REG_RIP] = (greg_t)block_entry(block, ENTRY_DOOR);
    else
        dispatch_escape(guest, obstacle == FLOW_USES_GS ? LOSS_ESCAPE_GS : LOSS_ESCAPE_INSTRUCTION);
    return block;
}

static void on_miss(struct guest *guest, const struct exit *exit)
{
    struct mark mark = chain_mark(exit->table);
    mark_undo(&mark, &guest->bank->slots, guest->registers);
    if (lookup_uses_empty_table(guest->bank, exit->table)) {
        guest_settle(guest);
        dispatch_resume(guest);
        return;
    }
    const struct basic_block *block = enter(guest, exit->table, guest->bank->is_traced);
    if (block)
        lookup_insert(area_of(block), exit->table, block->address, block_entry(block, exit->table));
}

static void on_unlinked(struct guest *guest, const struct exit *exit)
{
    const struct area *own = area_of(&graph.blocks[exit->block]);
    int entry = exit->kind == EXIT_CALL ? ENTRY_DIRECT_CALL : ENTRY_DOOR;
    guest->registers[REG_RIP] = (greg_t)exit->address;
    if (exit->kind == EXIT_CALL)
        guest->registers[REG_RSP] += sizeof(void *);
    const struct basic_block *block = enter(guest, entry, own->is_traced);
    if (block && area_of(block) == own)
        patch(exit->site, block_entry(block, entry));
    else if (block && arena_has_room(own->arena))
        patch(exit->site, translate_far_exit(own->arena, exit));
}

static void turn_back(struct guest *guest, const struct exit *exit)
{
    guest_lock(guest);
    bank_count_words(guest->bank)[graph_leak(&graph.blocks[exit->block], EDGE_LEAK_IN)]++;
    totals_add(guest->bank, exit->block, EDGE_LEAK_IN, 1);
    guest->registers[REG_RIP] = (greg_t)exit->address;
}

static void on_full_buffer(struct guest *guest, const struct exit *exit)
{
    tracing_read(guest);
    guest->registers[REG_RIP] = (greg_t)graph.blocks[exit->block].code;
    if (guest->bank->is_recording)
        return;
    turn_back(guest, exit);
    guest_settle(guest);
    dispatch_resume(guest);
}

static void on_unfit(struct guest *guest, const struct exit *exit)
{
    const struct basic_block *block = &graph.blocks[exit->block];
    turn_back(guest, exit);
    if (exit->kind == EXIT_NEEDS_CARE)
        area_take_care(area_of(block));
    else if (graph_block_at(area_of(block), block->address) == exit->block)
        lookup_retire(block->routine);
    enter(guest, ENTRY_DOOR, area_of(block)->is_traced);
}

static void on_check_in(struct guest *guest, const struct exit *exit)
{
    (void)exit;
    greg_t request = guest->registers[REG_RDI];
    guest->registers[REG_RIP] = (greg_t)gate_checked_in;
    if (request == REQUEST_LEAVE)
        return;
    STORE(guest->has_escaped, false);
    guest->pins += (request == COUNTING_PIN) - (request == COUNTING_UNPIN);
    if (publish_is_of_another_life()) {
        guest_lock(guest);
        publish_begin_life();
    }
    if (request == COUNTING_VERIFY) {
        guest_lock(guest);
        areas_verify();
    }
    if (request == COUNTING_ALERT)
        guests_alert_others(guest);
    if (request == COUNTING_PUBLISH) {
        guest_lock(guest);
        publish_all();
    }
    guest_settle(guest);
    dispatch_resume(guest);
}

/* The gate has blocked all signals. One that came just before that has the mask to go back to. */
static void leave_signal_stack(struct guest *guest)
{
    if (!guest->is_held)
        guest->mask = guest->entry_mask;
    guest->is_held = true;
    guest->on_signal_stack = guest->registers[REG_RSP] - (uintptr_t)guest->signal_stack.ss_sp <
                             guest->signal_stack.ss_size;
}

/* Only gate.S calls it, which the optimiser cannot see. */
__attribute__((used)) void dispatch(struct guest *guest)
{
    static void (*const handlers[EXIT_KIND_COUNT])(struct guest *, const struct exit *) = {
        [EXIT_CHECK_IN] = on_check_in,
        [EXIT_MISS] = on_miss,
        [EXIT_JUMP] = on_unlinked,
        [EXIT_CALL] = on_unlinked,
        [EXIT_SYSTEM_CALL] = dispatch_system_call,
        [EXIT_STALE] = on_unfit,
        [EXIT_NEEDS_CARE] = on_unfit,
        [EXIT_TRACE] = on_full_buffer,
    };
    if (guest->on_signal_stack)
        leave_signal_stack(guest);
    const struct exit *exit = &graph.exits[guest->bank->slots.exit];
    handlers[exit->kind](guest, exit);
    guest_unlock(guest);
}
