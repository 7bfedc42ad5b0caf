/* Two passes over the node files, one file in memory at a time: the first finds the run's span,
 * which the timeline needs, and the second folds the processes. */
#include "merge/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "merge/allocation.h"
#include "merge/fold.h"
#include "merge/pools.h"
#include "merge/review.h"
#include "merge/steps.h"
#include "merge/unpacker.h"
#include "store/spool.h"
#include "store/task.h"

struct merge {
    struct result *result;
    struct catalogue catalogue;
    struct pooling pooling;
    struct allocation_survey allocation;
    struct step_survey steps;
    void **sources;                /* what each keeps through the merge */
    struct map node_ids, measured; /* by host; by host and pid */
    int64_t outer_cpu, tasks_cpu, launchers_cpu;
    uint64_t losses[LOSS_COUNT], full_shares;
    uint64_t least_nonce;
    int64_t first_moment, last_moment; /* since 1970 */
    int64_t command_rank, failed_rank;
    size_t entries, entries_folded;
    int64_t damaged, unmeasured, vanished, unfinished;
    bool has_task, omits_source;
};

/* A node may have had several collectors, one after another. */
static void add_limits(struct result_node *node, const struct node_limits *limits)
{
    node->peak_memory =
        MAX(node->peak_memory, limits->peak_memory > 0 ? limits->peak_memory : NONE);
    if (limits->memory_limit <= 0)
        return;
    node->memory_limit = MAX(node->memory_limit, limits->memory_limit);
    node->memory_kills = MAX(node->memory_kills, limits->memory_kills);
    if (limits->quota > 0 && limits->period > 0 && limits->throttled >= node->throttled) {
        node->cpu_quota = (double)limits->quota / (double)limits->period;
        node->periods = MAX(limits->periods, 0);
        node->throttled_periods = MAX(limits->throttled_periods, 0);
        node->throttled = limits->throttled;
    }
}

static int64_t node_id(struct merge *merge, const struct node_summary *summary)
{
    struct result_node *node =
        LIST_AT(merge->result->nodes, &merge->node_ids, TEXT_KEY(summary->host, 0),
                {text_valid(summary->host), NONE, NONE, 0,
                 summary->cpu_model[0] ? text_valid(summary->cpu_model) : NULL, NONE, NONE, NONE,
                 .cpu_quota = NAN});
    add_limits(node, &summary->limits);
    if (summary->cpus) {
        node->cores = MAX(node->cores, (int64_t)summary->cores);
        node->cpus = MAX(node->cpus, (int64_t)summary->cpus);
    }
    node->available_cpus = MAX(node->available_cpus, (int64_t)summary->available_cpus);
    return node - merge->result->nodes.items;
}

static void extend_span(struct merge *merge, int64_t from, int64_t to)
{
    merge->first_moment = MIN(merge->first_moment, from);
    merge->last_moment = MAX(merge->last_moment, to);
}

static void note_exit(struct merge *merge, const struct task *task)
{
    struct result_run *run = merge->result->runs.items;
    if (task->status && task->rank < merge->failed_rank) {
        merge->failed_rank = task->rank;
        run->exit_code =
            WIFSIGNALED(task->status) ? 128 + WTERMSIG(task->status) : WEXITSTATUS(task->status);
    } else if (run->exit_code == NONE) {
        run->exit_code = 0;
    }
}

/* A key that is given again has its last value. */
static void add_tags(struct result *result, char *lines)
{
    for (char *value; (value = strsep(&lines, "\n")) && strchr(value, '=');) {
        char *key = text_valid(strsep(&value, "="));
        size_t place = 0;
        while (place < result->tags.count && strcmp(result->tags.items[place].key, key) != 0)
            place++;
        if (place == result->tags.count) {
            *LIST_ADD(result->tags) = (struct result_tag){key, text_valid(value)};
            continue;
        }
        free(key);
        free(result->tags.items[place].value);
        result->tags.items[place].value = text_valid(value);
    }
}

static void note_task(struct merge *merge, const struct node_summary *summary,
                      const struct entry_header *entry, struct task *task)
{
    struct result_run *run = merge->result->runs.items;
    task->command[sizeof task->command - 1] = task->tags[sizeof task->tags - 1] = '\0';
    merge->has_task = true;
    /* That of an outer task includes those under its launcher. */
    int64_t *cpu = task->size > 1 ? &merge->tasks_cpu : &merge->outer_cpu;
    if (task->pid)
        steps_see_task(&merge->steps, summary->host, task);
    else
        *cpu = count_add(*cpu, MAX(task->user_cpu, 0), 1);
    merge->result->is_of_step |= task->pid != 0;
    merge->omits_source |= task->omits_source != 0;
    if (task->rank < merge->command_rank) {
        merge->command_rank = task->rank;
        free(run->command);
        run->command = text_valid(*task->command ? task->command : UNKNOWN_COMMAND);
        add_tags(merge->result, task->tags);
        allocation_see_task(&merge->allocation, task, summary);
    }
    int64_t last_alive = entry->seen.real - (entry->seen.monotonic - entry->last_alive);
    extend_span(merge, MAX(task->started, 0), task->ended ? task->ended : last_alive);
    if (task->ended && !task->pid)
        note_exit(merge, task);
    if (!task->ended || WIFSIGNALED(task->status))
        run->complete = false;
}

