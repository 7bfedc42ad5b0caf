/* When TALP starts and ends. */
#include <sched.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "compat/talp/functions.h"
#include "compat/talp/talp.h"
#include "segment/launchers.h"

struct talp talp;
__thread bool talp_is_observer;
int eaves_talp_has_mpi;

#define TALP_ADDRESS(name) (void (*)(void)) name,
void (*const eaves_talp_functions[TALP_FUNCTION_COUNT])(void) = {TALP_FUNCTIONS(TALP_ADDRESS)};

static text_list complaints;
static __thread jmp_buf *way_out;

void memory_exhausted(void)
{
    longjmp(*way_out, 1);
}

int talp_guarded(int (*work)(void *argument), void *argument)
{
    int saved_errno = errno;
    jmp_buf here, *outer = way_out;
    volatile int status = DLB_ERR_NOMEM;
    way_out = &here;
    if (!setjmp(here))
        status = work(argument);
    way_out = outer;
    errno = saved_errno;
    return status;
}

bool talp_uses_mpi(void)
{
    return eaves_talp_has_mpi || talp.is_under_eaves;
}

uint64_t talp_key(void)
{
    return hash_bytes(1, talp.options.key, strlen(talp.options.key)) | 1;
}

/* Under `eaves run` annotated code needs no DLB_ARGS, and then TALP prints nothing of its own. */
static int read_options(void *flags)
{
    text_list_free(&complaints);
    complaints = talp_options_read(&talp.options, flags);
    if (talp.is_under_eaves && !talp.options.names_talp) {
        talp.options.components = COMPONENT_MPI | COMPONENT_OPENMP | COMPONENT_GPU;
        talp.options.summaries = 0;
        talp.options.quiet = true;
    }
    return DLB_SUCCESS;
}

void talp_read_options(const char *flags)
{
    talp_guarded(read_options, (void *)flags);
}

/* One rank speaks for all. */
static int print_complaints(void *unused)
{
    (void)unused;
    LIST_EACH (complaint, complaints)
        if (launched_task().rank == 0)
            talp_warn("%s", *complaint);
    text_list_free(&complaints);
    return DLB_SUCCESS;
}

static void describe_self(void)
{
    cpu_set_t mask[2];
    int64_t cpus[8 * sizeof mask];
    size_t count = 0;
    for (size_t cpu = sched_getaffinity(0, sizeof mask, mask) ? LENGTH(cpus) : 0;
         cpu < LENGTH(cpus); cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask))
            cpus[count++] = (int64_t)cpu;
    char *list = text_ranges(cpus, count);
    talp_set_cpus(&talp.self, list);
    free(list);
}

static bool has_counters;

static bool names_counters(void)
{
    return talp.options.papi || talp.options.components & COMPONENT_COUNTERS;
}

