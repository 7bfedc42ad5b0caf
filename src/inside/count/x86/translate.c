/* The program's stack holds only its own return addresses, so exceptions, longjmp and backtraces
 * need no help, and a thread can go native at any instruction. A call pushes that address and then
 * makes a real call, whose own address the callee drops: it only primes the CPU's prediction. */
#include "count/x86/translate.h"

#include "count/guest.h"
#include "count/store.h"
#include "count/totals.h"
#include "count/x86/costs.h"
#include "count/x86/gate.h"
#include "count/x86/masks.h"
#include "count/x86/recording.h"
#include "count/x86/sequences.h"

#define LOOP_START_SIZE 9
#define LANDING_CHECK_SIZE 17

/* A site that leads to a block, or an entry of one, before the block has its place. */
struct reference {
    uint8_t *at;
    uint32_t block;
    int entry; /* NO_ENTRY for a site */
};
#define NO_ENTRY (-1)

static struct {
    struct piece piece;
    struct reference references[8 * MOST_STEPS];
    size_t reference_count;
    uint8_t *doors[MOST_STEPS]; /* of the piece's blocks */
    struct arena *arena;
} * work;

bool translate_start(void)
{
    return (work = store_reserve(sizeof *work));
}

static struct mark mark_of(uint32_t block, unsigned offset, enum node node)
{
    return (struct mark){.block = block, .offset = offset, .node = node};
}

static bool is_counted(const struct basic_block *block, enum edge edge)
{
    return block->count_words[edge] > EDGE_DERIVED;
}

static void refer(uint8_t *at, uint32_t block, int entry)
{
    work->references[work->reference_count++] = (struct reference){at, block, entry};
}

static void resolve_references(void)
{
    for (size_t i = 0; i < work->reference_count; i++) {
        const struct reference *reference = &work->references[i];
        struct basic_block *block = &graph.blocks[reference->block];
        if (reference->entry == NO_ENTRY)
            patch(reference->at, block->code);
        else
            block->entries[reference->entry] = 1 + 2 * (int32_t)(reference->at - block->code);
    }
    work->reference_count = 0;
}

static uint8_t *jump(struct lane *lane, const uint8_t *target)
{
    EMIT(lane, OPCODE_JUMP);
    return emit_distance(lane, target);
}

static const uintptr_t *literal_of(uintptr_t address)
{
    uintptr_t *literal = arena_data(work->arena, sizeof *literal);
    *literal = address;
    return literal;
}

static uint8_t *door_of(uint32_t id)
{
    return piece_has(&work->piece, id) ? work->doors[id - work->piece.first_block]
                                       : block_entry(&graph.blocks[id], ENTRY_DOOR);
}

/* Goes on through the block's door, which is written here if it has none. */
static void pass_door(uint32_t id, bool block_follows)
{
    struct lane *lane = &work->arena->hot;
    struct basic_block *block = &graph.blocks[id];
    emit_mark(lane, mark_of(id, 0, NODE_ELSEWHERE));
    if (door_of(id)) {
        jump(lane, door_of(id));
        return;
    }
    if (piece_has(&work->piece, id))
        work->doors[id - work->piece.first_block] = lane->at;
    refer(lane->at, id, ENTRY_DOOR);
    if (!block->count_words[EDGE_DOOR])
        block->count_words[EDGE_DOOR] = graph_add_count_word(block->routine);
    if (is_counted(block, EDGE_DOOR))
        emit_count_word(lane, id, EDGE_DOOR, block->live_flags, mark_of(id, 0, NODE_ELSEWHERE),
                        mark_of(id, 0, NODE_IN));
    emit_mark(lane, mark_of(id, 0, NODE_IN));
    if (!block_follows)
        refer(jump(lane, NULL), id, NO_ENTRY);
}

static void write_entry(uint32_t id, int entry, bool block_follows)
{
    struct lane *lane = &work->arena->hot;
    if (entry < TABLE_COUNT) {
        lane->at = (uint8_t *)roundup((uintptr_t)lane->at, 32);
        refer(lane->at, id, entry);
        emit_table_entry(lane, entry, literal_of(graph.blocks[id].address));
    }
    if (entry == TABLE_CALL || entry == ENTRY_DIRECT_CALL) {
        refer(lane->at, id, ENTRY_DIRECT_CALL);
        emit_mark(lane, (struct mark){.block = id, .pushed = true});
        emit_drop_word(lane);
    }
    pass_door(id, block_follows);
}