static bool survey_task(struct merge *merge, const struct node_summary *summary,
                        const struct node_entry *entry)
{
    struct task *task =
        entry->header.size == sizeof *task ? (struct task *)node_entry_unpack(entry) : NULL;
    bool is_task = task && task->magic == TASK_MAGIC;
    if (is_task)
        note_task(merge, summary, &entry->header, task);
    free(task);
    return is_task;
}

static bool survey_segment(struct merge *merge, const struct node_summary *summary,
                           const struct node_entry *entry)
{
    alignas(64) unsigned char head[sizeof entry->head];
    struct segment_reader reader;
    memcpy(head, entry->head, sizeof head);
    bool is_segment = segment_reader_open(&reader, head, MIN(entry->header.size, sizeof head));
    if (is_segment) {
        struct instant start = reader.header->start;
        int64_t age = segment_last_moment(reader.header, &entry->header) - start.monotonic;
        extend_span(merge, start.real, start.real + age);
        *map_at(&merge->measured, TEXT_KEY(summary->host, reader.header->pid)) = true;
        pooling_survey(&merge->pooling, summary, &entry->header, reader.header);
    }
    segment_reader_free(&reader);
    return is_segment;
}

static void survey_file(struct merge *merge, struct node_file *file)
{
    merge->least_nonce = MIN(merge->least_nonce, file->summary.nonce);
    merge->entries += file->entries.count;
    merge->unmeasured += file->summary.unmeasured;
    merge->vanished += file->summary.vanished;
    merge->launchers_cpu = count_add(merge->launchers_cpu, MAX(file->summary.launchers_cpu, 0), 1);
    merge->unfinished += !file->summary.is_final;
    allocation_see_node(&merge->allocation, &file->summary);
    merge->result->runs.items->sample_period = file->summary.sample_period;
    LIST_EACH (entry, file->entries) {
        if (!survey_segment(merge, &file->summary, entry))
            merge->damaged += !survey_task(merge, &file->summary, entry);
    }
}

static void note_losses(struct merge *merge, const struct segment_header *header)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        merge->losses[loss] += header->losses[loss];
    merge->full_shares |= header->full_shares;
}

/* The next entry of a sorted file is the next program of the same process, if it had one. */
static bool has_successor(const struct node_file *file, const struct node_entry *entry,
                          const struct segment_header *header)
{
    struct segment_header next;
    if (entry + 1 == file->entries.items + file->entries.count)
        return false;
    memcpy(&next, entry[1].head, sizeof next);
    return next.magic == SEGMENT_MAGIC && next.pid == header->pid &&
           next.pid_namespace == header->pid_namespace && !next.forked &&
           next.loading_cpu > header->loading_cpu &&
           (header->ending == ENDING_EXEC || next.parent_pid == header->parent_pid);
}

/* A name holds the pid and then the time, so this puts the programs of one process in order. */
static int compare_entries(const void *left, const void *right)
{
    const char *a = ((const struct node_entry *)left)->header.name;
    const char *b = ((const struct node_entry *)right)->header.name;
    return strlen(a) != strlen(b) ? COMPARE(strlen(a), strlen(b)) : strcmp(a, b);
}

static void fold_file(struct merge *merge, struct node_file *file)
{
    struct fold fold = {
        .result = merge->result, .catalogue = &merge->catalogue, .sources = merge->sources};
    struct unpacker unpacker;
    LIST_SORT(file->entries, compare_entries);
    unpacker_start(&unpacker, file);
    LIST_EACH (entry, file->entries) {
        progress("reading the processes' symbols", merge->entries_folded++, merge->entries);
        unsigned char *image = unpacker_next(&unpacker);
        struct segment_reader reader = {0};
        merge->damaged += !image && text_starts_with(entry->header.name, SEGMENT_PREFIX);
        if (image && segment_reader_open(&reader, image, entry->header.size)) {
            fold.reader = &reader;
            fold.entry = &entry->header;
            fold.node = node_id(merge, &file->summary);
            if (!fold.has_successor)
                fold.inherited = (struct cpu_clocks){0, 0};
            fold.has_successor = has_successor(file, entry, reader.header);
            fold.ended_well =
                !merge->result->runs.items->exit_code &&
                map_get(&merge->measured,
                        TEXT_KEY(file->summary.host, reader.header->parent_pid)) == NONE;
            pooling_mark(&merge->pooling);
            fold_process(&fold);
            note_losses(merge, reader.header);
            steps_see_segment(&merge->steps, file->summary.host, reader.header);
            pooling_absorb(&merge->pooling, &file->summary, &entry->header);
        }
        segment_reader_free(&reader);
        free(image);
    }
    unpacker_free(&unpacker);
}

