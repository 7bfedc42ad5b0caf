#include "runtime/process_life.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/container.h"
#include "runtime/contention.h"
#include "runtime/counting.h"
#include "runtime/counting_setup.h"
#include "runtime/file_names.h"
#include "runtime/generated.h"
#include "runtime/limits.h"
#include "runtime/modules.h"
#include "runtime/objects.h"
#include "runtime/pinning.h"
#include "runtime/regions/visits.h"
#include "runtime/signals.h"
#include "runtime/thread_life.h"
#include "runtime/words.h"
#include "segment/launchers.h"
#include "segment/totals.h"

static void fill_header(struct segment_header *header, bool forked)
{
    header->uses_cpu_ticks = process.uses_cpu_ticks;
    header->start = instant_now(process.uses_cpu_ticks);
    header->loading_cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
    header->pid = process.pid;
    header->parent_pid = getppid();
    header->forked = forked;
    header->peak_threads = 1;
    header->view = node_view();
    usage_start_process(header);
    strncpy(header->name, program_invocation_short_name, sizeof header->name - 1);
    process.start_tick = header->start.tick;
    STORE(header->magic, SEGMENT_MAGIC);
}

static bool create_segment(bool forked)
{
    if (!node_enter(&process.node, &process.run))
        return false;
    process.pid = getpid();
    snprintf(process.segment_path, sizeof process.segment_path, "%s/" SEGMENT_PREFIX "%d-%lx",
             process.node.path, process.pid, clock_now());
    bool created =
        segment_create(&process.segment, process.node.folder, basename(process.segment_path));
    if (created) {
        FETCH_ADD(process.node.board->running, 1);
        pages_note_file(process.segment.header, process.segment.size, false);
        pages_note_file(process.node.board, sizeof(struct board), false);
        fill_header(process.segment.header, forked);
        FETCH_ADD(process.node.board->segments, 1);
    } else {
        FETCH_ADD(process.node.board->unmeasured, 1);
    }
    node_leave(&process.node, process.eaves_command);
    return created;
}

static bool choose_main_thread(void)
{
    struct thread *caller = thread_current();
    if (caller) {
        process.main_thread = caller;
        process.segment.header->main_thread = segment_offset(&process.segment, caller->record);
    }
    return caller != NULL;
}

/* Results are joined only if they come from the same program, even one that got no sample. */
static void note_program(void)
{
    struct object program;
    const struct segment_module *module =
        object_find(getauxval(AT_ENTRY), &program) ? module_of(&program) : NULL;
    process.segment.header->program = module ? segment_offset(&process.segment, module) : 0;
}

/* Julia lists the code that it compiles for debuggers only if it is asked to. */
static void ask_julia_for_names(void)
{
    if (symbol_in(RTLD_DEFAULT, "jl_load_repl"))
        setenv("ENABLE_GDBLISTENER", "1", false);
}

static void start_measuring(bool forked)
{
    process.region_set = REGION_SET_STARTUP;
    process.active = create_segment(forked);
    if (!process.active)
        return;
    if (!forked && process.run.sample_period) {
        objects_note_ours((uintptr_t)&process);
        limits_start();
        signals_take_over();
        pinning_start();
        ask_julia_for_names();
        container_start();
    }
    note_program();
    PROBES_RUN(start);
    counting_start();
    process.active = choose_main_thread();
}

static void restart_in_child(void)
{
    KEEP_ERRNO;
    if (!process.active)
        return;
    process.active = process.regions_are_watched = false;
    process.generation++;
    process.life++;
    regions_forget();
    visits_forget();
    locks_forget();
    file_names_forget();
    PROBES_RUN(after_fork);
    threads_forget();
    modules_forget();
    generated_forget();
    pages_forget_file(process.segment.header, process.segment.size);
    pages_forget_file(process.node.board, sizeof(struct board));
    segment_abandon(&process.segment);
    /* A daemon may outlive its run; its children are then left alone. */
    bool run_goes_on = LOAD(process.node.board->phase) == PHASE_COLLECTING;
    raw_munmap(process.node.board, sizeof(struct board));
    if (run_goes_on && process.run.sample_period)
        start_measuring(true);
}

static void record_exit(int status, void *unused)
{
    (void)unused;
    process_tell_client(CLIENT_EXIT);
    process_end(ENDING_EXIT, status);
}

/* quick_exit passes through no wrapper, and tells its handlers no status. */
DECLARE_NEXT(quick_exit)
static int quick_status;

EXPORT void quick_exit(int status)
{
    quick_status = status;
    next_quick_exit()(status);
    __builtin_unreachable();
}

static void record_quick_exit(void)
{
    process_end(ENDING_QUICK, quick_status);
}

/* The library is PREFIX/lib/eaves/NAME.so. */
static bool locate_installation(void)
{
    Dl_info self;
    if (!dladdr(&process, &self))
        return false;
    process.library_path = self.dli_fname;
    snprintf(process.eaves_command, sizeof process.eaves_command, "%.*s../../bin/eaves",
             (int)(basename(process.library_path) - process.library_path), process.library_path);
    return true;
}