/* Where the program is after a block's way out, and the count words are after that edge. */
static struct mark mark_beyond(uint32_t id, enum edge edge, enum node node)
{
    struct mark mark = mark_of(id, graph.blocks[id].length, node);
    mark.place = edge == EDGE_TAKEN ? PLACE_TARGET : PLACE_FIXED;
    return mark;
}

/* Points a site at code outside the routine: at its entry if it has one, else at the dispatcher. */
static void lead_outside(uint8_t *site, uint32_t id, enum edge edge, enum exit_kind kind)
{
    const struct basic_block *block = &graph.blocks[id];
    uintptr_t address = edge == EDGE_TAKEN ? block_target(block) : block->address + block->length;
    const uint8_t *entry = block_entry(&graph.blocks[graph_block_at(work->piece.area, address)],
                                       kind == EXIT_CALL ? ENTRY_DIRECT_CALL : ENTRY_DOOR);
    struct lane *cold = &work->arena->cold;
    patch(site, entry ? entry : cold->at);
    if (entry)
        return;
    struct mark mark = mark_beyond(id, edge, NODE_ELSEWHERE);
    mark.pushed = kind == EXIT_CALL;
    emit_mark(cold, mark);
    emit_exit(cold, graph_add_exit((struct exit){site, address, id, kind, 0}));
}

static uint32_t successor_of(uint32_t id, enum edge edge)
{
    return edge == EDGE_TAKEN ? graph.blocks[id].taken : graph.blocks[id].next;
}

/* An unconditional jump, or a branch, along an edge that has no count word left to pass. */
static void write_transfer(struct lane *lane, uint32_t id, enum edge edge, int condition)
{
    uint32_t successor = successor_of(id, edge);
    const uint8_t *known = graph.blocks[successor].code;
    if (known && known - (lane->at + 2) >= INT8_MIN && known < lane->at) {
        EMIT(lane, condition < 0 ? 0xeb : 0x70 + condition, known - (lane->at + 2));
        return;
    }
    emit_padding_for_jump(lane, condition < 0 ? 5 : 6);
    if (!successor)
        emit_padding_for_site(lane, condition < 0 ? 1 : 2);
    if (condition < 0)
        EMIT(lane, OPCODE_JUMP);
    else
        EMIT(lane, 0x0f, OPCODE_BRANCH + condition);
    uint8_t *site = emit_distance(lane, known);
    if (!successor)
        lead_outside(site, id, edge, EXIT_JUMP);
    else if (!known)
        refer(site, successor, NO_ENTRY);
}

static void write_edge(struct lane *lane, uint32_t id, enum edge edge, bool may_fall_through)
{
    const struct basic_block *block = &graph.blocks[id];
    uint32_t successor = successor_of(id, edge);
    struct mark after =
        successor ? mark_of(successor, 0, NODE_IN) : mark_beyond(id, edge, NODE_ELSEWHERE);
    if (is_counted(block, edge))
        emit_count_word(lane, id, edge, successor ? graph.blocks[successor].live_flags : ALL_FLAGS,
                        mark_beyond(id, edge, NODE_OUT), after);
    emit_mark(lane, after);
    if (!may_fall_through || successor != id + 1 || !piece_has(&work->piece, successor))
        write_transfer(lane, id, edge, -1);
}

/* A counted edge makes a detour through the cold lane. */
static void write_branch(uint32_t id, const struct step *step, const uint8_t *body)
{
    struct lane *hot = &work->arena->hot;
    const struct basic_block *block = &graph.blocks[id];
    int condition = step->shape.opcode & 0xf;
    if (block->taken == id && body - (hot->at + 2) >= INT8_MIN) {
        EMIT(hot, 0x70 + condition, body - (hot->at + 2));
    } else if (block->taken == id || is_counted(block, EDGE_TAKEN)) {
        EMIT(hot, 0x0f, OPCODE_BRANCH + condition);
        emit_distance(hot, block->taken == id ? body : work->arena->cold.at);
        if (block->taken != id) {
            write_edge(&work->arena->cold, id, EDGE_TAKEN, false);
            cost_add(id, EDGE_TAKEN, COST_OF_DETOUR);
        }
    } else {
        write_transfer(hot, id, EDGE_TAKEN, condition);
    }
}

/* It hops over a jump, to the code of its own edge. A transaction may always abort, and here does.
 */
