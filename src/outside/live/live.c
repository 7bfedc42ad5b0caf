#include "live/live.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/breakdown.h"
#include "analysis/conclusions.h"
#include "analysis/hotspots.h"
#include "base/text.h"
#include "merge/fold.h"
#include "merge/workers.h"
#include "result/rows.h"
#include "segment/live.h"

#define MOST_REGIONS_SHOWN 8

struct reading {
    uint64_t tick;
    struct process_totals totals;
    struct result_process_time global; /* for its causes */
};

/* Keyed by a process's pid and start; CPU time also by function. */
struct look {
    struct map positions, cpu;
    LIST(struct reading) readings;
};

/* A process, before its job is whole. */
struct member {
    struct live_rank_row row;
    struct breakdown shares; /* of its window */
    double window;
    int64_t parent_pid;
    bool has_teams, is_forked;
};

struct live_watch {
    struct result result; /* only its names last from one process to the next */
    struct catalogue catalogue;
    void **sources;
    struct look last, next;

    struct live_view view;
    LIST(struct member) members; /* of the view's last job */
    struct map function_rows;
};

static const char *keep(struct live_watch *watch, char *owned)
{
    return *LIST_ADD(watch->view.texts) = owned;
}

static struct live_job *last_job(struct live_watch *watch)
{
    return &watch->view.jobs.items[watch->view.jobs.count - 1];
}

/* What the main thread is doing. */
static const char *state_of(struct live_watch *watch, const struct segment_reader *reader)
{
    const struct segment_thread *main =
        segment_reader_get(reader, BLOCK_THREAD, reader->header->main_thread);
    if (!main)
        return NULL;
    const struct segment_site *site =
        state_is_mpi(main->state) ? segment_reader_get(reader, BLOCK_SITES, main->site) : NULL;
    const struct segment_blocking *call =
        segment_reader_get(reader, BLOCK_BLOCKINGS, main->blocking);
    return site   ? keep(watch, text_valid(site->name))
           : call ? cause_label(operation_cause(call->operation))
                  : state_label(main->state);
}

/* Those that cover the process, outermost first; then those of single threads. */
static const char *open_regions(struct live_watch *watch, const struct segment_reader *reader)
{
    struct map listed = {0};
    char *all = NULL;
    for (size_t i = 0; i <= segment_count(reader, BLOCK_THREAD); i++) {
        uint32_t set =
            i ? ((const struct segment_thread *)segment_record(reader, BLOCK_THREAD, i - 1))
                    ->region_set
              : reader->header->region_set;
        const struct segment_region *chain[MOST_REGIONS_SHOWN];
        size_t depth = 0;
        while (depth < LENGTH(chain) && (chain[depth] = segment_set_pop_open(reader, &set)))
            depth++;
        while (depth--) {
            char *name = segment_region_name(reader, chain[depth]);
            if (++*map_at(&listed, TEXT_KEY(name, 0)) == 0 && listed.count <= MOST_REGIONS_SHOWN)
                text_append(&all, "%s%s", all ? ", " : "", name);
            free(name);
        }
    }
    const char *valid = keep(watch, text_valid(all));
    map_free(&listed);
    free(all);
    return valid;
}

static void add_function(struct live_watch *watch, int64_t id, double cpu)
{
    struct live_job *job = last_job(watch);
    struct hotspot_row row = function_row(&watch->result, id);
    LIST_AT(job->functions, &watch->function_rows, KEY(id), {row.place.function, row.module, 0, 0})
        ->cpu_s += cpu;
}

static void forget_process_rows(struct result *result)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (stored_tables[i]->scope != SCOPE_RUN && stored_tables[i]->scope != SCOPE_CATALOGUE)
            rows_drop(result, stored_tables[i], 0);
}

static party_list *parties_of(const struct live_watch *watch)
{
    size_t place = 0;
    while (sources[place] != &hangs_pass)
        place++;
    return watch->sources[place];
}

