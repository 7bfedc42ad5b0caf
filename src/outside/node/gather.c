#include "node/gather.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/processes.h"
#include "base/text.h"
#include "node/adopted.h"
#include "node/generated_names.h"
#include "node/resident.h"
#include "segment/reading.h"
#include "segment/totals.h"
#include "store/task.h"

/* A death is noticed at once, unless no collector was there to notice. */
#define LONGEST_GAP_BETWEEN_LOOKS (2 * SECOND)

#define CPU_OF_STARTER (100 * MILLISECOND)

struct watched_file {
    char *name;
    int file;         /* or -1, where descriptors are short */
    int64_t maps_due; /* when to look at its process's libraries again */
    struct memory_curve memory;
    int64_t gone_at; /* of an adopted task */
};

static struct node_entry *entry_named(struct gathering *gathering, const char *name)
{
    int64_t *known = map_at(&gathering->entry_of_name, TEXT_KEY(name, 0));
    if (*known == NONE) {
        *known = (int64_t)gathering->file.entries.count;
        struct entry_header *header = &LIST_ADD(gathering->file.entries)->header;
        snprintf(header->name, sizeof header->name, "%s", name);
    }
    return &gathering->file.entries.items[*known];
}

static bool is_folded(struct gathering *gathering, const char *name)
{
    int64_t known = map_get(&gathering->entry_of_name, TEXT_KEY(name, 0));
    return known != NONE && !gathering->file.entries.items[known].header.is_alive;
}

static void keep_modules(struct gathering *gathering, unsigned char *image, size_t size)
{
    struct segment_reader reader;
    bool is_open = segment_reader_open(&reader, image, size);
    for (size_t i = 0; is_open && i < segment_count(&reader, BLOCK_MODULE); i++)
        binaries_keep(
            &gathering->binaries,
            ((const struct segment_module *)segment_record(&reader, BLOCK_MODULE, i))->path);
    segment_reader_free(&reader);
}

/* Compressing a full log takes 30 ms, for which some rank loses its core and all the rest wait. A
 * reader takes what is left for a log that was caught while it was being thinned. */
static void leave_out_log(unsigned char *image, size_t size)
{
    struct segment_reader reader;
    if (segment_reader_open(&reader, image, size))
        LIST_EACH (record, reader.records[BLOCK_LOG]) {
            struct block *block = (struct block *)(image + record->offset);
            memset(block + 1, 0, block->length * BLOCK_SIZE - sizeof *block);
            ((struct segment_header *)image)->traffic.log_generation = UINT32_MAX;
        }
    segment_reader_free(&reader);
}

/* Not through a mapping: a hole in a full file system would raise SIGBUS. */
static void copy(struct gathering *gathering, const char *name, int file, size_t size,
                 bool is_alive, bool uses_cpu_ticks)
{
    unsigned char *image = segment_image_new(size);
    ssize_t copied = pread(file, image, size, 0);
    struct node_entry *entry = entry_named(gathering, name);
    struct instant now = instant_now(uses_cpu_ticks);
    int64_t last_look = gathering->board ? gathering->board->heartbeat.monotonic : now.monotonic;
    entry->header.seen = now;
    entry->header.is_alive = is_alive;
    entry->header.last_alive = is_alive || now.monotonic - last_look < LONGEST_GAP_BETWEEN_LOOKS
                                   ? now.monotonic
                                   : last_look;
    size = (size_t)MAX(copied, 0);
    if (is_alive && gathering->spares_logs)
        leave_out_log(image, size);
    if (text_starts_with(name, SEGMENT_PREFIX) && size >= BLOCK_SIZE)
        size = generated_names_add(&image, size);
    node_entry_pack(entry, image, size);
    keep_modules(gathering, image, size);
    free(image);
    if (!is_alive)
        *LIST_ADD(gathering->folded) = text_copy(name);
}

/* Only for a file whose magic is set: before that, our lock would turn its owner away. */
static bool is_locked(int file)
{
    return flock(file, LOCK_EX | LOCK_NB) != 0;
}

/* Programs load most of their libraries early, so the looks grow rarer. A list of mappings is slow
 * to read, so it stands for all of one name and size of code that had started by then. */
