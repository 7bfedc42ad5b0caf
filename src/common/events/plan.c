/* The text has a line for each row: a letter for its list, and then its members, after tabs. */
#include "events/plan.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/macros.h"

/* A core counts a few events of one kind in a cycle, and has a few cycles in a nanosecond. */
#define MOST_IN_A_NANOSECOND 1024
#define SHORTEST_CHECKED_TIME 10000

#define ROWS(letter, list, texts)                                                           \
    {                                                                                       \
        letter, texts, offsetof(struct plan, list), LENGTH(((struct plan *)0)->list.items), \
            sizeof(((struct plan *)0)->list.items[0]) / sizeof(uint64_t)                    \
    }

static const struct list {
    char letter;
    size_t texts; /* the first members */
    size_t offset, most, members;
} lists[] = {
    ROWS('S', slots, 0),  ROWS('P', sources, 0), ROWS('T', terms, 0), ROWS('G', groups, 2),
    ROWS('E', events, 3), ROWS('M', metrics, 2), ROWS('N', notes, 1),
};

static const struct list header = {'H', 0, 0, 1, sizeof(struct plan_header) / sizeof(uint64_t)};

union __attribute__((may_alias)) member {
    uint64_t word;
    const char *text;
};

static union member *list_in(const struct plan *plan, const struct list *list)
{
    return (union member *)((char *)plan + list->offset);
}

static bool read_row(union member *members, const struct list *list, char *line)
{
    for (size_t i = 0; i < list->members; i++) {
        if (!(line = strchr(line, '\t')))
            return false;
        *line++ = '\0';
        if (i < list->texts)
            members[i].text = line;
        else
            members[i].word = strtoull(line, NULL, 16);
    }
    return true;
}

static bool read_line(struct plan *plan, char *line)
{
    for (const struct list *list = lists; list < lists + LENGTH(lists); list++) {
        union member *count = list_in(plan, list);
        if (line[0] == list->letter && count->word < list->most)
            return read_row(count + 1 + list->members * count->word++, list, line);
    }
    return line[0] == header.letter && read_row(list_in(plan, &header), &header, line);
}

static bool is_range(uint64_t first, uint64_t count, size_t limit)
{
    return first <= limit && count <= limit - first;
}

static bool is_perf_slot(const struct plan *plan, uint64_t slot)
{
    return slot < plan->slots.count && plan->slots.items[slot].kind >= SLOT_THREAD;
}

static bool check_and_place(struct plan *plan)
{
    bool is_sound = plan->groups.count;
    PLAN_EACH (slot, plan->slots) {
        is_sound &= slot->kind < SLOT_KIND_COUNT && slot->measure < MEASURE_COUNT &&
                    is_range(slot->first_source, slot->source_count, plan->sources.count) &&
                    (slot->kind != SLOT_THREAD || slot->source_count == 1);
        slot->word = plan->word_count;
        plan->word_count += slot->kind >= SLOT_THREAD ? PERF_WORDS : 1;
    }
    PLAN_EACH (term, plan->terms)
        is_sound &=
            term->is_duration ? is_perf_slot(plan, term->slot) : term->slot < plan->slots.count;
    PLAN_EACH (event, plan->events)
        is_sound &= event->group < plan->groups.count &&
                    is_range(event->first_term, event->term_count, plan->terms.count);
    PLAN_EACH (metric, plan->metrics)
        is_sound &= metric->group < plan->groups.count;
    if (!is_perf_slot(plan, plan->header.cycles) || !is_perf_slot(plan, plan->header.instructions))
        plan->header.cycles = plan->header.instructions = MOST_SLOTS;
    return is_sound;
}

bool plan_read(struct plan *plan, char *text)
{
    memset(plan, 0, sizeof *plan);
    for (char *line; (line = strsep(&text, "\n"));)
        if (!read_line(plan, line))
            return false;
    return check_and_place(plan);
}

static size_t write_row(char *text, size_t at, const struct list *list, const union member *members)
{
    const size_t size = LONGEST_PLAN + 1;
    at += (size_t)snprintf(text + at, size - at, "%s%c", at ? "\n" : "", list->letter);
    for (size_t i = 0; i < list->members && at < size; i++)
        at += (size_t)(i < list->texts ? snprintf(text + at, size - at, "\t%s", members[i].text)
                                       : snprintf(text + at, size - at, "\t%lx", members[i].word));
    return at;
}

bool plan_write(const struct plan *plan, char text[LONGEST_PLAN + 1])
{
    size_t at = write_row(text, 0, &header, list_in(plan, &header));
    for (const struct list *list = lists; list < lists + LENGTH(lists); list++) {
        const union member *count = list_in(plan, list);
        for (size_t row = 0; row < count->word && at <= LONGEST_PLAN; row++)
            at = write_row(text, at, list, count + 1 + list->members * row);
    }
    return at <= LONGEST_PLAN;
}

