#include "planner/planner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "events/perf.h"
#include "formats/tau_metrics.h"
#include "machine/clock_rate.h"
#include "machine/topology.h"
#include "metrics/cache_shapes.h"
#include "planner/fitting.h"

#define SUGGESTIONS 3
#define LONGEST_WAIT_FOR_ENERGY 100 /* milliseconds; a counter advances about once in each */
#define PARANOID "kernel.perf_event_paranoid"

#define PLAN_ADD(list) ((list).count < LENGTH((list).items) ? &(list).items[(list).count++] : NULL)

static const char *keep(struct planner *planner, char *owned)
{
    return *LIST_ADD(planner->texts) = owned;
}

static void add_note(struct plan *plan, const char *text)
{
    const char **note = PLAN_ADD(plan->notes);
    if (note)
        *note = text;
}

/* What stands in the way */

static long paranoia(void)
{
    char text[16];
    file_first_line("/proc/sys/kernel/perf_event_paranoid", text, sizeof text);
    return strtol(text, NULL, 10);
}

static const char *source_obstacle(const struct plan_source *source, int cpu, struct error *text)
{
    int descriptor = perf_open(source, (struct perf_target){cpu < 0 ? 0 : -1, cpu, 0});
    int cause = errno, needed = cpu >= 0 ? 0 : source->in_kernel ? 1 : 2;
    if (descriptor >= 0) {
        close(descriptor);
        return NULL;
    }
    if ((cause == EACCES || cause == EPERM) && paranoia() > needed)
        fail(text, PARANOID " is %ld, and must be at most %d", paranoia(), needed);
    else if (cause == EACCES || cause == EPERM)
        fail(text,
             PARANOID " is %ld, which would do, but a container or a security "
                      "policy forbids perf_event_open",
             paranoia());
    else if (cause == ENOENT || cause == ENODEV || cause == ENOSYS || cause == EOPNOTSUPP)
        fail(text, "the kernel offers no such counter, as in most virtual machines");
    else
        fail(text, "the kernel refuses the event: %s", strerror(cause));
    return text->message;
}

const char *counters_obstacle(void)
{
    static struct error text;
    return source_obstacle(&(struct plan_source)CYCLES_SOURCE, -1, &text);
}

/* Virtual machines and some boards offer an energy counter that stays at 0. */
static bool advances(const struct plan_source *source)
{
    uint64_t words[PERF_WORDS] = {0};
    int descriptor = perf_open(source, (struct perf_target){-1, (int)source->cpu, 0});
    for (int i = 0;
         i < LONGEST_WAIT_FOR_ENERGY && perf_read(descriptor, words) && !words[WORD_COUNT]; i++)
        clock_sleep(MILLISECOND);
    close(descriptor);
    return words[WORD_COUNT];
}

static const char *obstacle_on(const struct recipe *recipe, int cpu)
{
    static struct error text;
    if (!recipe->is_encoded && recipe->lack.message[0]) {
        text = recipe->lack;
        return text.message;
    }
    if (!recipe->is_encoded)
        return counters_obstacle() ? counters_obstacle() : "eaves knows no code for it on this CPU";
    LIST_EACH (ingredient, recipe->ingredients) {
        if (ingredient->kind == SLOT_CPU_CLOCK && cpu >= 0)
            return "it needs a program";
        LIST_EACH (source, ingredient->sources)
            if (source_obstacle(source, ingredient->kind == SLOT_SOCKET ? (int)source->cpu : cpu,
                                &text))
                return text.message;
        if (ingredient->is_energy && ingredient->sources.count &&
            !advances(ingredient->sources.items))
            return "the kernel offers this energy counter, but it stands still";
    }
    return NULL;
}

const char *recipe_obstacle(const struct recipe *recipe)
{
    return obstacle_on(recipe, -1);
}

/* Requests */