static void keep_libraries(struct gathering *gathering, struct watched_file *watched,
                           const struct segment_header *header)
{
    int64_t now = clock_now();
    if (now < watched->maps_due || !resident_shares_pids(header))
        return;
    int64_t size = resident_code_size(header);
    char *name = text_format("%.*s", (int)sizeof header->name, header->name);
    int64_t *last_read = map_at(&gathering->maps_read, TEXT_KEY(name, size));
    if (size <= 0 || *last_read < header->start.monotonic) {
        *last_read = now;
        binaries_keep_mapped(&gathering->binaries, header->pid);
    }
    free(name);
    watched->maps_due = now + MAX(4 * (now - header->start.monotonic), 100 * MILLISECOND);
}

static void await_status(struct gathering *gathering, const char *name,
                         const struct segment_header *header)
{
    int64_t entry = header->ending == ENDING_NONE
                        ? map_get(&gathering->entry_of_name, TEXT_KEY(name, 0))
                        : NONE;
    *map_at(&gathering->silent_entries, KEY(header->pid)) = entry;
    *map_at(&gathering->silent_entries, KEY(-header->parent_pid)) = entry;
}

/* Up to `end`, which was read before the last look, so that each of those deaths has been seen. */
static void read_statuses(struct gathering *gathering, uint64_t end)
{
    struct reaped *reaped = &gathering->board->reaped;
    uint64_t *next = &gathering->reaped_read, room = LENGTH(reaped->entries);
    for (*next = MAX(*next, end - MIN(end, room)); *next < end; ++*next) {
        uint64_t word = __atomic_exchange_n(&reaped->entries[*next % room], 0, __ATOMIC_ACQUIRE);
        int64_t entry =
            word ? map_get(&gathering->silent_entries, KEY((int32_t)(word >> 32))) : NONE;
        struct entry_header *header =
            entry == NONE ? NULL : &gathering->file.entries.items[entry].header;
        if (header && !header->is_reaped) {
            header->is_reaped = true;
            header->status = (int32_t)word;
        }
    }
}

static void note_progress(struct gathering *gathering, int file,
                          const struct segment_header *header)
{
    const struct traffic_summary *traffic = &header->traffic;
    struct instant now = instant_now(header->uses_cpu_ticks);
    double tick = tick_length(header, now);
    uint32_t state = STATE_USEFUL;
    (void)!pread(file, &state, sizeof state,
                 (off_t)(header->main_thread + offsetof(struct segment_thread, state)));
    gathering->quiet =
        MIN(gathering->quiet,
            (int64_t)scale_ticks(ticks_between(traffic->last_progress, now.tick), tick));
    gathering->usual_pause =
        MAX(gathering->usual_pause, (int64_t)scale_ticks(traffic->longest_pause, tick));
    gathering->is_waiting |=
        traffic->is_polling || !state_is_useful(state) || traffic->has_many_callers;
}

/* A process that has let go of its segment without a word, and lives on, has replaced itself by a
 * raw system call. That is how a program in Go starts a container. */
static void note_raw_exec(struct gathering *gathering, const char *name,
                          const struct segment_header *header)
{
    struct process_status status = process_status_of(header->pid);
    if (!resident_shares_pids(header) || !status.is_alive)
        return;
    entry_named(gathering, name)->header.has_lived_on = true;
    *LIST_ADD(gathering->raw_execs) =
        (struct raw_exec){header->pid, status.birth, header->start.monotonic};
}

static void note_containers(struct gathering *gathering, const char *name,
                            const struct segment_header *header, bool is_alive)
{
    int64_t *latest = map_at(&gathering->latest_starts, KEY(header->pid));
    *latest = MAX(*latest, header->start.monotonic);
    if (header->view != LOAD(gathering->board->containers.view))
        gathering->containers_seen += !++*map_at(&gathering->views, KEY((int64_t)header->view));
    if (!is_alive && header->ending == ENDING_NONE)
        note_raw_exec(gathering, name, header);
}

bool gather_awaits_container(const struct gathering *gathering)
{
    if (gathering->containers_seen >= gathering->raw_execs.count)
        return false;
    LIST_EACH (process, gathering->raw_execs) {
        struct process_status status = process_status_of(process->pid);
        bool has_successor = map_get(&gathering->latest_starts, KEY(process->pid)) > process->start;
        if (status.is_alive && status.birth == process->birth && !has_successor)
            return true;
    }
    return false;
}

