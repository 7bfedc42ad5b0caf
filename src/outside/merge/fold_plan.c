/* The plan of events, which tells any source what the words of a row mean. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "merge/fold.h"
#include "merge/review.h"

static int64_t known_or_none(uint64_t value)
{
    return value ? (int64_t)value : NONE;
}

static void add_group(struct fold *fold, uint64_t index)
{
    const struct plan *plan = fold->plan;
    const struct plan_group *group = &plan->groups.items[index];
    const struct result_group *row = LIST_AT(
        fold->result->groups, &fold->catalogue->group_ids, TEXT_KEY(group->name, (int64_t)index),
        {text_valid(group->name), text_valid(group->summary), known_or_none(plan->header.clock_hz),
         known_or_none(plan->header.sockets), known_or_none(plan->header.numa_nodes)});
    fold->group_ids[index] = row - fold->result->groups.items;
}

static struct result_event event_row(const struct plan *plan, const struct plan_event *event,
                                     int64_t group)
{
    const struct plan_slot *slot = plan_first_slot(plan, event);
    bool is_counted = slot && slot->kind == SLOT_COUNTED;
    return (struct result_event){text_valid(event->name),
                                 text_valid(event->counter),
                                 event->reason[0] ? text_valid(event->reason) : NULL,
                                 is_counted ? text_copy(measure_name(slot->measure)) : NULL,
                                 group,
                                 event->reason[0] ? EVENT_UNAVAILABLE
                                 : is_counted     ? EVENT_COUNTED
                                                  : EVENT_MEASURED,
                                 !event->reason[0] && (!slot || slot->kind == SLOT_SOCKET)};
}

static void add_event(struct fold *fold, size_t index)
{
    const struct plan_event *event = &fold->plan->events.items[index];
    int64_t group = fold->group_ids[event->group];
    const struct result_event *row =
        LIST_AT(fold->result->events, &fold->catalogue->event_ids,
                TEXT_KEY(event->name, group, (int64_t)index), event_row(fold->plan, event, group));
    fold->event_ids[index] = row - fold->result->events.items;
}

void fold_plan(struct fold *fold)
{
    const struct segment_header *header = fold->reader->header;
    fold->plan = NEW(struct plan, 1);
    fold->plan_text = segment_text(fold->reader, header->event_plan);
    /* The words of a plan that a stand-in may have changed mean nothing but to that stand-in. */
    if (!plan_read(fold->plan, fold->plan_text) || fold->plan->word_count > header->event_words ||
        fold->plan->header.flags & PLAN_MAY_CHANGE)
        memset(fold->plan, 0, sizeof *fold->plan);
    bool is_first = !fold->result->groups.count;
    for (size_t i = 0; i < fold->plan->groups.count; i++)
        add_group(fold, i);
    for (size_t i = 0; i < fold->plan->events.count; i++)
        add_event(fold, i);
    for (size_t i = 0; is_first && i < fold->plan->notes.count; i++)
        result_warn(fold->result, WARNING(PLAN_NOTE_CODE), "%s", fold->plan->notes.items[i]);
}

struct event_value fold_event_value(const struct fold *fold, size_t index, const uint64_t *words)
{
    const struct plan_event *event = &fold->plan->events.items[index];
    const struct plan_slot *slot = plan_first_slot(fold->plan, event);
    if (slot && slot->kind == SLOT_COUNTED && !fold->reader->header->count_plan.keeps_totals)
        return (struct event_value){NAN, 0, DOUBT_NOT_OPEN};
    return plan_value(fold->plan, event, words);
}