/* Its CPU time would otherwise pass for that of a program which eaves did not see. */
static void record_launchers_exit(void)
{
    struct node node;
    if (node_visit(&node, &process.run))
        FETCH_ADD(node.board->launchers_cpu, clock_read(CLOCK_PROCESS_CPUTIME_ID));
}

/* A script's process has the name of its interpreter. */
static bool is_step_script(void)
{
    const char *file = (const char *)getauxval(AT_EXECFN);
    return file && !strcmp(basename(file), STEP_SCRIPT_NAME);
}

static void start_run(void)
{
    if (!locate_installation())
        return;
    const char *name = program_invocation_short_name;
    if (is_launcher(name) || is_step_script()) {
        process.starts_ranks = is_launcher(name) && strncmp(name, "eaves", strlen("eaves")) != 0;
        atexit(record_launchers_exit);
        return;
    }
    if (!threads_start())
        return;
    process.uses_cpu_ticks = clock_cpu_ticks_are_steady();
    pthread_atfork(NULL, NULL, restart_in_child);
    /* Registered before the loader's own handler, so it runs after every destructor. */
    on_exit(record_exit, NULL);
    at_quick_exit(record_quick_exit);
    start_measuring(false);
}

__attribute__((constructor)) void process_start(void)
{
    static int started;
    if (LOAD(started) || !COMPARE_EXCHANGE(started, 0, 1))
        return;
    KEEP_ERRNO;
    objects_start();
    PROBES_RUN(load);
    const char *run = getenv(RUN_VARIABLE);
    if (run && run_parse(&process.run, run) && !process_is_declined(environ))
        start_run();
}

bool process_start_alone(const char *rescue_path)
{
    KEEP_ERRNO;
    process_start();
    /* The child of a process that started alone is measured only once it asks. */
    bool is_child = process.pid && process.pid != getpid() && !process.run.sample_period;
    if (!process.library_path || is_child) {
        /* A launcher starts a node's ranks from one parent, so they share a collector. */
        pid_t family = launched_task().size > 1 && !is_child ? getppid() : getpid();
        process.run = (struct run){hash_bytes((uint64_t)family, rescue_path, strlen(rescue_path)),
                                   .user = geteuid()};
        strncpy(process.run.output, rescue_path, sizeof process.run.output - 1);
        if (is_child)
            start_measuring(true);
        else
            start_run();
    }
    return process.active;
}

/* A batch system kills whatever outlives the job's processes, the collector included. */
static bool is_saved_or_not_last(const struct board *board)
{
    return LOAD(board->phase) != PHASE_COLLECTING || LOAD(board->running) > 0;
}

void process_end(enum ending ending, int exit_code)
{
    KEEP_ERRNO;
    if (!process_is_measured())
        return;
    struct segment_header *header = process.segment.header;
    if (header->ending == ENDING_EXIT || header->ending == ENDING_QUICK)
        return;
    counting_request(COUNTING_PUBLISH);
    threads_record_cpu();
    PROBES_RUN(end, ending);
    usage_end_process(header);
    header->process_cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    header->exit_code = exit_code & 0xff;
    header->end_tick = process_ticks();
    STORE(header->ending, ending);
    if (ending == ENDING_NONE || ending == ENDING_EXEC)
        return;
    container_end();
    struct board *board = process.node.board;
    if (FETCH_ADD(board->running, -1) <= 1 && !LOAD(board->supervised))
        process_await_collector(is_saved_or_not_last);
}

void process_begin_global(int rank, int world_size)
{
    struct segment_header *header = process.segment.header;
    if (header->global_end) { /* Sessions may start again. */
        STORE(header->global_end, 0);
        regions_change_phase(REGION_SET_GLOBAL);
    }
    if (header->global_begin || !choose_main_thread())
        return;
    uint64_t now = process_ticks();
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->record->at_global_begin = thread_totals_at(thread->record, process.start_tick, now);
    header->world_size = world_size;
    STORE(header->rank, rank);
    STORE(header->global_begin, now);
    regions_change_phase(REGION_SET_GLOBAL);
    process_tell_client(CLIENT_MPI_STARTED);
}

void process_end_global(void)
{
    struct segment_header *header = process.segment.header;
    if (!header->global_begin || header->global_end)
        return;
    PROBES_RUN(end_global);
    process_tell_client(CLIENT_MPI_ENDING);
    WORDS_REFRESH(this_thread);
    uint64_t now = process_ticks();
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread->record->at_global_end = thread_totals_at(thread->record, process.start_tick, now);
    STORE(header->global_end, now);
    regions_change_phase(REGION_SET_SHUTDOWN);
}

/* For a program that has lost the same option from its environment. */
EXPORT const char *__asan_default_options(void)
{
    return ASAN_OPTION;
}