static char *nearest_names(const char *wanted, text_list names)
{
    char *capitals = text_in_capitals(wanted), *found = NULL;
    for (int round = 0; round < SUGGESTIONS; round++) {
        struct nearest nearest = {.wanted = capitals};
        LIST_EACH (name, names)
            if (**name)
                nearest_consider(&nearest, *name);
        if (nearest.found) {
            text_append(&found, "%s%s", found ? ", " : "", nearest.found);
            *(char *)nearest.found = '\0';
        }
    }
    text_list_free(&names);
    free(capitals);
    return found;
}

static bool refuse_event(const struct group *group, const struct group_event *event,
                         const text_list *files, struct error *error)
{
    text_list names = recipe_names();
    bool may_be_group = files && group->events.count == 1;
    for (size_t i = 0; may_be_group && i < files->count; i++)
        *LIST_ADD(names) = group_name_of(files->items[i]);
    char *nearest = nearest_names(event->name, names);
    char *place = event->line ? text_format("%s:%d: ", group->path, event->line) : text_copy("");
    fail(error, "%sthere is no %s \"%.100s\"; the nearest are %s. `eaves perfctr %s` lists all",
         place, may_be_group ? "group or event" : "event", event->name, nearest ? nearest : "none",
         may_be_group ? "-a` or `-e" : "-e");
    free(place);
    free(nearest);
    return false;
}

/* A group's file may name any of the thousands of events that LIKWID knows. Those are in capitals,
 * and none is a preset of PAPI's. */
static bool may_be_likwids(const struct group *group, const struct group_event *event)
{
    return group->path && !text_matches(event->name, "@(PAPI_*|+([!A-Z]))", 0);
}

static void note_unknown(struct planner *planner, const struct group *group,
                         const struct group_event *event)
{
    char *nearest = nearest_names(event->name, recipe_names());
    char *note = text_format("%s:%d: there is no event \"%.100s\" for this CPU, so it is n/a; the "
                             "nearest are %s.",
                             group->path, event->line, event->name, nearest ? nearest : "none");
    add_note(&planner->plan, keep(planner, text_for_terminal(note)));
    free(note);
    free(nearest);
}

static bool check_events(struct planner *planner, const struct group *group, const text_list *files,
                         struct error *error)
{
    if (!group->events.count)
        return fail(error, "the list of events is empty; name a group or an event");
    size_t unknown = 0;
    LIST_EACH (event, group->events) {
        struct recipe recipe = recipe_for(event->name, event->counter);
        recipe_free(&recipe);
        if (recipe.is_known || planner->passes_unknown || event->is_unlisted)
            continue;
        if (!may_be_likwids(group, event))
            return refuse_event(group, event, group->path ? NULL : files, error);
        if (!unknown++)
            note_unknown(planner, group, event);
    }
    return true;
}

bool planner_add(struct planner *planner, const char *request, struct error *error)
{
    text_list files = group_files(!counters_obstacle());
    struct group *group = LIST_ADD(planner->groups);
    bool is_sound = group_open(group, request, &files, error);
    if (is_sound)
        group_fit(group);
    is_sound = is_sound && check_events(planner, group, &files, error);
    text_list_free(&files);
    return is_sound;
}

bool planner_add_tau(struct planner *planner, struct error *error)
{
    text_list names = tau_metrics_asked();
    struct group group = {text_copy("TAU"), text_copy("The metrics of TAU's environment"),
                          .help = NULL};
    LIST_EACH (name, names)
        if (!tau_metric_is_wall_time(*name))
            group_add_event(&group, *name, NULL);
    text_list_free(&names);
    if (!group.events.count) {
        group_free(&group);
        return true;
    }
    *LIST_ADD(planner->groups) = group;
    return check_events(planner, &group, NULL, error);
}

/* The plan */

static bool same_source(struct plan_source a, struct plan_source b)
{
    a.is_pinned = b.is_pinned;
    return !memcmp(&a, &b, sizeof a);
}