static void write_short_branch(uint32_t id, const struct step *step)
{
    struct lane *lane = &work->arena->hot;
    if (step->shape.flow == FLOW_TRANSACTION) {
        EMIT(lane, 0xb8, 0, 0, 0, 0); /* mov $0, %eax */
        write_edge(lane, id, EDGE_TAKEN, false);
        return;
    }
    emit_bytes(lane, step->bytes, step->shape.length);
    lane->at[-1] = 5;
    emit_mark(lane, mark_beyond(id, EDGE_NEXT, NODE_OUT));
    uint8_t *not_taken = jump(lane, NULL);
    write_edge(lane, id, EDGE_TAKEN, false);
    patch(not_taken, lane->at);
}

static void write_landing(uint32_t id, const uintptr_t *literal)
{
    struct lane *lane = &work->arena->hot;
    uint32_t landing = piece_draft(&work->piece, id)->landing;
    if (!landing) {
        EMIT(lane, 0xcc); /* Only the CPU's guess ever comes here. */
        return;
    }
    if (piece_has(&work->piece, landing) || !graph.blocks[landing].entries[TABLE_RETURN])
        refer(lane->at, landing, TABLE_RETURN);
    emit_table_entry(lane, TABLE_RETURN, literal);
    pass_door(landing, landing == id + 1 && piece_has(&work->piece, landing));
}

static void write_call(uint32_t id, const struct step *step, struct mark mark)
{
    struct lane *lane = &work->arena->hot;
    const uintptr_t *literal = literal_of(graph.blocks[id].address + graph.blocks[id].length);
    bool is_direct = step->shape.flow == FLOW_CALL, is_careful = work->piece.area->needs_care;
    if (!is_direct)
        mark = emit_slot(lane, is_careful ? TABLE_JUMP : TABLE_CALL,
                         emit_target_operand(lane, &step->shape, step->bytes, mark));
    EMIT(lane, 0xff, 0x35); /* push literal */
    emit_distance(lane, literal);
    mark.pushed = true;
    emit_mark(lane, mark);
    if (is_direct) {
        emit_padding_for_jump(lane, is_careful ? 5 : 5 + LANDING_CHECK_SIZE);
        emit_padding_for_site(lane, 1);
        EMIT(lane, is_careful ? OPCODE_JUMP : OPCODE_CALL);
        lead_outside(emit_distance(lane, NULL), id, EDGE_TAKEN, is_careful ? EXIT_JUMP : EXIT_CALL);
    } else {
        (is_careful ? emit_jump_to_slot : emit_call_to_slot)(lane);
    }
    if (!is_careful)
        write_landing(id, literal);
}

static void write_indirect_jump(const struct step *step, struct mark mark)
{
    struct lane *lane = &work->arena->hot;
    emit_slot(lane, TABLE_JUMP, emit_target_operand(lane, &step->shape, step->bytes, mark));
    if (step->shape.flow == FLOW_RETURN) {
        EMIT(lane, 0x48, 0x8d, 0xa4, 0x24); /* lea size(%rsp), %rsp */
        emit_32(lane, sizeof(void *) + (uint16_t)isa_constant(&step->shape, step->bytes));
        emit_mark(lane, chain_mark(TABLE_JUMP));
    }
    emit_jump_to_slot(lane);
}

static void jump_through_table(struct lane *lane, uintptr_t address, struct mark mark)
{
    emit_mark(lane, mark);
    emit_slot(lane, TABLE_JUMP, emit_target_constant(lane, address, mark));
    emit_jump_to_slot(lane);
}

/* A thread that has waited may find a region open. The table is where it is alerted to that. */
static void write_wait(uint32_t id, const struct step *step, struct mark mark)
{
    struct lane *lane = &work->arena->hot;
    uintptr_t next = graph.blocks[id].address + graph.blocks[id].length;
    mark.node = NODE_ELSEWHERE;
    emit_mark(lane, mark);
    if (step->shape.flow == FLOW_SYSTEM_CALL) {
        uint32_t exit = graph_add_exit((struct exit){NULL, next, id, EXIT_SYSTEM_CALL, 0});
        emit_exit(lane, exit);
        graph.exits[exit].site = lane->at;
    }
    emit_bytes(lane, step->bytes, step->shape.length);
    jump_through_table(lane, next, mark_beyond(id, EDGE_NEXT, NODE_ELSEWHERE));
}

static unsigned cost_of_flow(enum flow flow)
{
    if (flow_is_call(flow))
        return COST_OF_CALL + (flow == FLOW_CALL ? 0 : COST_OF_LOOKUP);
    if (flow == FLOW_RETURN)
        return COST_OF_RETURN;
    return flow == FLOW_INDIRECT_JUMP || flow == FLOW_SYSTEM_CALL || flow == FLOW_PAUSE
               ? COST_OF_LOOKUP
               : 0;
}