static void fold_live(struct live_watch *watch, const struct live_process *process)
{
    struct entry_header entry = {
        .is_alive = true, .seen = process->seen, .last_alive = process->seen.monotonic};
    size_t known = parties_of(watch)->count;
    fold_process(&(struct fold){.result = &watch->result,
                                .catalogue = &watch->catalogue,
                                .sources = watch->sources,
                                .wants_only_times = true,
                                .reader = process->reader,
                                .entry = &entry});
    party_list *parties = parties_of(watch);
    if (parties->count > known && parties->items[known].row.standing == STANDING_OUTSIDE)
        parties->items[known].row.context = watch->result.processes.items->last_context;
}

/* Returns the CPU time that was sampled since the last look. */
static double add_samples(struct live_watch *watch, const struct segment_header *header)
{
    const struct result *result = &watch->result;
    int64_t *by_function = NEW(int64_t, result->functions.count);
    LIST_EACH (sample, result->samples)
        by_function[result->contexts.items[sample->context].function] +=
            sample->count ? sample->cpu : 0;
    double sum = 0;
    for (int64_t id = 0; id < (int64_t)result->functions.count; id++) {
        if (!by_function[id])
            continue;
        struct map_key key = KEY(header->pid, header->start.monotonic, id);
        int64_t added = by_function[id] - MAX(map_get(&watch->last.cpu, key), 0);
        *map_at(&watch->next.cpu, key) = by_function[id];
        if (added > 0) {
            add_function(watch, id, seconds(added));
            sum += seconds(added);
        }
    }
    free(by_function);
    return sum;
}

static int64_t added_since(int64_t before, int64_t now)
{
    return MAX(now - before, 0);
}

/* The causes cover Global, which a rank enters only at MPI_Init. Time outside it is computing. */
static void add_recent_causes(struct result_process_time *recent,
                              const struct result_process_time *before,
                              const struct result_process_time *now)
{
    for (int cause = 0; cause < CAUSE_IDLE; cause++)
        recent->cause[cause] = added_since(before->cause[cause], now->cause[cause]);
    recent->cause[CAUSE_COMPUTING] +=
        added_since(added_since(before->useful, now->useful), recent->useful);
    recent->workers = MAX(recent->threads + now->workers - now->threads, 1);
    recent->mpi_io = added_since(before->mpi_io, now->mpi_io);
    recent->pool_mpi = added_since(before->pool_mpi, now->pool_mpi);
    recent->pool_gpu = added_since(before->pool_gpu, now->pool_gpu);
}

static struct result_process_time recent_times(struct live_watch *watch,
                                               const struct live_process *process)
{
    const struct segment_header *header = process->reader->header;
    struct map_key key = KEY(header->pid, header->start.monotonic);
    int64_t known = map_get(&watch->last.positions, key);
    struct reading before = known == NONE ? (struct reading){.tick = header->start.tick}
                                          : watch->last.readings.items[known];
    struct reading now = {process->seen.tick,
                          .totals = segment_totals(process->reader, process->seen.tick)};
    LIST_EACH (time, watch->result.process_times)
        now.global = time->region == GLOBAL_REGION ? *time : now.global;
    *map_at(&watch->next.positions, key) = (int64_t)watch->next.readings.count;
    *LIST_ADD(watch->next.readings) = now;
    struct process_totals recent = {0};
    ADD_BETWEEN(recent, before.totals, now.totals);
    struct result_process_time time = process_time_of(
        process_times_of(&recent, ticks_between(before.tick, now.tick), header->peak_threads),
        tick_length(header, process->seen));
    add_recent_causes(&time, &before.global, &now.global);
    return time;
}

static int compare_members(const void *left, const void *right)
{
    const struct live_rank_row *a = left, *b = right;
    return a->rank != b->rank ? COMPARE((uint64_t)a->rank, (uint64_t)b->rank)
                              : COMPARE(b->pid, a->pid);
}