/* MOST_SLOTS if there is no room. */
static uint64_t slot_for(struct plan *plan, struct plan_slot wanted,
                         const struct plan_source *sources)
{
    PLAN_EACH (slot, plan->slots) {
        bool is_same = slot->kind == wanted.kind && slot->measure == wanted.measure &&
                       slot->group == wanted.group && slot->source_count == wanted.source_count;
        for (uint64_t i = 0; is_same && i < wanted.source_count; i++)
            is_same = same_source(plan->sources.items[slot->first_source + i], sources[i]);
        if (is_same)
            return (uint64_t)(slot - plan->slots.items);
    }
    if (plan->slots.count == MOST_SLOTS ||
        plan->sources.count + wanted.source_count > MOST_PLAN_ROWS)
        return MOST_SLOTS;
    wanted.first_source = plan->sources.count;
    for (uint64_t i = 0; i < wanted.source_count; i++)
        plan->sources.items[plan->sources.count++] = sources[i];
    plan->slots.items[plan->slots.count] = wanted;
    return plan->slots.count++;
}

static bool add_term(struct plan *plan, struct plan_event *event,
                     const struct ingredient *ingredient, enum measure measure)
{
    struct plan_slot slot = {ingredient->kind, measure,
                             plan->header.flags & PLAN_SWITCHES ? event->group : 0,
                             .source_count = ingredient->sources.count};
    /* A memory channel that this machine lacks moves nothing. */
    if (ingredient->kind == SLOT_SOCKET && !ingredient->sources.count)
        return true;
    struct plan_term *term = PLAN_ADD(plan->terms);
    if (!term)
        return false;
    *term = (struct plan_term){slot_for(plan, slot, ingredient->sources.items),
                               ingredient->is_duration, ingredient->factor};
    event->term_count++;
    return term->slot < MOST_SLOTS;
}

const char *recipe_stand_in(const struct recipe *recipe)
{
    struct cache_shape shapes[CACHE_LEVELS];
    if (!CAN_COUNT || recipe->measure == MEASURE_COUNT)
        return NULL;
    if (!measure_is_simulated(recipe->measure))
        return "counted";
    /* It is far too slow to take the place of counters that only lack a permission. */
    return counters_obstacle() && cache_shapes_read(shapes) ? "simulated" : NULL;
}

static bool can_count(const struct planner *planner, const struct recipe *recipe)
{
    return !planner->is_for_cpus && recipe_stand_in(recipe);
}

static const char *reason_against(const struct planner *planner, const struct group_event *asked,
                                  const struct recipe *recipe)
{
    size_t sources = 0;
    LIST_EACH (ingredient, recipe->ingredients)
        sources += ingredient->sources.count;
    if (asked->is_unlisted)
        return "a formula uses this counter, but the group's EVENTSET lacks it";
    if (!recipe->is_known)
        return planner->passes_unknown ? "there is no such event"
                                       : "eaves knows no event of that name on this CPU";
    if (recipe->is_encoded && sources > MOST_PLAN_ROWS / 2)
        return "this machine has more such units than one run can read";
    return obstacle_on(recipe, planner->is_for_cpus ? 0 : -1);
}

static bool add_event(struct planner *planner, const struct group_event *asked, bool counts)
{
    struct plan *plan = &planner->plan;
    struct plan_event *event = PLAN_ADD(plan->events);
    if (!event)
        return false;
    struct recipe recipe = recipe_for(asked->name, asked->counter);
    bool is_counted = counts && can_count(planner, &recipe), fits = true;
    const char *obstacle = is_counted ? NULL : reason_against(planner, asked, &recipe);
    *event = (struct plan_event){recipe.name ? recipe.name : asked->name,
                                 asked->counter,
                                 obstacle ? keep(planner, text_for_terminal(obstacle)) : "",
                                 plan->groups.count - 1,
                                 plan->terms.count,
                                 0};
    if (is_counted)
        fits = add_term(plan, event, &(struct ingredient){1, .kind = SLOT_COUNTED}, recipe.measure);
    for (size_t i = 0; !is_counted && !obstacle && i < recipe.ingredients.count; i++)
        fits &= add_term(plan, event, &recipe.ingredients.items[i], 0);
    recipe_free(&recipe);
    return fits;
}

