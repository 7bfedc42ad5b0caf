#include "count/x86/masks.h"

#include "base/clock.h"
#include "count/x86/costs.h"
#include "count/x86/sequences.h"

#define EXACT_SAMPLES 8
#define BURST 1024 /* passes; a power of two */
#define ONE 65536  /* The code cache does without floating point. */
#define FEWEST_PASSES 64
#define BETWEEN_BURSTS (3 * MILLISECOND)

/* The first three bytes of a site. Both forms end with the distance to the stub. */
#define SITE_ON 0xe92e2e
#define SITE_OFF 0x801f0f
#define SITE_SIZE 7

struct sampled_mask {
    struct sampled_mask *next;
    uint8_t *site;
    uint32_t period_bits;   /* the stub turns the site off when its passes have none of these */
    int32_t lanes_per_pass; /* in the last burst, times ONE; or -1 */
    int64_t lanes, passes;  /* seen since */
};

typedef uint32_t __attribute__((aligned(1), may_alias)) site_word;

static uint32_t first_word(const uint8_t *site, uint32_t form)
{
    return (uint32_t)site[3] << 24 | form;
}

static void write_stub(struct lane *cold, const struct basic_block *amount, const struct step *step,
                       struct mark mark)
{
    const struct sampled_mask *mask = (const struct sampled_mask *)amount->code;
    uint32_t passes = amount->count_words[EDGE_TAKEN] * sizeof(uint64_t);
    emit_amount_start(cold, amount->count_words[EDGE_BODY], step, OPCODE_ADD_TO, step->live_flags,
                      mark);
    emit_with_slot(cold, 0xff, 0, passes); /* inc */
    emit_with_slot(cold, OPCODE_LOAD, RCX, passes);
    EMIT(cold, 0x85, 0x0d); /* test %ecx, period_bits */
    emit_distance(cold, &mask->period_bits);
    EMIT(cold, 0x70 + CONDITION_NOT_EQUAL, 10, 0xc7, 0x05); /* movl $word, site */
    emit_distance(cold, mask->site - sizeof(site_word));
    emit_32(cold, first_word(mask->site, SITE_OFF));
    emit_amount_end(cold, step, step->live_flags);
    emit_mark(cold, mark);
    EMIT(cold, OPCODE_JUMP);
    emit_distance(cold, mask->site + SITE_SIZE);
}

void masks_write_site(struct arena *arena, uint32_t id, const struct step *step, struct mark mark)
{
    struct basic_block *amount = &graph.blocks[id];
    struct routine *routine = &graph.routines[amount->routine];
    struct sampled_mask *mask = arena_data(arena, sizeof *mask);
    struct lane *hot = &arena->hot;
    emit_mark(hot, mark);
    /* Another thread may run the site while it changes, and must fetch all of the word at once. */
    if ((uintptr_t)hot->at % 16 > 16 - sizeof(site_word))
        emit_padding(hot, 16 - (uintptr_t)hot->at % 16);
    *mask = (struct sampled_mask){routine->masks, hot->at, UINT32_MAX, .lanes_per_pass = -1};
    routine->masks = mask;
    amount->code = (uint8_t *)mask;
    amount->next = mark.block;
    amount->count_words[EDGE_TAKEN] = graph_add_count_word(amount->routine);
    emit_bytes(hot, &(uint32_t){SITE_ON}, 3);
    emit_distance(hot, arena->cold.at);
    write_stub(&arena->cold, amount, step, mark);
    cost_add(mark.block, EDGE_BODY, COST_OF_MASK_SITE);
    cost_add(id, EDGE_TAKEN, COST_OF_MASK_STUB);
}

bool masks_are_due(const struct routine *routine)
{
    return routine->masks && clock_now() >= LOAD(routine->masks_due);
}

enum mask_phase masks_note_sample(struct routine *routine)
{
    STORE(routine->masks_due, clock_now() + BETWEEN_BURSTS);
    if (++routine->mask_samples < EXACT_SAMPLES)
        return MASKS_EXACT;
    return routine->mask_samples == EXACT_SAMPLES ? MASKS_FIRST_BURST : MASKS_LATER_BURST;
}

void masks_start_burst(const struct routine *routine)
{
    for (struct sampled_mask *mask = routine->masks; mask; mask = mask->next) {
        STORE(mask->period_bits, BURST - 1);
        if (*(site_word *)mask->site != first_word(mask->site, SITE_ON))
            *(volatile site_word *)mask->site = first_word(mask->site, SITE_ON);
    }
}

/* The record's `taken` holds the passes that are not yet accounted for. While a thread is inside
 * the function that may be off by one. The change from one burst to the next tells the error. */
void masks_estimate(const struct basic_block *amount, struct mask_news news,
                    struct segment_count *record)
{
    struct sampled_mask *mask = (struct sampled_mask *)amount->code;
    int32_t before = mask->lanes_per_pass;
    mask->lanes += news.lanes;
    mask->passes += news.seen_passes;
    if (mask->passes >= (before < 0 ? 1 : FEWEST_PASSES)) {
        mask->lanes_per_pass = (int32_t)(mask->lanes * ONE / mask->passes);
        mask->lanes = mask->passes = 0;
    }
    record->count += news.lanes;
    record->taken += news.passes - news.seen_passes;
    if (record->taken <= 1 || mask->lanes_per_pass < 0)
        return;
    int64_t change =
        before < 0 ? 0 : record->taken * (mask->lanes_per_pass - before) / ONE / LANES_OF_A_DOUBT;
    record->count += (record->taken * mask->lanes_per_pass + ONE / 2) / ONE;
    record->variance = count_add(MAX(record->variance, 1), change / 2, change);
    record->taken = 0;
}
