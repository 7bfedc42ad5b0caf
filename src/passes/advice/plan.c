/* The offload plan for a whole time step: which loops move together, which data then stay on the
 * device, and what must still cross the link. */
#include <stdlib.h>
#include <string.h>

#include "analysis/run.h"
#include "analysis/sites.h"
#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/offload.h"
#include "passes/advice/rules.h"
#include "screen/screen.h"

#define MOST_NAMES 12
#define FEWEST_STEPS 3
#define LEAST_GAIN 1.2

struct stretch {
    int64_t low, high;
};
typedef LIST(struct stretch) stretch_list;

struct planner {
    const struct analysis *analysis;
    const struct facts *step;
    const struct result_device *device;
    struct offload_plan *plan;
    double steps;               /* of each process */
    stretch_list used, written; /* by the loops that move */
    text_list names;
    size_t kernels, crossings;
    double moved_cpu_s, moved_s, device_s, crossing_s;
};

/* The user has vouched for those trips. */
static bool is_shared_by_openmp(const struct facts *loop)
{
    return note_of(loop, NOTE_DIRECTIVE) && loop->team_cpu_s > loop->cpu_s / 2 &&
           !(loop->traits & TRAIT(MPI));
}

/* One whose launch takes longer than it does now stays on the host. */
static bool is_kernel(const struct planner *planner, const struct facts *loop)
{
    const struct analysis *analysis = planner->analysis;
    for (const struct facts *outer = loop->outer; outer; outer = outer->outer)
        if (is_shared_by_openmp(outer))
            return false;
    return facts_visit_time(loop) > planner->device->launch_seconds / 2 &&
           (is_shared_by_openmp(loop) || !parallel_obstacle(analysis, loop).summary) &&
           !free_loop_around(analysis, loop) && !is_in_library(analysis, loop) &&
           !(loop->traits & TRAIT(ALLOCATION)) && isfinite(loop->touched_bytes);
}

static double visits_in_step(const struct planner *planner, const struct facts *loop)
{
    return (double)loop->row->entries / (double)MAX(loop->threads, 1) / planner->steps;
}

static void join_stretches(stretch_list *list)
{
    size_t count = 0;
    LIST_SORT(*list, list_compare_keys);
    LIST_EACH (each, *list) {
        if (count && each->low <= list->items[count - 1].high)
            list->items[count - 1].high = MAX(list->items[count - 1].high, each->high);
        else
            list->items[count++] = *each;
    }
    list->count = count;
}

static double bytes_within(const stretch_list *list, struct stretch bounds)
{
    double bytes = 0;
    LIST_EACH (each, *list)
        bytes += (double)MAX(MIN(each->high, bounds.high) - MAX(each->low, bounds.low), 0);
    return bytes;
}

static void add_name(text_list *names, const char *name)
{
    LIST_EACH (known, *names)
        if (!strcmp(*known, name))
            return;
    text_list_copy(names, name);
}

static const char *names_text(const struct analysis *analysis, const text_list *names)
{
    char *text = NULL;
    for (size_t i = 0; i < MIN(names->count, MOST_NAMES); i++)
        text_append(&text, "%s%s", i ? ", " : "", names->items[i]);
    if (names->count > MOST_NAMES)
        text_append(&text, " and %zu more", names->count - MOST_NAMES);
    return analysis_keep(analysis, text);
}

/* They are added to `all` too, unless that is NULL. */
static const char *arrays_of(const struct analysis *analysis, const struct facts *loop,
                             text_list *all)
{
    text_list names = {0};
    EACH_NOTE (note, loop) {
        if (note->kind != NOTE_READS_ARRAY && note->kind != NOTE_WRITES_ARRAY)
            continue;
        add_name(&names, note->name);
        if (all)
            add_name(all, note->name);
    }
    const char *text = names_text(analysis, &names);
    text_list_free(&names);
    return text;
}