static bool add_group(struct planner *planner, const struct group *group, bool counts)
{
    struct plan *plan = &planner->plan;
    struct plan_group *added = PLAN_ADD(plan->groups);
    if (!added)
        return false;
    *added = (struct plan_group){group->name, group->summary};
    LIST_EACH (event, group->events)
        if (!add_event(planner, event, counts))
            return false;
    LIST_EACH (metric, group->metrics) {
        struct plan_metric *row = PLAN_ADD(plan->metrics);
        if (!row)
            return false;
        *row = (struct plan_metric){metric->label, metric->formula, plan->groups.count - 1};
    }
    return true;
}

/* Once one event needs counting, all that can be are counted, because the hardware would see the
 * code cache's own instructions too. */
static bool needs_counting(struct planner *planner)
{
    LIST_EACH (group, planner->groups) {
        LIST_EACH (event, group->events) {
            struct recipe recipe = recipe_for(event->name, event->counter);
            const char *obstacle = can_count(planner, &recipe) ? recipe_obstacle(&recipe) : NULL;
            if (obstacle)
                add_note(
                    &planner->plan,
                    keep(planner,
                         text_format(
                             "No hardware counter for %s: %s. eaves counts in software instead.",
                             recipe.name ? recipe.name : event->name, obstacle)));
            recipe_free(&recipe);
            if (obstacle)
                return true;
        }
    }
    return false;
}

static void describe_machine(struct plan_header *header)
{
    struct topology topology;
    struct error ignored;
    header->cpu = plan_this_cpu();
    header->clock_hz = (uint64_t)nominal_clock_hz();
    if (topology_load(&topology, &ignored)) {
        header->sockets = (uint64_t)topology_count(&topology, HWLOC_OBJ_PACKAGE);
        header->numa_nodes = (uint64_t)topology_count(&topology, HWLOC_OBJ_NUMANODE);
    }
    topology_free(&topology);
}

const char *planner_finish(struct planner *planner, struct error *error)
{
    struct plan *plan = &planner->plan;
    if (planner->groups.count < 2)
        planner->flags &= ~(uint64_t)PLAN_SWITCHES;
    plan->header = (struct plan_header){
        .flags = planner->flags, .cycles = MOST_SLOTS, .instructions = MOST_SLOTS};
    describe_machine(&plan->header);
    bool counts = planner->is_counted || needs_counting(planner), fits = true;
    if (!counts && !planner->is_for_cpus && !(planner->flags & PLAN_SWITCHES) &&
        !counters_obstacle())
        plan_add_ipc(plan);
    LIST_EACH (group, planner->groups)
        fits = fits && add_group(planner, group, counts);
    if (plan_measures(plan) & ~EXACT_MEASURES)
        add_note(plan, "Cache and memory events are simulated, which makes the program "
                       "10 to 100 times slower. "
                       "`eaves advise` estimates them from windows, at far less cost.");

    char *text = (char *)keep(planner, NEW(char, LONGEST_PLAN + 1));
    if (fits && plan_write(plan, text) && plan_read(plan, (char *)keep(planner, text_copy(text))))
        return text;
    fail(error, "one run measures at most %d groups, %d events and %d counters; ask for fewer",
         MOST_GROUPS, MOST_EVENTS, MOST_SLOTS);
    return NULL;
}

void planner_free(struct planner *planner)
{
    LIST_EACH (group, planner->groups)
        group_free(group);
    free(planner->groups.items);
    text_list_free(&planner->texts);
}
