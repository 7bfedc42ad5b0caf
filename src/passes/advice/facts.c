#include "passes/advice/facts.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define HOT_SHARE 0.005
#define FEWEST_SAMPLES 3

bool is_hot(const struct analysis *analysis, double cpu_s, int64_t samples)
{
    return samples >= FEWEST_SAMPLES && cpu_s >= HOT_SHARE * weights_of(analysis)->total.covered;
}

double thread_roof(const struct analysis *analysis, enum roof roof, int64_t threads)
{
    threads = MAX(threads, 1);
    return roof_for(analysis->result, roof, threads, CLAMP(run_of(analysis)->nodes, 1, threads)) /
           (double)threads;
}

int64_t cores_for_each_process(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    int64_t cores = result->machines.count ? result->machines.items->cores : 0;
    if (run_of(analysis)->busy_cores > (double)(cores * run_of(analysis)->nodes) - 0.25)
        return 1;
    return cores * run_of(analysis)->nodes /
           MAX(MAX(run_of(analysis)->ranks, 1), run_of(analysis)->nodes);
}

bool line_branches(const struct analysis *analysis, const struct facts *loop, int64_t line)
{
    const struct result *result = analysis->result;
    int64_t branches = 0;
    LIST_EACH (context, result->contexts)
        if (context->line == line &&
            loop_of_context(result, context - result->contexts.items) == loop->row->id)
            branches = count_add(
                branches,
                counts_of(analysis)->of[context - result->contexts.items].work.of[WORK_BRANCHES],
                1);
    return branches > loop->row->iterations / 2;
}

double memory_time(const struct analysis *analysis, const struct facts *loop, int64_t threads,
                   enum roof *slowest)
{
    const struct work *work = &loop->whole;
    struct traffic_figures traffic = traffic_figures(work);
    double time = (double)work_bytes(work) / thread_roof(analysis, ROOF_L1, threads);
    double above = INFINITY;
    *slowest = ROOF_L1;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        /* What does not fit in a cache passes through it at least once in each visit. */
        if (isnan(traffic.bytes[level]) &&
            loop->touched_bytes > 2 * (double)result_analysed(analysis->result)->cache_bytes[level])
            traffic.bytes[level] = fmin(
                (loop->touched_bytes + loop->written_bytes) * (double)loop->row->entries, above);
        above = fmin(above, traffic.bytes[level]);
        double own = traffic.bytes[level] / thread_roof(analysis, ROOF_L2 + level, threads);
        if (own > time) {
            time = own;
            *slowest = ROOF_L2 + level;
        }
    }
    return time;
}

int machine_vector_bits(const struct result *result)
{
    const char *set = result->machines.count ? result->machines.items->instruction_set : NULL;
    return !set ? 0 : strstr(set, "512") ? 512 : strcasestr(set, "avx") ? 256 : 128;
}

double cycle_time(const struct analysis *analysis)
{
    return 2 / thread_roof(analysis, ROOF_DP_SCALAR, 1);
}

const struct loop_note *note_of(const struct facts *loop, enum note_kind kind)
{
    EACH_NOTE (note, loop)
        if (note->kind == kind)
            return note;
    return NULL;
}

static enum language language_of(const char *path)
{
    enum dialect dialect = path ? dialect_of(path, NULL) : DIALECT_OTHER;
    return dialect == DIALECT_FREE_FORM || dialect == DIALECT_FIXED_FORM ? LANGUAGE_FORTRAN
                                                                         : LANGUAGE_C;
}

/* The loops on one call path, the innermost first. */
static void loops_around(const struct result *result, int64_t leaf, int64_t *last_path,
                         id_list *loops)
{
    loops->count = 0;
    for (int64_t at = leaf; at != NONE; at = result->contexts.items[at].parent)
        for (int64_t loop = loop_of_context(result, at);
             loop != NONE && last_path[loop] != leaf + 1; loop = result->loops.items[loop].parent)
            last_path[*LIST_ADD(*loops) = loop] = leaf + 1;
}

/* Work has no callers. It is of a loop, or of the rest of a function. */
struct unit {
    double cpu_s;
    struct work work;
};

