#include "compare/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "compare/program.h"
#include "result/known_code.h"

#define MOST_READERS 8 /* it may be a login node */
/* What one file may take: this much, and more for each of its bytes. A sound one takes a hundredth
 * of the time, and a tenth of the memory. */
#define CPU_SECONDS 3
#define BYTES_PER_CPU_SECOND (1 << 20)
#define MOST_CPU_SECONDS 600
#define WALL_PER_CPU 20
#define MEMORY (INT64_C(1) << 30)
#define MEMORY_PER_BYTE 50
#define KEPT_HEAP (16 << 20)

/* The readers share it with their parent. */
struct board {
    atomic_size_t next;
    struct reading readings[];
};

static struct board *board_of(const struct survey *survey)
{
    return (struct board *)((char *)survey->readings - offsetof(struct board, readings));
}

static size_t size_of_board(const struct inputs *inputs)
{
    return sizeof(struct board) + inputs->files.count * sizeof(struct reading);
}

bool result_has_tags(const struct result *result, const text_list *tags)
{
    LIST_EACH (wanted, *tags) {
        size_t length = strcspn(*wanted, "=");
        bool is_found = false;
        LIST_EACH (tag, result->tags)
            is_found |= strlen(tag->key) == length && !strncmp(tag->key, *wanted, length) &&
                        (!(*wanted)[length] || !strcmp(tag->value, *wanted + length + 1));
        if (!is_found)
            return false;
    }
    return true;
}

/* Cuts between characters. */
static void copy_text(char *to, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    *(char *)mempcpy(to, text ? text : "", length) = '\0';
}
#define COPY(to, text) copy_text(to, sizeof(to), text)

static void describe_job(struct job *job, const struct analysis *analysis)
{
    const struct run_row *run = run_of(analysis);
    COPY(job->id, analysis->result->runs.items->id);
    COPY(job->program, program_of(analysis));
    COPY(job->user, run->user);
    COPY(job->account, run->account);
    COPY(job->job_id, run->job_id);
    COPY(job->started, run->started);
    job->ended_well = run->complete && run->exit_code <= 0;
    job->use = core_use_of(analysis, strcmp(job->program, SCRIPT_NAME) != 0);
}

static void read_input(const char *path, const text_list *tags, struct reading *reading)
{
    struct result result;
    struct analysis analysis = {0};
    if (!result_read_outline(&result, path, &reading->error) ||
        !analysis_open(&analysis, &result, WHOLE_RUN, &reading->error)) {
        reading->outcome = READING_FAILED;
    } else if (!result_has_tags(&result, tags)) {
        reading->outcome = READING_UNWANTED;
    } else if (result.runs.items->kind != RUN_NATIVE || result_counts_events(&result)) {
        reading->outcome = READING_EXPERIMENT;
    } else {
        remember_known_code(&result);
        describe_job(&reading->job, &analysis);
        reading->outcome = READING_JOB;
    }
    analysis_free(&analysis);
    result_free(&result);
}

static int64_t mapped_bytes(void)
{
    char line[128];
    file_first_line("/proc/self/statm", line, sizeof line);
    return strtoll(line, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* Passing a bound ends the process. */
static void set_bounds(off_t size, struct rlimit memory, int64_t mapped)
{
    time_t cpu = MIN(CPU_SECONDS + size / BYTES_PER_CPU_SECOND, MOST_CPU_SECONDS);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = cpu}, NULL);
    alarm((unsigned)(WALL_PER_CPU * cpu));
    int64_t most = mapped + MEMORY + MEMORY_PER_BYTE * MIN(size, MEMORY);
    memory.rlim_cur = MIN(memory.rlim_cur, (rlim_t)most);
    setrlimit(RLIMIT_AS, &memory);
}

static void become_reader(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPROF, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* Its parent says what went wrong, and with which file. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    /* Else each result's memory goes back to the kernel, and the next faults it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP);
}

static __attribute__((noreturn)) void read_inputs(const struct survey *survey,
                                                  const text_list *tags)
{
    become_reader();
    struct rlimit memory;
    getrlimit(RLIMIT_AS, &memory);
    int64_t mapped = mapped_bytes();
    for (size_t i; (i = board_of(survey)->next++) < survey->inputs->files.count;) {
        const struct input *input = &survey->inputs->files.items[i];
        struct reading *reading = &survey->readings[i];
        if (input->fault || input->is_talp)
            continue;
        reading->reader = getpid();
        reading->outcome = READING_BEGUN;
        set_bounds(input->size, memory, mapped);
        read_input(input->path, tags, reading);
    }
    _exit(EXIT_SUCCESS);
}

static void note_death(const struct survey *survey, pid_t reader, int status)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *reason = signal == SIGPROF || signal == SIGALRM ? "it takes too long to read"
                         : signal ? "it is damaged, or its reader was killed"
                                  : "it needs too much memory";
    for (size_t i = 0; i < survey->inputs->files.count; i++) {
        struct reading *reading = &survey->readings[i];
        if (reading->reader != reader || reading->outcome != READING_BEGUN)
            continue;
        reading->outcome = READING_FAILED;
        fail(&reading->error, "cannot read %s: %s", survey->inputs->files.items[i].path, reason);
    }
}

static size_t readers_for(size_t files)
{
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) ? MOST_READERS : CPU_COUNT(&cpus);
    return MIN((size_t)MIN(count, MOST_READERS), files);
}

/* Starts another reader for each that dies. */
static bool supervise(const struct survey *survey, const text_list *tags, struct error *error)
{
    size_t count = survey->inputs->files.count, wanted = readers_for(count), running = 0;
    for (size_t next; (next = board_of(survey)->next) < count || running;) {
        pid_t started = next < count && running < wanted ? fork() : -1;
        if (!started)
            read_inputs(survey, tags);
        if (started < 0 && !running)
            return fail(error,
                        "cannot start a process to read the results: %s; raise the limit "
                        "(ulimit -u)",
                        strerror(errno));
        int status = 0;
        pid_t ended = waitpid(-1, &status, WNOHANG);
        running = running + (started > 0) - (ended > 0);
        if (ended > 0 && status)
            note_death(survey, ended, status);
        if (started < 0 && ended <= 0)
            clock_sleep(2 * MILLISECOND);
        progress("Reading runs", MIN(next, count), count);
    }
    return true;
}

bool survey_read(struct survey *survey, const struct inputs *inputs, const text_list *tags,
                 struct error *error)
{
    struct board *board = mmap(NULL, size_of_board(inputs), PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        memory_exhausted();
    *survey = (struct survey){inputs, board->readings};
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, nobody can wait */
    bool is_done = supervise(survey, tags, error);
    progress("", 0, 0);
    return is_done;
}

const char *survey_fault(const struct survey *survey, size_t input)
{
    return survey->readings[input].outcome == READING_FAILED
               ? survey->readings[input].error.message
               : survey->inputs->files.items[input].fault;
}

void survey_free(struct survey *survey)
{
    if (survey->readings)
        munmap(board_of(survey), size_of_board(survey->inputs));
    *survey = (struct survey){0};
}