static void write_ending(uint32_t id, const uint8_t *body, struct mark mark)
{
    struct lane *lane = &work->arena->hot;
    const struct step *step = piece_draft(&work->piece, id)->last;
    enum flow flow = step->shape.flow;
    cost_add(id, EDGE_BODY, cost_of_flow(flow));
    if (flow == FLOW_BRANCH)
        write_branch(id, step, body);
    else if (flow_is_conditional(flow))
        write_short_branch(id, step);
    else if (flow == FLOW_JUMP)
        write_edge(lane, id, EDGE_TAKEN, true);
    else if (flow_is_call(flow))
        write_call(id, step, mark);
    else if (flow == FLOW_RETURN && !step->shape.constant_size && !work->piece.area->needs_care)
        emit_return(lane, mark);
    else if (flow == FLOW_RETURN || flow == FLOW_INDIRECT_JUMP)
        write_indirect_jump(step, mark);
    else if (flow == FLOW_SYSTEM_CALL || flow == FLOW_PAUSE)
        write_wait(id, step, mark);
    else if (flow == FLOW_USES_GS)
        emit_exit(lane, EXIT_NUMBER_CHECK_IN);
    if (mark.in_loop) {
        mark.offset = graph.blocks[id].length;
        emit_loop_end(lane, mark);
        cost_add(id, EDGE_NEXT, COST_OF_LOOP_VISIT);
    }
    if (flow_falls_through(flow))
        write_edge(lane, id, EDGE_NEXT, true);
}

static uint32_t add_amount(const struct step *step, struct mark mark)
{
    const struct basic_block *block = &graph.blocks[mark.block];
    struct basic_block *amount =
        &graph.blocks[graph_add_block(block->routine, block->address + mark.offset)];
    amount->is_amount = true;
    amount->bytes = block->bytes + mark.offset;
    amount->length = step->shape.length;
    amount->count_words[EDGE_BODY] = graph_add_count_word(block->routine);
    return (uint32_t)(amount - graph.blocks);
}

static void write_amount(uint32_t amount, const struct step *step, uint8_t opcode,
                         bool flags_are_live, struct mark mark)
{
    struct lane *lane = &work->arena->hot;
    emit_amount_start(lane, graph.blocks[amount].count_words[EDGE_BODY], step, opcode,
                      flags_are_live, mark);
    emit_amount_end(lane, step, flags_are_live);
    cost_add(mark.block, EDGE_BODY, COST_OF_AMOUNT);
}

/* Returns whether the instruction is all that was written, so that the mark before it still holds.
 */
static bool write_copy(const struct step *step, struct mark mark, bool is_marked)
{
    struct lane *lane = &work->arena->hot;
    const struct shape *shape = &step->shape;
    uint32_t amount = shape->repeat || shape->mask.lanes ? add_amount(step, mark) : 0;
    if (shape->mask.lanes && host->samples_masks && !work->piece.area->is_traced)
        masks_write_site(work->arena, amount, step, mark);
    else if (amount)
        write_amount(amount, step, OPCODE_ADD_TO, step->live_flags, mark);
    if (amount || !is_marked) {
        struct mark copy = mark;
        copy.place = PLACE_COPY;
        emit_mark(lane, copy);
    }
    if (shape->relative_at)
        return emit_relative_copy(lane, shape, step->bytes, mark);
    memcpy(lane->at, step->bytes, sizeof step->bytes);
    lane->at += shape->length;
    if (shape->repeat != REPEAT_WHILE)
        return true;
    mark.offset += shape->length;
    write_amount(amount, step, OPCODE_SUBTRACT_FROM, true, mark);
    return false;
}