static int compare_functions(const void *a, const void *b)
{
    return COMPARE(((const struct live_function_row *)b)->cpu_s,
                   ((const struct live_function_row *)a)->cpu_s);
}

/* Processes that are neither ranks nor teams work as one crew, as they do in a result. A wait for
 * a pipe is then one for each other. */
static struct breakdown crew_of(struct live_watch *watch, struct live_job *job)
{
    size_t count = watch->members.count;
    struct candidate *candidates = NEW(struct candidate, count);
    struct map families = {0}, parents = {0};
    LIST_EACH (member, watch->members)
        *map_at(&parents, KEY(member->parent_pid)) = true;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &watch->members.items[i];
        bool is_parent = map_get(&parents, KEY(member->row.pid)) != NONE;
        int64_t *family = map_at(&families, TEXT_KEY(member->row.name, is_parent));
        *family = *family == NONE ? (int64_t)i : *family;
        candidates[i] = (struct candidate){
            *family,
            !member->is_forked,
            is_parent,
            .width = member->row.threads,
            .to = SECOND,
            .busy = SECOND * (member->shares.times.useful - member->shares.causes[CAUSE_SLEEP]),
            .function = NONE};
    }
    struct seating seating = choose_workers(candidates, count, sysconf(_SC_NPROCESSORS_ONLN));
    struct breakdown crew = {0};
    for (size_t i = count; i--;) {
        if (!candidates[i].has_seat)
            continue;
        breakdown_add(&crew, &watch->members.items[i].shares);
        job->name = watch->members.items[i].row.name;
        job->window_s = fmax(job->window_s, watch->members.items[i].window);
    }
    crew.causes[CAUSE_SLEEP] *= seating.side_by_side < 2;
    breakdown_fit(&crew, (double)seating.seats, 1);
    map_free(&families);
    map_free(&parents);
    free(candidates);
    return crew;
}

static const char *largest_cause_in(struct live_watch *watch, const struct breakdown *all,
                                    double threads)
{
    int largest = CAUSE_COMPUTING + 1;
    for (int cause = largest; cause < CAUSE_COUNT; cause++)
        largest = all->causes[cause] > all->causes[largest] ? cause : largest;
    double share = share_of(all->causes[largest], threads);
    return share >= NOTABLE_SHARE
               ? keep(watch, text_format("%s %.0f%%", cause_label(largest), 100 * share))
               : NULL;
}

/* Windows differ a little, so each process enters with its shares. As in a result, ranks count if
 * there are any, else processes with teams, else a crew. */
static void add_efficiency(struct live_watch *watch, struct live_job *job)
{
    LIST(struct pop_process) counted = {0};
    struct breakdown all = {0};
    LIST_EACH (member, watch->members) {
        if (job->world_size ? member->row.rank == NONE : !member->has_teams)
            continue;
        job->name = counted.count ? job->name : member->row.name;
        job->window_s = fmax(job->window_s, member->window);
        *LIST_ADD(counted) = member->shares.times;
        breakdown_add(&all, &member->shares);
    }
    bool has_teams = false;
    LIST_EACH (member, watch->members)
        has_teams |= member->has_teams;
    if (!counted.count) {
        all = crew_of(watch, job);
        *LIST_ADD(counted) = all.times;
    }
    struct pop_sums sums = {0};
    pop_add_job(&sums, counted.items, counted.count, 1);
    job->efficiency = pop_efficiency(&sums);
    job->largest_cause = largest_cause_in(watch, &all, sums.capacity);
    pop_clear_unused(&job->efficiency, job->world_size, has_teams, sums.gpu > 0);
    free(counted.items);
}