/* With no file named, a killed job has no stderr left, and gets a file all the same. */
static bool start_runtime(void)
{
    const char *name = talp.options.output[0] ? talp.options.output : "talp";
    char *folder = name[0] == '/' ? NULL : get_current_dir_name();
    char *path = text_format("%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    bool started = talp.runtime->start(path);
    if (started && talp.options.components & COMPONENT_GPU && !talp.is_under_eaves)
        talp.runtime->attach_gpus();
    if (names_counters() || (talp.options.components & COMPONENT_ALL && !talp.is_under_eaves))
        has_counters = talp.runtime->measure_ipc();
    free(path);
    free(folder);
    return started;
}

static int begin_measuring(void *unused)
{
    (void)unused;
    talp.is_measuring = false;
    if (!talp.options.components)
        return DLB_SUCCESS;
    /* The child of a process that has not started TALP may start its own. */
    talp.self.pid = talp.trigger ? talp.self.pid : getpid();
    describe_self();
    talp.is_measuring = start_runtime() && monitors_start_global();
    talp.has_reported = false;
    return DLB_SUCCESS;
}

static int announce(void *unused)
{
    print_complaints(unused);
    if (talp.is_measuring && names_counters() && !has_counters && launched_task().rank == 0)
        talp_warn("the hwc component is not available; its figures are 0. `eaves doctor` says why");
    if (talp.options.components && !talp.is_measuring)
        talp_warn("TALP is off: cannot use /dev/shm. `eaves doctor` says more");
    else if (talp.is_measuring && !talp.options.quiet && launched_task().rank == 0)
        talp_say("dlb " TALP_VERSION " (eaves " EAVES_VERSION ")");
    return DLB_SUCCESS;
}

/* OpenMP's start may be seen late, so Global then stays as it was opened at load time. */
static void start(enum trigger trigger)
{
    bool is_first = !talp.trigger;
    if (trigger > TRIGGER_FIRST_USE || !talp.is_measuring)
        talp_guarded(begin_measuring, NULL);
    talp.trigger = trigger;
    if (is_first)
        talp_guarded(announce, NULL);
    const struct talp_options *options = &talp.options;
    unsigned report = options->summaries | options->model |
                      (options->output[0] && !options->partial_output ? TALP_ONE_FILE : 0);
    if (talp.is_measuring)
        *talp.runtime->notice() = (struct client_notice){
            options->external_profiler ? talp_key() : 0, options->summaries != 0, report};
}

static bool has_finished;

/* LLVM's OpenMP starts with `main`, so programs rely on TALP running by then. libgomp does not. */
bool talp_is_running(void)
{
    if (UNLIKELY(!talp.trigger) && talp.is_measuring && !has_finished) {
        KEEP_ERRNO;
        bool awaits_mpi = talp_uses_mpi() && talp.runtime->find_symbol("PMPI_Init");
        if (talp.is_under_eaves || (!awaits_mpi && talp.runtime->find_symbol("GOMP_barrier")))
            start(TRIGGER_FIRST_USE);
    }
    return talp.trigger && talp.is_measuring && talp.runtime->is_measured();
}

static int report_once(void *unused)
{
    (void)unused;
    if (talp.trigger && talp.is_measuring && talp.runtime->is_measured() && !talp.has_reported &&
        getpid() == talp.self.pid) {
        talp.has_reported = true;
        talp_report();
        talp.runtime->notice()->owes_report = false;
    }
    return DLB_SUCCESS;
}

static void on_event(enum client_event event)
{
    if (event == CLIENT_OPENMP_STARTED && !talp.trigger && !has_finished && talp.options.ompt)
        start(TRIGGER_OPENMP);
    if (event == CLIENT_MPI_STARTED && talp_uses_mpi()) {
        world_join();
        if (talp.trigger <= TRIGGER_FIRST_USE)
            start(TRIGGER_MPI);
    }
    if (event == CLIENT_MPI_ENDING && world_size())
        talp_guarded(report_once, NULL);
    if (event == CLIENT_MPI_ENDING || event == CLIENT_EXIT)
        world_leave();
    if (event == CLIENT_EXIT)
        talp_guarded(report_once, NULL);
}

__attribute__((constructor)) static void load(void)
{
    KEEP_ERRNO;
    talp.runtime = eaves_private_services();
    talp.is_under_eaves = talp.runtime->is_measured();
    talp.self.pid = getpid();
    talp.self.node_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    gethostname(talp.self.host, sizeof talp.self.host - 1);
    if (is_launcher(program_invocation_short_name))
        return;
    talp.runtime->listen(on_event);
    talp_read_options(NULL);
    const char *automatic = getenv("DLB_AUTO_INIT");
    if (automatic && automatic[0] == '1')
        start(TRIGGER_LOAD);
    else if (talp.options.components)
        talp_guarded(begin_measuring, NULL);
    else /* A misspelt --talp must not go unnoticed. */
        talp_guarded(print_complaints, NULL);
}

int DLB_Init(int cpus, const_dlb_cpu_set_t mask, const char *flags)
{
    (void)cpus, (void)mask;
    KEEP_ERRNO;
    /* Without DLB_ARGS, TALP itself would not have been started by MPI. */
    bool only_for_eaves = talp.trigger == TRIGGER_MPI && !talp.options.names_talp;
    if (talp.trigger > TRIGGER_FIRST_USE && !only_for_eaves)
        return DLB_ERR_INIT;
    if (flags && *flags && !talp.options.names_talp)
        talp.trigger = TRIGGER_NONE;
    talp_read_options(flags);
    talp_is_observer = false;
    start(TRIGGER_INIT);
    return DLB_SUCCESS;
}

int DLB_Finalize(void)
{
    if (!talp.trigger)
        return DLB_NOUPDT;
    talp_guarded(report_once, NULL);
    talp.trigger = TRIGGER_NONE;
    has_finished = true;
    talp.runtime->notice()->published_key = 0;
    return DLB_SUCCESS;
}

int DLB_SetObserverRole(bool is_observer)
{
    talp_is_observer = is_observer;
    return DLB_SUCCESS;
}

int DLB_GetVariable(const char *flag, char *value)
{
    return flag && value && talp_options_spell(&talp.options, flag, value) ? DLB_SUCCESS
                                                                           : DLB_ERR_NOENT;
}

int DLB_GetVersion(int *major, int *minor, int *patch)
{
    int *parts[] = {patch, minor, major};
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (parts[i])
            *parts[i] = DLB_VERSION >> 8 * i & 0xff;
    return DLB_SUCCESS;
}

const char *DLB_Strerror(int code)
{
#define AT(code) [DLB_NOUPDT - (code)]
    static const char *const texts[] = {
        AT(DLB_NOUPDT) = "Nothing needed to change",
        AT(DLB_NOTED) = "The request was noted",
        AT(DLB_SUCCESS) = "Success",
        AT(DLB_ERR_UNKNOWN) = "Unknown error",
        AT(DLB_ERR_NOINIT) = "DLB has not been started",
        AT(DLB_ERR_INIT) = "DLB was started already",
        AT(DLB_ERR_DISBLD) = "DLB is disabled",
        AT(DLB_ERR_NOSHMEM) = "Not attached; call DLB_TALP_Attach first",
        AT(DLB_ERR_NOPROC) = "No such process publishes its times",
        AT(DLB_ERR_PDIRTY) = "The process has a change pending",
        AT(DLB_ERR_PERM) = "An observer thread may not do this",
        AT(DLB_ERR_TIMEOUT) = "Timed out",
        AT(DLB_ERR_NOCBK) = "No such callback",
        AT(DLB_ERR_NOENT) = "No such region",
        AT(DLB_ERR_NOCOMP) = "The options rule this out",
        AT(DLB_ERR_REQST) = "Too many requests",
        AT(DLB_ERR_NOMEM) = "Out of memory",
        AT(DLB_ERR_NOPOL) = "No policy is set",
        AT(DLB_ERR_NOTALP) = "TALP is off or not started; put --talp in DLB_ARGS",
        AT(DLB_ERR_NOLEWI) = "CPU lending is off",
    };
    return texts[DLB_NOUPDT -
                 (code > DLB_NOUPDT || code < DLB_ERR_NOLEWI ? DLB_ERR_UNKNOWN : code)];
}