int64_t gather_cpu_of_starters(const struct gathering *gathering)
{
    return (int64_t)MIN(gathering->containers_seen, gathering->raw_execs.count) * CPU_OF_STARTER;
}

static void look_at_segment(struct gathering *gathering, struct watched_file *watched,
                            bool live_too)
{
    const char *name = watched->name;
    int file = watched->file;
    struct segment_header header;
    if (pread(file, &header, sizeof header, 0) != sizeof header || header.magic != SEGMENT_MAGIC) {
        gathering->unready++;
        return;
    }
    bool locked = is_locked(file);
    (void)!pread(file, &header, sizeof header, 0);
    bool said_goodbye = header.ending == ENDING_EXIT || header.ending == ENDING_QUICK;
    bool is_alive = locked && !said_goodbye;
    struct node_summary *summary = &gathering->file.summary;
    summary->saw_mpi |= header.world_size > 0;
    if (summary->may_have_more_tasks)
        summary->expected_tasks = MAX(summary->expected_tasks, (uint32_t)header.world_size);
    gathering->live_segments += is_alive;
    if (is_alive) {
        keep_libraries(gathering, watched, &header);
        int64_t until_reading = resident_follow(&watched->memory, &header);
        gathering->until_reading = MIN(gathering->until_reading, until_reading);
        gathering->resident += resident_now(&watched->memory);
        if (header.traffic.last_progress)
            note_progress(gathering, file, &header);
    }
    if (!is_alive || live_too) {
        copy(gathering, name, file, MIN(header.allocated, SEGMENT_MAX_SIZE), is_alive,
             header.uses_cpu_ticks);
        if (watched->memory.count)
            entry_named(gathering, name)->header.memory = watched->memory;
    }
    if (!is_alive && header.ending != ENDING_EXEC)
        await_status(gathering, name, &header);
    note_containers(gathering, name, &header, is_alive);
    if (!is_alive && !said_goodbye)
        FETCH_ADD(gathering->board->running, -1);
    if (!is_alive && header.ending != ENDING_EXEC && header.notice.owes_report)
        gathering->debt = header.notice;
    gathering->owes_profiles |= !is_alive && header.ending != ENDING_EXEC && header.owes_profile;
    if (!is_alive && header.ending == ENDING_EXEC)
        gathering->last_exec = clock_now();
}

static void note_task(struct gathering *gathering, const struct task *task, bool is_alive)
{
    struct node_summary *summary = &gathering->file.summary;
    summary->may_have_more_tasks |= task->least_size < task->size;
    summary->expected_tasks = MAX(summary->expected_tasks, (uint32_t)task->least_size);
    if (task->rank == 0)
        gathering->allocation = task->allocation;
    summary->tasks += !is_alive;
    gathering->has_outer_task |= task->size == 1;
    gathering->lost_a_task |= !is_alive && (!task->ended || task->is_abandoned);
    gathering->ended_abnormally |= !is_alive && (!task->ended || task->status);
}

static void look_at_task(struct gathering *gathering, struct watched_file *watched, bool live_too)
{
    const char *name = watched->name;
    int file = watched->file;
    struct task task;
    if (pread(file, &task, sizeof task, 0) != sizeof task || task.magic != TASK_MAGIC) {
        gathering->unready++;
        return;
    }
    bool is_alive = task.pid ? adopted_follow(file, &watched->gone_at) : is_locked(file);
    (void)!pread(file, &task, sizeof task, 0);
    gathering->live_tasks += is_alive;
    note_task(gathering, &task, is_alive);
    if (!is_alive || live_too)
        copy(gathering, name, file, sizeof task, is_alive, false);
}

bool gather_owns_path(const struct gathering *gathering)
{
    struct stat status;
    return !fstat(gathering->folder, &status) && status.st_nlink;
}

static void watch_new_files(struct gathering *gathering, const char *prefix)
{
    text_list names =
        gather_owns_path(gathering) ? folder_names(gathering->path, prefix) : (text_list){0};
    LIST_EACH (name, names)
        if (!is_folded(gathering, *name) && !++*map_at(&gathering->is_watched, TEXT_KEY(*name, 0)))
            *LIST_ADD(gathering->watched) = (struct watched_file){text_copy(*name), .file = -1};
    text_list_free(&names);
}

static void stop_watching_folded(struct gathering *gathering)
{
    size_t kept = 0;
    LIST_EACH (watched, gathering->watched) {
        if (is_folded(gathering, watched->name))
            free(watched->name);
        else
            gathering->watched.items[kept++] = *watched;
    }
    gathering->watched.count = kept;
}