/* Only this node's ranks are seen, so a stall is certain only if they are all. */
static void add_hang(struct live_watch *watch, struct live_job *job)
{
    judge_parties(parties_of(watch), &watch->result, false);
    job->hang = hang_of(&watch->result);
    if (job->hang.summary)
        job->trouble = keep(watch, text_format("Hang%s, %s. %s",
                                               (int64_t)watch->result.stalls.count < job->world_size
                                                   ? " on this node"
                                                   : "",
                                               job->hang.summary, job->hang.chain));
    rows_drop(&watch->result, &stored_stalls, 0);
}

static void finish_job(struct live_watch *watch)
{
    if (!watch->members.count)
        return;
    struct live_job *job = last_job(watch);
    LIST_SORT(watch->members, compare_members);
    LIST_EACH (member, watch->members)
        *LIST_ADD(job->ranks) = member->row;
    add_efficiency(watch, job);
    add_hang(watch, job);
    double total = 0;
    LIST_EACH (function, job->functions)
        total += function->cpu_s;
    LIST_EACH (function, job->functions)
        function->share = function->cpu_s / total;
    LIST_SORT(job->functions, compare_functions);
    watch->members.count = 0;
    map_free(&watch->function_rows);
}

static void add_shares(struct live_rank_row *row, const struct breakdown *shares)
{
    const struct pop_process *times = &shares->times;
    row->threads = (int64_t)times->threads;
    row->useful = times->useful / times->threads;
    row->mpi = times->mpi / times->threads;
    row->openmp = (times->imbalance + times->scheduling + times->serial) / times->threads;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        row->causes[cause] = shares->causes[cause] / times->threads;
}

static void look_at(const struct live_process *process, void *argument)
{
    struct live_watch *watch = argument;
    const struct segment_header *header = process->reader->header;
    if (!watch->view.jobs.count || strcmp(last_job(watch)->folder, process->folder) != 0) {
        finish_job(watch);
        LIST_ADD(watch->view.jobs)->folder = keep(watch, text_copy(process->folder));
    }
    struct live_job *job = last_job(watch);
    job->world_size = MAX(job->world_size, header->world_size);
    job->elapsed_s =
        fmax(job->elapsed_s, seconds(process->seen.monotonic - header->start.monotonic));
    fold_live(watch, process);
    struct result_process_time time = recent_times(watch, process);
    double window = seconds(MAX(time.elapsed, 1)), cpu = add_samples(watch, header);
    struct breakdown shares = breakdown_of(&watch->result, &time);
    forget_process_rows(&watch->result);
    breakdown_scale(&shares, 1 / window);
    struct live_rank_row row = {
        keep(watch, text_valid(header->name)),
        state_of(watch, process->reader),
        open_regions(watch, process->reader),
        header->world_size ? header->rank : NONE,
        header->pid,
        .busy_cpus = segment_count(process->reader, BLOCK_TALLIES) ? cpu / window : NAN};
    add_shares(&row, &shares);
    *LIST_ADD(watch->members) = (struct member){
        row, shares, window, header->parent_pid, header->peak_threads > 1, header->forked};
}

static void free_look(struct look *look)
{
    map_free(&look->positions);
    map_free(&look->cpu);
    free(look->readings.items);
}

struct live_view live_look(struct live_watch *watch)
{
    watch->view = (struct live_view){0};
    live_processes(look_at, watch);
    finish_job(watch);
    free_look(&watch->last);
    watch->last = watch->next;
    watch->next = (struct look){0};
    return watch->view;
}

void live_view_free(struct live_view *view)
{
    LIST_EACH (job, view->jobs) {
        hang_free(&job->hang);
        free(job->ranks.items);
        free(job->functions.items);
    }
    free(view->jobs.items);
    text_list_free(&view->texts);
}

struct live_watch *live_watch_new(void)
{
    struct live_watch *watch = NEW(struct live_watch, 1);
    watch->sources = fold_sources_new();
    watch->catalogue.result = &watch->result;
    LIST_ADD(watch->result.runs)->has_causes = true;
    catalogue_named_region(&watch->catalogue, GLOBAL_NAME);
    return watch;
}