static size_t unit_of(const struct result *result, int64_t context)
{
    int64_t loop = loop_of_context(result, context);
    return loop == NONE ? result->loops.count + (size_t)result->contexts.items[context].function
                        : (size_t)loop;
}

static struct unit *weigh_units(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct unit *units = NEW(struct unit, result->loops.count + result->functions.count);
    for (int64_t context = 0; context < (int64_t)result->contexts.count; context++) {
        struct unit *unit = &units[unit_of(result, context)];
        unit->cpu_s += weights_of(analysis)->of[context].covered;
        work_add(&unit->work, &counts_of(analysis)->of[context].work, 1);
    }
    return units;
}

static void add_share(struct work *sum, const struct work *part, double share)
{
    for (int quantity = 0; quantity < WORK_QUANTITY_COUNT; quantity++)
        sum->of[quantity] = count_add(sum->of[quantity],
                                      (int64_t)fmin((double)part->of[quantity] * share, 0x1p62), 1);
}

static void note_nesting(struct facts *loops, struct map *times, int64_t inner, int64_t outer,
                         double cpu_s)
{
    int64_t *known = map_at(times, KEY(inner, outer));
    int64_t time = *known = count_add(MAX(*known, 0), (int64_t)fmin(cpu_s * 1e9, 0x1p62), 1);
    if (!loops[inner].outer || time >= map_get(times, KEY(inner, loops[inner].outer - loops)))
        loops[inner].outer = &loops[outer];
}

static void add_paths(const struct analysis *analysis, struct facts *loops)
{
    const struct result *result = analysis->result;
    struct unit *units = weigh_units(analysis);
    int64_t *last_path = NEW(int64_t, result->loops.count);
    double *team_times = NEW(double, result->contexts.count);
    struct map times = {0};
    id_list path = {0};
    LIST_EACH (sample, result->samples)
        if (sample->state == STATE_TEAM_USEFUL &&
            selects(analysis, sample->thread, sample->region_set))
            team_times[sample->context] += seconds(sample->cpu);
    for (int64_t leaf = 0; leaf < (int64_t)result->contexts.count; leaf++) {
        const struct weight *weight = &weights_of(analysis)->of[leaf];
        const struct unit *unit = &units[unit_of(result, leaf)];
        if (!(weight->covered > 0))
            continue;
        loops_around(result, leaf, last_path, &path);
        LIST_EACH (id, path) {
            loops[*id].cpu_s += weight->covered;
            loops[*id].team_cpu_s += team_times[leaf];
            loops[*id].samples = count_add(loops[*id].samples, weight->covered_samples, 1);
            add_share(&loops[*id].whole, &unit->work, weight->covered / unit->cpu_s);
            if (id > path.items)
                note_nesting(loops, &times, id[-1], *id, weight->covered);
        }
    }
    map_free(&times);
    free(path.items);
    free(team_times);
    free(last_path);
    free(units);
}

/* Recursion can make loops enclose each other. */
static void link_nests(struct facts *loops, size_t count)
{
    for (struct facts *loop = loops; loop < loops + count; loop++) {
        size_t steps = 0;
        for (const struct facts *outer = loop->outer; outer && steps++ < count;
             outer = outer->outer)
            if (outer == loop || !outer->row)
                loop->outer = NULL;
        if (loop->row && loop->outer &&
            (!loop->outer->inner || loop->cpu_s > loop->outer->inner->cpu_s))
            loop->outer->inner = loop;
    }
}

static void count_threads(const struct analysis *analysis, struct facts *loops)
{
    const struct result *result = analysis->result;
    struct map seen = {0};
    LIST_EACH (row, result->work) {
        int64_t loop = loop_of_context(result, row->context);
        if (loop == NONE || !selects(analysis, row->thread, row->region_set))
            continue;
        /* What only looks like a loop makes no trip, but may spend time on its way out. */
        bool has_trips = !loops[loop].row || loops[loop].row->iterations > 0;
        if (!row->trips && (has_trips || !row->entries))
            continue;
        loops[loop].threads += ++*map_at(&seen, KEY(loop, row->thread, 0)) == 0;
        loops[loop].processes +=
            ++*map_at(&seen, KEY(loop, result->threads.items[row->thread].process, 1)) == 0;
    }
    map_free(&seen);
}