void plan_add_ipc(struct plan *plan)
{
    static const struct plan_source sources[] = {
        CYCLES_SOURCE, {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, .is_pinned = true}};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        plan->sources.items[i] = sources[i];
        plan->slots.items[i] =
            (struct plan_slot){SLOT_THREAD, .first_source = i, .source_count = 1};
    }
    plan->sources.count = plan->slots.count = LENGTH(sources);
    plan->header.cycles = 0;
    plan->header.instructions = 1;
}

/* Without the stepping or revision. */
uint64_t plan_this_cpu(void)
{
#if defined(__x86_64__)
    unsigned model = 0, unused[3];
    __get_cpuid(1, &model, &unused[0], &unused[1], &unused[2]);
    return model & ~0xfU;
#else
    uint64_t model;
    __asm__("mrs %0, midr_el1" : "=r"(model));
    return model & 0xff00fff0;
#endif
}

uint32_t plan_measures(const struct plan *plan)
{
    uint32_t measures = 0;
    PLAN_EACH (slot, plan->slots)
        measures |= (uint32_t)(slot->kind == SLOT_COUNTED) << slot->measure;
    return measures && plan->header.flags & PLAN_MAY_CHANGE ? measures | EXACT_MEASURES : measures;
}

static bool has_impossible_ipc(const struct plan *plan, uint64_t slot, const uint64_t *words)
{
    const struct plan_header *pair = &plan->header;
    return (slot == pair->cycles || slot == pair->instructions) &&
           !ipc_is_possible((double)words[plan->slots.items[pair->instructions].word],
                            (double)words[plan->slots.items[pair->cycles].word]);
}

/* Some hypervisors offer counters that never move. Then no zero from the CPU can be believed. */
static bool is_dead(const struct plan *plan, const struct plan_slot *slot, const uint64_t *words)
{
    if (slot->kind != SLOT_THREAD || plan->header.cycles == MOST_SLOTS ||
        plan->sources.items[slot->first_source].type == PERF_TYPE_SOFTWARE)
        return false;
    const uint64_t *cycles = words + plan->slots.items[plan->header.cycles].word;
    return !words[slot->word] && cycles[WORD_RUNNING] && !cycles[WORD_COUNT];
}

static struct event_value value_of_term(const struct plan *plan, const struct plan_term *term,
                                        const uint64_t *words)
{
    const struct plan_slot *slot = &plan->slots.items[term->slot];
    const uint64_t *own = words + slot->word;
    double count = (double)own[WORD_COUNT];
    if (own[WORD_COUNT] > INT64_MAX)
        return (struct event_value){.doubt = DOUBT_IMPOSSIBLE};
    if (slot->kind < SLOT_THREAD)
        return (struct event_value){
            count / (slot->kind == SLOT_COUNTED ? measure_parts(slot->measure) : 1), 1, DOUBT_NONE};
    double enabled = (double)own[WORD_ENABLED], running = (double)own[WORD_RUNNING];
    if (!own[WORD_ENABLED] || !own[WORD_RUNNING])
        return (struct event_value){.doubt = own[WORD_ENABLED] ? DOUBT_NEVER_RAN : DOUBT_NOT_OPEN};
    if (own[WORD_ENABLED] > INT64_MAX || own[WORD_RUNNING] > INT64_MAX ||
        has_impossible_ipc(plan, term->slot, words) || is_dead(plan, slot, words) ||
        (slot->kind == SLOT_THREAD &&
         count > MOST_IN_A_NANOSECOND * MAX(running, SHORTEST_CHECKED_TIME)))
        return (struct event_value){.doubt = DOUBT_IMPOSSIBLE};
    double share = MIN(running / enabled, 1);
    return (struct event_value){term->is_duration ? enabled : count / share, share, DOUBT_NONE};
}

struct event_value plan_value(const struct plan *plan, const struct plan_event *event,
                              const uint64_t *words)
{
    struct event_value sum = {0, 1, event->reason[0] ? DOUBT_UNAVAILABLE : DOUBT_NONE};
    for (uint64_t i = 0; i < event->term_count && !sum.doubt; i++) {
        const struct plan_term *term = &plan->terms.items[event->first_term + i];
        struct event_value part = value_of_term(plan, term, words);
        sum = (struct event_value){sum.count + term->factor * part.count,
                                   MIN(sum.running, part.running), part.doubt};
    }
    /* Two estimates of a difference may cross. */
    sum.count = sum.doubt ? NAN : MAX(sum.count, 0);
    return sum;
}