void live_watch_free(struct live_watch *watch)
{
    free_look(&watch->last);
    free(watch->members.items);
    fold_sources_free(watch->sources);
    catalogue_free(&watch->catalogue);
    result_free(&watch->result);
    free(watch);
}

struct table live_job_table(const struct live_job *job)
{
#define ROW struct live_job
    static const struct column columns[] = {
        COLUMN(name, "Job", NAME, NULL),
        COLUMN(world_size, NULL, COUNT, NULL),
        COLUMN(elapsed_s, "Running", SECONDS, MEASURED),
        COLUMN(window_s, "Last", SECONDS, MEASURED),
        COLUMN(efficiency.parallel, "Parallel", RATIO, MEASURED),
        COLUMN(efficiency.mpi_parallel, NULL, RATIO, MEASURED),
        COLUMN(efficiency.mpi_load_balance, "MPI balance", RATIO, MEASURED),
        COLUMN(efficiency.mpi_communication, "MPI comm.", RATIO, MEASURED),
        COLUMN(efficiency.omp_parallel, "OpenMP", RATIO, MEASURED),
        COLUMN(efficiency.omp_load_balance, NULL, RATIO, MEASURED),
        COLUMN(efficiency.omp_scheduling, NULL, RATIO, MEASURED),
        COLUMN(efficiency.omp_serialization, NULL, RATIO, MEASURED),
        COLUMN(efficiency.thread_waiting, NULL, RATIO, MEASURED),
        COLUMN(largest_cause, "Not computing", TEXT, NULL),
        COLUMN_AS("hang", trouble, NULL, TEXT, NULL),
        {0},
    };
#undef ROW
    return (struct table){"jobs", columns, job, 1, .row_size = sizeof *job};
}

struct table live_ranks_table(const struct live_job *job)
{
#define ROW struct live_rank_row
    static const struct column columns[] = {
        COLUMN(rank, "Rank", ID, NULL),
        COLUMN(pid, "PID", ID, NULL),
        COLUMN(name, NULL, TEXT, NULL),
        COLUMN(threads, "Threads", COUNT, NULL),
        COLUMN(useful, "Useful", SHARE, MEASURED),
        COLUMN(mpi, "MPI", SHARE, MEASURED),
        COLUMN(openmp, "OpenMP", SHARE, MEASURED),
        COLUMN(busy_cpus, "CPUs", RATIO, SAMPLED),
        COLUMN(state, "Now", TEXT, NULL),
        COLUMN_AS("open_regions", regions, "Open regions", NAME, NULL),
        COLUMN_AS("computing", causes[CAUSE_COMPUTING], NULL, SHARE, SAMPLED),
        COLUMN_AS("kernel", causes[CAUSE_KERNEL], NULL, SHARE, SAMPLED),
        COLUMN_AS("io", causes[CAUSE_IO], NULL, SHARE, MEASURED),
        COLUMN_AS("sleep", causes[CAUSE_SLEEP], NULL, SHARE, MEASURED),
        COLUMN_AS("no_core", causes[CAUSE_NO_CORE], NULL, SHARE, SAMPLED),
        COLUMN_AS("lock", causes[CAUSE_LOCK], NULL, SHARE, MEASURED),
        COLUMN_AS("idle", causes[CAUSE_IDLE], NULL, SHARE, MEASURED),
        {0},
    };
#undef ROW
    return TABLE_OF("ranks", job->ranks, columns, .legend = NULL);
}

struct table live_functions_table(const struct live_job *job)
{
#define ROW struct live_function_row
    static const struct column columns[] = {
        COLUMN(name, "Function", NAME, NULL),
        COLUMN_AS("self_s", cpu_s, "Self", SECONDS, SAMPLED),
        COLUMN(share, "", SHARE, SAMPLED),
        COLUMN(module, "Module", PATH, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("functions", job->functions, columns, .legend = NULL);
}