/* Returns how many files were damaged. */
static int64_t visit_files(struct merge *merge, const char *spool, const char *claim,
                           const text_list *names,
                           void (*visit)(struct merge *, struct node_file *))
{
    int64_t damaged = 0;
    for (size_t i = 0; i < names->count; i++) {
        char *path = text_format("%s/%s", spool, names->items[i]);
        struct node_file file;
        if (visit == survey_file)
            progress("reading node files", i, names->count);
        spool_renew_claim(claim);
        bool whole = node_file_read(&file, path);
        damaged += !whole;
        if (whole || file.entries.count)
            visit(merge, &file);
        node_file_free(&file);
        free(path);
    }
    progress(NULL, 0, 0);
    return damaged;
}

static void warn_of_lost_data(struct merge *merge)
{
    const struct {
        int64_t count;
        const char *code, *what;
    } kinds[] = {
        {merge->damaged, "damaged_files", "Damaged node files or segments, which are left out"},
        {merge->unmeasured, "no_shared_memory",
         "Processes that found no room in /dev/shm and were not measured"},
        {merge->vanished, "removed_files",
         "Processes whose files in /dev/shm were removed as they started"},
        {merge->unfinished, "only_checkpoint",
         "Nodes that are known only up to their last checkpoint"},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (kinds[i].count)
            result_warn(merge->result, MISSING(kinds[i].code), "%s: %ld.", kinds[i].what,
                        kinds[i].count);
}

static void review_all(struct merge *merge)
{
    struct result *result = merge->result;
    /* The task that asked to leave the text out may be the one that is lost. */
    struct review review = {result, merge->has_task && !merge->omits_source};
    LIST_EACH (process, result->processes) {
        int64_t *peak = &result->nodes.items[process->node].peak_memory;
        *peak = MAX(*peak, process->peak_memory);
    }
    review_jobs(result);
    review_gaps(result);
    review_unseen_processes(result, MAX(merge->outer_cpu, merge->tasks_cpu) - merge->launchers_cpu);
    review_losses(result, merge->losses, merge->full_shares);
    warn_of_lost_data(merge);
    for (size_t i = 0; sources[i]; i++)
        if (sources[i]->review)
            sources[i]->review(&review, merge->sources[i]);
    catalogue_identify_modules(&merge->catalogue);
}

bool merge_spool(const char *spool, const char *claim, struct result *result, struct error *error)
{
    result_begin(result, UNKNOWN_COMMAND);
    struct merge merge = {result,
                          {.result = result, .spool = spool},
                          {.result = result, .catalogue = &merge.catalogue},
                          .sources = fold_sources_new(),
                          .least_nonce = UINT64_MAX,
                          .first_moment = INT64_MAX,
                          .command_rank = INT64_MAX,
                          .failed_rank = INT64_MAX};
    catalogue_named_region(&merge.catalogue, GLOBAL_NAME);
    text_list names = folder_names(spool, NODE_FILE_PREFIX);
    int64_t damaged_files = visit_files(&merge, spool, claim, &names, survey_file);
    merge.damaged += damaged_files;
    bool has_data = merge.first_moment <= merge.last_moment;
    if (has_data) {
        struct result_run *run = result->runs.items;
        /* A launcher's job may repeat a command, so the id also tells which data this is. */
        run->id = text_format("%s-%016lx", path_base(spool), merge.least_nonce);
        run->has_causes = true;
        run->started = merge.first_moment;
        run->elapsed = merge.last_moment - merge.first_moment;
        allocation_store(&merge.allocation, run);
        pooling_plan(&merge.pooling);
        visit_files(&merge, spool, claim, &names, fold_file);
        merge.tasks_cpu += steps_finish(&merge.steps, run);
        review_all(&merge);
    }
    pooling_finish(&merge.pooling);
    text_list_free(&names);
    fold_sources_free(merge.sources);
    catalogue_free(&merge.catalogue);
    map_free(&merge.node_ids);
    map_free(&merge.measured);
    return has_data || fail(error, "%s holds no readable measurements; repeat the run", spool);
}