static void add_kernel(struct planner *planner, const struct facts *loop)
{
    struct offload_row model = offload_model(planner->analysis, loop, planner->device);
    double visits = visits_in_step(planner, loop);
    struct plan_row row = {"moves",
                           loop->row->name,
                           arrays_of(planner->analysis, loop, &planner->names),
                           loop->row->place,
                           visits,
                           model.bytes * visits,
                           facts_time(loop) / planner->steps,
                           visits * kernel_time(&model)};
    *LIST_ADD(planner->plan->rows) = row;
    planner->kernels++;
    planner->moved_cpu_s += loop->cpu_s;
    planner->moved_s += row.host_s;
    planner->device_s += row.device_s;
    LIST_EACH (extent, loop->extents) {
        *LIST_ADD(planner->used) = (struct stretch){(*extent)->low, (*extent)->high};
        if ((*extent)->writes)
            *LIST_ADD(planner->written) = (struct stretch){(*extent)->low, (*extent)->high};
    }
}

static void add_crossing(struct planner *planner, struct plan_row row)
{
    row.device_s = row.times * planner->device->launch_seconds +
                   fmax(row.bytes / planner->device->link_bandwidth, 0);
    *LIST_ADD(planner->plan->rows) = row;
    planner->crossings++;
    planner->crossing_s += row.device_s;
}

/* It needs what the device has written, and the device needs what it writes. */
static void add_host_loop(struct planner *planner, const struct facts *loop)
{
    double bytes = 0, visits = visits_in_step(planner, loop);
    LIST_EACH (extent, loop->extents)
        bytes += bytes_within((*extent)->writes ? &planner->used : &planner->written,
                              (struct stretch){(*extent)->low, (*extent)->high});
    if (bytes)
        add_crossing(planner, (struct plan_row){"host loop", loop->row->name,
                                                arrays_of(planner->analysis, loop, NULL),
                                                loop->row->place, visits, bytes * visits,
                                                .host_s = facts_time(loop) / planner->steps});
}

/* Calls have no loop, so those count that are made in most steps. A wait repeats the bytes of its
 * requests. */
static void add_messages(struct planner *planner)
{
    const struct analysis *analysis = planner->analysis;
    LIST_EACH (site, sites_of(analysis)->mpi) {
        double share = (double)MAX(site->ranks, 1) * planner->steps;
        if (site->role == SITE_ORDINARY && !text_matches(site->name, "MPI_@(Wait|Test)*", 0) &&
            site->bytes > 0 && (double)site->calls >= share / 2)
            add_crossing(planner, (struct plan_row){
                                      "MPI",
                                      analysis_text(analysis, "%s in %s", site->name,
                                                    place_text(analysis, site->place)),
                                      NULL, site->place, (double)site->calls / share,
                                      (double)site->bytes / share, .host_s = site->time_s / share});
    }
}

static bool is_on_host(const struct planner *planner, const struct advice *advice,
                       const struct facts *loop)
{
    LIST_EACH (row, advice->loops) {
        const struct facts *other = &advice->facts[row->id];
        if ((is_within(other, loop) || is_within(loop, other)) && is_kernel(planner, other))
            return false;
    }
    return true;
}

static void add_loops(struct planner *planner, const struct advice *advice)
{
    LIST_EACH (row, advice->loops)
        if (is_within(&advice->facts[row->id], planner->step) &&
            is_kernel(planner, &advice->facts[row->id]))
            add_kernel(planner, &advice->facts[row->id]);
    join_stretches(&planner->used);
    join_stretches(&planner->written);
    LIST_EACH (row, advice->loops) {
        const struct facts *loop = &advice->facts[row->id];
        if (planner->kernels && loop->extents.count && is_within(loop, planner->step) &&
            is_on_host(planner, advice, loop) &&
            !(loop->outer->extents.count && is_on_host(planner, advice, loop->outer)))
            add_host_loop(planner, loop);
    }
}

