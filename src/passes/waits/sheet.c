#include "passes/waits/sheet.h"

#include <math.h>
#include <stdlib.h>

#define FEWEST_SAMPLES 3

struct phase {
    double time, sampled, variance; /* the latter of `sampled` */
    unsigned samples;
    bool is_used;
};

/* Many waits may lead to one call, whose samples still count only once. */
struct sheet_work {
    const struct call *call;
    double factor;
};

struct sheet_entry {
    size_t phase;
    uint32_t activity;
    double time, variance;
};

/* The kernel may sample less often than it was asked to. */
static double mean_period(const struct result *result)
{
    double cpu = 0, count = 0;
    LIST_EACH (sample, result->samples) {
        cpu += sample->count ? (double)sample->cpu : 0;
        count += (double)sample->count;
    }
    return cpu / MAX(count, 1);
}

struct sheet sheet_new(const struct trace *trace)
{
    return (struct sheet){trace, mean_period(trace->result),
                          .phases = NEW(struct phase, 2 * trace->result->sites.count)};
}

void sheet_add(struct sheet *sheet, const struct call *call, double factor)
{
    LIST_AT(sheet->works, &sheet->work_ids, KEY(id_of_call(sheet->trace, call), factor < 0),
            {call, 0})
        ->factor += factor;
}

/* As of a count of chance events. Calls that block are timed. */
static double variance_of(const struct sheet *sheet, const struct part *part)
{
    int64_t cause = sheet->trace->activities.items[part->activity].cause;
    return cause > CAUSE_NO_CORE ? 0 : part->time * MIN(part->time, sheet->period);
}

static void add_work(struct sheet *sheet, const struct call *call, double factor)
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
        double variance = pow(factor * scale, 2) * variance_of(sheet, part);
        struct sheet_entry *entry =
            LIST_AT(sheet->entries, &sheet->entry_ids, KEY((int64_t)id, part->activity),
                    {id, part->activity, 0, 0});
        entry->time += time;
        entry->variance += variance;
        phase->variance += variance;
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
    LIST_EACH (work, sheet->works)
        add_work(sheet, work->call, work->factor);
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
}

/* Of the time that a phase gives to these of its samples. One more sample is assumed among them and
 * one among the rest, so that a few which agree prove nothing. */
static double variance_in(const struct phase *phase, struct sheet_entry own)
{
    if (!is_known(phase))
        return pow(phase->time / 2, 2);
    double share = own.time / phase->sampled, one = pow(phase->variance / phase->sampled, 2);
    return pow(phase->time / phase->sampled, 2) *
           (pow(1 - share, 2) * (own.variance + one) +
            pow(share, 2) * (phase->variance - own.variance + one));
}

double sheet_error(const struct sheet *sheet, int64_t function, int64_t cause)
{
    struct signs {
        size_t site;
        struct sheet_entry of[2];
    };
    LIST(struct signs) sites = {0};
    struct map known = {0};
    LIST_EACH (entry, sheet->entries) {
        const struct activity *activity = &sheet->trace->activities.items[entry->activity];
        if (activity->function != function || activity->cause != cause ||
            !is_known(&sheet->phases[entry->phase]))
            continue;
        size_t site = entry->phase / 2;
        struct sheet_entry *sum =
            &LIST_AT(sites, &known, KEY((int64_t)site), {.site = site})->of[entry->phase & 1];
        sum->time += entry->time;
        sum->variance += entry->variance;
    }
    double variance = 0;
    LIST_EACH (each, sites)
        for (size_t sign = 0; sign < 2; sign++)
            variance += variance_in(&sheet->phases[2 * each->site + sign], each->of[sign]);
    free(sites.items);
    map_free(&known);
    return sqrt(fmax(variance, 0));
}

void sheet_empty(struct sheet *sheet)
{
    LIST_EACH (id, sheet->used)
        sheet->phases[*id] = (struct phase){0};
    sheet->used.count = sheet->works.count = sheet->entries.count = 0;
    map_free(&sheet->work_ids);
    map_free(&sheet->entry_ids);
}

void sheet_free(struct sheet *sheet)
{
    sheet_empty(sheet);
    free(sheet->phases);
    free(sheet->used.items);
    free(sheet->works.items);
    free(sheet->entries.items);
}
