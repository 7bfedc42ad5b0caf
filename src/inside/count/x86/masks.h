/* The active lanes of masked instructions, where counting each would distort the times.
 *
 * Before the instruction stands a site of seven bytes, which is either a jump to a stub that counts
 * its lanes and passes, or a no-op. It starts as the jump, so code that is not hot is counted
 * exactly. Once enough samples have fallen in its function, the stub turns it off after a burst,
 * and each later sample there turns it on again. The passes between two bursts are taken to have
 * the lanes of the first. Hold the lock. */
#pragma once

#include "count/arena.h"
#include "count/piece.h"
#include "segment/counts.h"

/* `amount` is the block of the instruction alone. */
void masks_write_site(struct arena *arena, uint32_t amount, const struct step *step,
                      struct mark mark);

enum mask_phase { MASKS_EXACT, MASKS_FIRST_BURST, MASKS_LATER_BURST };

/* After a sample in that routine. The first needs no lock. Publish its counts before a burst. */
bool masks_are_due(const struct routine *routine);
enum mask_phase masks_note_sample(struct routine *routine);
void masks_start_burst(const struct routine *routine);

static inline bool mask_is_sampled(const struct basic_block *amount)
{
    return amount->is_amount && amount->code;
}

/* What has happened since the record was last written. */
struct mask_news {
    int64_t lanes, seen_passes, passes;
};
void masks_estimate(const struct basic_block *amount, struct mask_news news,
                    struct segment_count *record);