static void conclude(struct planner *planner)
{
    const struct analysis *analysis = planner->analysis;
    double resident = bytes_within(&planner->used, (struct stretch){0, INT64_MAX});
    double elapsed = run_of(analysis)->elapsed_s,
           once = fmax(2 * resident / planner->device->link_bandwidth, 0);
    double saved =
        planner->steps * (planner->moved_s - planner->device_s - planner->crossing_s) - once;
    const char *names = names_text(analysis, &planner->names);
    *LIST_ADD(planner->plan->rows) =
        (struct plan_row){"resident", "the data of the loops that move",
                          names,      {NULL, NULL, NONE},
                          NAN,        resident,
                          NAN,        NAN};
    planner->plan->speedup = elapsed / fmax(elapsed - saved, 0);
    bool fits = resident <= planner->device->memory;
    const char *copies =
        planner->crossings
            ? analysis_text(analysis, ", and the copies for MPI calls and host loops %s",
                            duration_text(analysis, planner->crossing_s))
            : "";
    planner->plan->text = analysis_text(
        analysis,
        "%s By the model of %s, %zu loop%s of the time step (%s), with %.0f%% of it, move%s. "
        "%s stay on the device%s. In a step the loop%s would take %s in place of %s%s. "
        "The whole run would be %.1f times as fast.",
        !fits                                  ? "No: the data do not fit."
        : planner->plan->speedup >= LEAST_GAIN ? "It could pay."
                                               : "It would not pay.",
        planner->device->name, planner->kernels, text_plural((int64_t)planner->kernels),
        planner->step->row->name, fmin(100 * planner->moved_cpu_s / planner->step->cpu_s, 100),
        planner->kernels == 1 ? "s" : " together", bytes_text(analysis, resident),
        names ? analysis_text(analysis, " (%s)", names) : "",
        text_plural((int64_t)planner->kernels), duration_text(analysis, planner->device_s),
        duration_text(analysis, planner->moved_s), copies, planner->plan->speedup);
}

void plan_offload(const struct analysis *analysis, struct advice *advice)
{
    const struct facts *step = advice->main_loop;
    advice->plan.speedup = NAN;
    if (!step || !analysis->result->devices.count || step->row->iterations <= 0)
        return;
    /* A compiler may split a loop in two, of which the outer rarely repeats. */
    while (step->inner && step->inner->cpu_s > 0.9 * step->cpu_s &&
           step->inner->row->iterations > 0 &&
           (step->row->mean_trips < FEWEST_STEPS ||
            step->inner->row->place.line < step->row->place.line + 1) &&
           step->inner->row->place.function == step->row->place.function &&
           parallel_obstacle(analysis, step->inner).summary)
        step = step->inner;
    struct planner planner = {analysis, step, analysis->result->devices.items, &advice->plan,
                              .steps =
                                  (double)step->row->iterations / (double)MAX(step->threads, 1)};
    add_loops(&planner, advice);
    if (planner.kernels) {
        add_messages(&planner);
        conclude(&planner);
    }
    free(planner.used.items);
    free(planner.written.items);
    text_list_free(&planner.names);
}

static struct table plan_table(const struct analysis *analysis)
{
#define ROW struct plan_row
    static const struct column columns[] = {
        COLUMN(role, "Part", TEXT, MODELLED),
        COLUMN(name, "Where", NAME, NULL),
        PLACE_COLUMNS,
        COLUMN(times, "Times", NUMBER, COUNTED),
        COLUMN(bytes, "Bytes", NUMBER, MODELLED),
        COLUMN(host_s, "Now", SECONDS, SAMPLED),
        COLUMN(device_s, "Device", SECONDS, MODELLED),
        COLUMN(arrays, NULL, TEXT, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF(
        "offload_plan", advice_of(analysis)->plan.rows, columns,
        "Modelled, for one time step of one process; nothing ran on a device. For a loop that "
        "moves, "
        "Device is its time there. For an MPI call or a host loop, it is the time to copy Bytes.",
        advice_of(analysis)->rows.count
            ? "There is no plan: no main loop holds loops that are known to suit a device."
            : analysis_get(analysis, &advice_view)->when_empty,
        .leaves_blanks = true);
}

static void show_plan(struct screen *screen, const struct analysis *analysis,
                      const struct table *table)
{
    screen_paragraph(screen, "", advice_of(analysis)->plan.text, SIZE_MAX);
    screen_line(screen, "%s", "");
    screen_whole_table(screen, table);
}

const struct view plan_view = {"offload-plan",
                               "what would move to a device for the whole time step",
                               .build = plan_table, .show = show_plan};
