#include "passes/waits/sheet.h"

#include <math.h>
#include <stdlib.h>

#define FEWEST_SAMPLES 3

struct phase {
    double time, sampled;
    unsigned samples;
    bool is_used;
};

struct sheet_entry {
    size_t phase;
    uint32_t activity;
    double time;
};

struct sheet sheet_new(const struct trace *trace)
{
    return (struct sheet){trace, .phases = NEW(struct phase, 2 * trace->result->sites.count)};
}

void sheet_add(struct sheet *sheet, const struct call *call, double factor)
{
    size_t id = 2 * (size_t)spot_of(sheet->trace, call)->site + (factor < 0);
    struct phase *phase = &sheet->phases[id];
    if (!phase->is_used)
        *LIST_ADD(sheet->used) = (int64_t)id;
    phase->is_used = true;
    phase->time += fabs(factor) * call->work;
    double sampled = 0;
    EACH_PART (part, sheet->trace, call)
        sampled += part->time;
    /* One sample's period may be far longer than the work that it fell in, and must then stay so.
     */
    double scale = call[1].first_sample - call->first_sample >= FEWEST_SAMPLES
                       ? MIN(call->work / sampled, 2)
                       : 1;
    EACH_PART (part, sheet->trace, call) {
        double time = fabs(factor) * scale * part->time;
        LIST_AT(sheet->entries, &sheet->entry_ids, KEY((int64_t)id, part->activity),
                {id, part->activity, 0})
            ->time += time;
        phase->sampled += time;
        phase->samples +=
            part->time > call->work / 2 && part->time <= call->work ? FEWEST_SAMPLES : 1;
    }
}

static bool is_known(const struct phase *phase)
{
    return phase->samples >= FEWEST_SAMPLES && phase->sampled > 0;
}

/* Where one sign has too few samples, it is taken to have done as the other did. */
void sheet_settle(struct sheet *sheet,
                  void (*visit)(uint32_t activity, double time, void *argument), void *argument)
{
    LIST_EACH (entry, sheet->entries) {
        const struct phase *own = &sheet->phases[entry->phase],
                           *other = &sheet->phases[entry->phase ^ 1];
        double time = own->time - (is_known(other) ? 0 : other->time);
        if (is_known(own))
            visit(entry->activity, (entry->phase & 1 ? -time : time) * entry->time / own->sampled,
                  argument);
    }
    LIST_EACH (id, sheet->used)
        if (!is_known(&sheet->phases[*id]) && !is_known(&sheet->phases[*id ^ 1]))
            visit(NO_ACTIVITY, (*id & 1 ? -1 : 1) * sheet->phases[*id].time, argument);
    LIST_EACH (id, sheet->used)
        sheet->phases[*id] = (struct phase){0};
    sheet->used.count = sheet->entries.count = 0;
    map_free(&sheet->entry_ids);
}

void sheet_free(struct sheet *sheet)
{
    free(sheet->phases);
    free(sheet->used.items);
    free(sheet->entries.items);
    map_free(&sheet->entry_ids);
}