static void look_at_all(struct gathering *gathering, const char *prefix,
                        void (*look)(struct gathering *, struct watched_file *, bool),
                        bool live_too)
{
    int access = look == look_at_task && gathering->board->run.is_step ? O_RDWR : O_RDONLY;
    watch_new_files(gathering, prefix);
    LIST_EACH (watched, gathering->watched) {
        if (!text_starts_with(watched->name, prefix))
            continue;
        if (watched->file < 0)
            watched->file =
                openat(gathering->folder, watched->name, access | O_NOFOLLOW | O_CLOEXEC);
        if (watched->file < 0)
            continue;
        look(gathering, watched, live_too);
        if (is_folded(gathering, watched->name) || !descriptor_is_spare(watched->file)) {
            close(watched->file);
            watched->file = -1;
        }
    }
}

/* Tasks come first: when one is seen to have ended, all of its segments are seen too. */
void gather(struct gathering *gathering, bool live_too)
{
    gathering->live_segments = gathering->live_tasks = gathering->unready = 0;
    gathering->resident = gathering->usual_pause = gathering->is_waiting = 0;
    gathering->until_reading = gathering->quiet = INT64_MAX;
    look_at_all(gathering, TASK_PREFIX, look_at_task, live_too);
    uint64_t reaped = LOAD(gathering->board->reaped.count);
    look_at_all(gathering, SEGMENT_PREFIX, look_at_segment, live_too);
    gathering->peak_memory = MAX(gathering->peak_memory, gathering->resident);
    read_statuses(gathering, reaped);
    stop_watching_folded(gathering);
    gathering->board->heartbeat = instant_now(false);
}

uint32_t gather_count_vanished(const struct gathering *gathering)
{
    int64_t unseen = LOAD(gathering->board->segments);
    LIST_EACH (entry, gathering->file.entries)
        unseen -= text_starts_with(entry->header.name, SEGMENT_PREFIX);
    return (uint32_t)MAX(unseen, 0);
}

void gather_own(struct gathering *gathering, const char *name)
{
    struct segment_header header;
    int file = openat(gathering->folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (file >= 0 && pread(file, &header, sizeof header, 0) == sizeof header)
        copy(gathering, name, file, MIN(header.allocated, SEGMENT_MAX_SIZE), true,
             header.uses_cpu_ticks);
    if (file >= 0)
        close(file);
}

void gather_resume(struct gathering *gathering, const char *node_file)
{
    struct node_summary summary = gathering->file.summary;
    node_file_read(&gathering->file, node_file);
    summary.saw_mpi = gathering->file.summary.saw_mpi;
    summary.is_job_shared = gathering->file.summary.is_job_shared;
    summary.expected_tasks = gathering->file.summary.expected_tasks;
    summary.limits = gathering->file.summary.limits;
    gathering->file.summary = summary;
    int64_t position = 0;
    LIST_EACH (entry, gathering->file.entries) {
        *map_at(&gathering->entry_of_name, TEXT_KEY(entry->header.name, 0)) = position++;
        bool is_ended_task = text_starts_with(entry->header.name, TASK_PREFIX) &&
                             !entry->header.is_alive && entry->header.size == sizeof(struct task);
        struct task *task = is_ended_task ? (struct task *)node_entry_unpack(entry) : NULL;
        if (task)
            note_task(gathering, task, false);
        free(task);
    }
}

void gather_remove_folded(struct gathering *gathering)
{
    LIST_EACH (name, gathering->folded)
        unlinkat(gathering->folder, *name, 0);
    text_list_free(&gathering->folded);
}

void gathering_free(struct gathering *gathering)
{
    text_list_free(&gathering->folded);
    LIST_EACH (watched, gathering->watched) {
        if (watched->file >= 0)
            close(watched->file);
        free(watched->name);
    }
    free(gathering->watched.items);
    binaries_free(&gathering->binaries);
    free(gathering->raw_execs.items);
    map_free(&gathering->maps_read);
    map_free(&gathering->views);
    map_free(&gathering->latest_starts);
    map_free(&gathering->is_watched);
    map_free(&gathering->silent_entries);
    map_free(&gathering->entry_of_name);
    node_file_free(&gathering->file);
}