static void write_body(uint32_t id)
{
    struct lane *lane = &work->arena->hot;
    const struct basic_block *block = &graph.blocks[id];
    const struct draft *draft = piece_draft(&work->piece, id);
    const uint8_t *body = lane->at;
    struct mark mark = mark_of(id, 0, is_counted(block, EDGE_BODY) ? NODE_IN : NODE_OUT);
    bool is_marked = false;
    mark.in_loop = block->stride != 0;
    if (work->piece.area->is_traced) {
        script_make(&work->piece, id);
        emit_record_start(work->arena, id, mark_of(id, 0, NODE_IN));
    }
    for (const struct step *step = draft->first; step <= draft->last; step++) {
        if (mark.node == NODE_IN && step == draft->counted + mark.in_loop) {
            struct mark before = mark;
            mark.node = NODE_OUT;
            if (!mark.in_loop)
                emit_count_word(lane, id, EDGE_BODY, step->live_flags, before, mark);
            is_marked = false;
        }
        if (work->piece.area->is_traced && emit_addresses(lane, mark))
            is_marked = false;
        if (step->shape.flow != FLOW_NEXT && step->shape.flow != FLOW_TRAP)
            break;
        if (step + 1 == draft->last && draft->last->shape.flow == FLOW_BRANCH && !mark.in_loop &&
            system_minds_jumps) {
            emit_mark(lane, mark);
            emit_padding_for_jump(lane, step->shape.length + 6);
            is_marked = false;
        }
        is_marked = write_copy(step, mark, is_marked);
        mark.offset += step->shape.length;
    }
    emit_mark(lane, mark);
    write_ending(id, body, mark);
}

static void write_leaving(struct lane *lane, uint32_t id, enum exit_kind kind)
{
    emit_mark(lane, mark_of(id, 0, NODE_IN));
    emit_exit(lane, graph_add_exit((struct exit){NULL, graph.blocks[id].address, id, kind, 0}));
}

static void write_block(uint32_t id)
{
    struct lane *hot = &work->arena->hot, *cold = &work->arena->cold;
    struct basic_block *block = &graph.blocks[id];
    const struct draft *draft = piece_draft(&work->piece, id);
    bool may_change = work->piece.may_change;
    emit_mark(hot, mark_of(id, 0, NODE_IN));
    /* A loop runs at its own speed only at its own place in a cache line. */
    if (draft->is_inner_loop_head && !may_change && !area_is_ours(work->piece.area))
        emit_padding(hot,
                     (block->address - (uintptr_t)hot->at - !!block->stride * LOOP_START_SIZE) %
                         CACHE_LINE);
    block->code = hot->at;
    if (may_change) {
        emit_check(hot, block, cold->at, mark_of(id, 0, NODE_IN));
        cost_add(id, block->taken == id ? EDGE_NEXT : EDGE_BODY,
                 COST_OF_CHECKED_WORD * (block->length / 8 + 3U));
        emit_stale_restore(cold, mark_of(id, 0, NODE_IN));
        write_leaving(cold, id, EXIT_STALE);
        emit_mark(hot, mark_of(id, 0, NODE_IN));
    }
    if (draft->needs_care)
        write_leaving(hot, id, EXIT_NEEDS_CARE);
    if (block->stride)
        emit_loop_start(hot, block);
    write_body(id);
}

static void write_piece(int entry)
{
    struct piece *piece = &work->piece;
    struct lane *hot = &work->arena->hot;
    memset(work->doors, 0, piece->block_count * sizeof *work->doors);
    hot->at = (uint8_t *)roundup((uintptr_t)hot->at, 16);
    write_entry(piece->entry, entry, piece->entry == piece->first_block);
    EACH_BLOCK (id, piece)
        write_block(id);
    resolve_references();
    EACH_BLOCK (id, piece)
        graph_offer(id);
}

struct basic_block *translate_block(struct area *area, uintptr_t address, int entry,
                                    enum flow *obstacle)
{
    uint32_t id = graph_block_at(area, address);
    work->arena = area->arena;
    work->piece.block_count = 0;
    if (id && !graph.blocks[id].entries[entry]) {
        write_entry(id, entry, false);
        resolve_references();
    } else if (!id) {
        if ((*obstacle = piece_discover(&work->piece, area, address)) != FLOW_NEXT)
            return NULL;
        piece_plan(&work->piece);
        totals_plan(&work->piece);
        write_piece(entry);
        id = work->piece.entry;
    }
    return &graph.blocks[id];
}

uint8_t *translate_far_exit(struct arena *arena, const struct exit *exit)
{
    const struct basic_block *block = &graph.blocks[exit->block];
    struct mark mark = mark_beyond(
        exit->block, exit->address == block_target(block) ? EDGE_TAKEN : EDGE_NEXT, NODE_ELSEWHERE);
    uint8_t *stub = arena->cold.at;
    if (exit->kind == EXIT_CALL) {
        struct mark pushed = mark;
        pushed.pushed = true;
        emit_mark(&arena->cold, pushed);
        emit_drop_word(&arena->cold);
    }
    jump_through_table(&arena->cold, exit->address, mark);
    return stub;
}