/* Each further trip is taken to add as many lines as those that were seen did. */
static double bytes_in_visit(int64_t first, int64_t longest, int64_t seen_trips, double trips)
{
    double growth = seen_trips > 1 ? (double)(longest - first) / (double)(seen_trips - 1)
                    : trips < 1.5  ? 0
                                   : NAN;
    return seen_trips ? CACHE_LINE * ((double)first + growth * (trips - 1)) : NAN;
}

/* The machine loop that ran the most instructions speaks for the loop. */
static const struct loop_row *main_part(const struct analysis *analysis, const struct facts *loop)
{
    const struct loop_row *main = NULL;
    LIST_EACH (part, loops_of(analysis)->parts)
        if (part->id == loop->row->id && part->iterations > 0 &&
            (!main || part->work.instructions > main->work.instructions))
            main = part;
    return main;
}

static void add_trace(const struct analysis *analysis, struct facts *loop,
                      const struct result_traced_loop *traced)
{
    const struct loop_row *main = loop->row ? main_part(analysis, loop) : NULL;
    loop->traits |= (unsigned)traced->traits;
    if (!main || main->address != analysis->result->loop_parts.items[traced->part].address ||
        traced->trips <= loop->trips_seen)
        return;
    loop->trips_seen = traced->trips;
    loop->traced = traced;
    loop->has_trips = traced->trips >= FEWEST_TRACED_TRIPS &&
                      (traced->longest_trips >= FEWEST_TRACED_TRIPS ||
                       (double)traced->longest_trips >= floor(main->mean_trips));
    loop->touched_bytes = bytes_in_visit(traced->first.touched, traced->longest.touched,
                                         traced->longest_trips, main->mean_trips);
    loop->written_bytes = bytes_in_visit(traced->first.written, traced->longest.written,
                                         traced->longest_trips, main->mean_trips);
}

static void add_traces(const struct analysis *analysis, struct facts *loops)
{
    const struct result *result = analysis->result;
    const struct result_loop_part *parts = result->loop_parts.items;
    LIST_EACH (traced, result->traced_loops)
        add_trace(analysis, &loops[parts[traced->part].loop], traced);
    LIST_EACH (dependence, result->dependences)
        *LIST_ADD(loops[parts[dependence->part].loop].dependences) = dependence;
    LIST_EACH (access, result->accesses)
        *LIST_ADD(loops[parts[access->part].loop].accesses) = access;
    LIST_EACH (extent, result->extents)
        *LIST_ADD(loops[parts[extent->part].loop].extents) = extent;
    LIST_EACH (remark, result->remarks)
        loops[remark->loop].remark = remark;
    LIST_EACH (reading, result->readings)
        loops[reading->loop].reading = reading;
    LIST_EACH (row, result->loop_notes)
        *LIST_ADD(loops[row->loop].notes) = &row->note;
}

double accesses_seen(const struct facts *loop, bool on_stack)
{
    double count = 0;
    LIST_EACH (each, loop->accesses)
        count += (double)(on_stack ? (*each)->on_stack : (*each)->count);
    return count;
}

struct facts *facts_gather(const struct analysis *analysis, loop_list *rows)
{
    size_t count = analysis->result->loops.count;
    struct facts *loops = analysis_new(analysis, count, sizeof *loops);
    LIST_EACH (row, *rows)
        loops[row->id] = (struct facts){row, language_of(row->place.file), .touched_bytes = NAN,
                                        .written_bytes = NAN};
    add_paths(analysis, loops);
    link_nests(loops, count);
    count_threads(analysis, loops);
    add_traces(analysis, loops);
    for (size_t i = 0; i < count; i++) {
        analysis_own(analysis, loops[i].dependences.items);
        analysis_own(analysis, loops[i].accesses.items);
        analysis_own(analysis, loops[i].extents.items);
        analysis_own(analysis, loops[i].notes.items);
    }
    LIST_EACH (row, *rows) {
        const struct facts *loop = &loops[row->id];
        row->traced_trips = loop->trips_seen;
        row->footprint_bytes = loop->touched_bytes;
        row->stack_share = share_of(accesses_seen(loop, true), accesses_seen(loop, false));
    }
    return loops;
}
