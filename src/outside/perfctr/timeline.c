#include "perfctr/timeline.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "events/metrics.h"
#include "perfctr/grids.h"
#include "segment/live.h"
#include "segment/node.h"
#include "segment/reading.h"

struct row {
    uint64_t words[MOST_WORDS];
};

struct watch {
    const struct timeline *timeline;
    struct map positions; /* of each thread in `before` */
    LIST(struct row) before;
    struct row *news; /* for each CPU */
};

static bool is_our_run(const char *folder, const char *result)
{
    char *path = text_format("%s/" BOARD_NAME, folder);
    int file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    struct board *board = file < 0 ? NULL : node_map_board(file);
    bool is_ours = board && !strncmp(board->run.output, result, sizeof board->run.output);
    if (board)
        munmap(board, sizeof *board);
    if (file >= 0)
        close(file);
    free(path);
    return is_ours;
}

/* A thread on a CPU that is not listed counts for the first. */
static void add_process(const struct live_process *process, void *argument)
{
    struct watch *watch = argument;
    const id_list *cpus = watch->timeline->cpus;
    const struct segment_header *header = process->reader->header;
    if (!is_our_run(process->folder, watch->timeline->result))
        return;
    for (size_t i = 0; i < segment_count(process->reader, BLOCK_THREAD); i++) {
        const struct segment_thread *thread = segment_record(process->reader, BLOCK_THREAD, i);
        uint64_t *before = LIST_AT(watch->before, &watch->positions,
                                   KEY(header->pid, header->start.monotonic, (int64_t)i), {0})
                               ->words;
        size_t column = cpus->count - 1;
        while (column && cpus->items[column] != thread->last_cpu)
            column--;
        uint64_t now[MOST_WORDS] = {0};
        segment_thread_words(process->reader, thread, now);
        for (size_t word = 0; word < watch->timeline->plan->word_count; word++) {
            uint64_t rise = (uint64_t)MAX((int64_t)(now[word] - before[word]), 0);
            watch->news[column].words[word] += rise;
            before[word] += rise;
        }
    }
}

static size_t metrics_in(const struct plan *plan, uint64_t group)
{
    size_t count = 0;
    PLAN_EACH (metric, plan->metrics)
        count += metric->group == group;
    return count;
}

static void print_headings(const struct timeline *timeline)
{
    const struct plan *plan = timeline->plan;
    fputs("# HWThreads: ", stderr);
    LIST_EACH (cpu, *timeline->cpus)
        fprintf(stderr, "%s%ld", cpu == timeline->cpus->items ? "" : "|", *cpu);
    for (uint64_t group = 0; group < plan->groups.count; group++) {
        fprintf(stderr, "\n# GID|%s|CpuCount|Total runtime [s]",
                metrics_in(plan, group) ? "MetricsCount" : "EventCount");
        PLAN_EACH (metric, plan->metrics)
            if (metric->group == group)
                fprintf(stderr, "|%s", metric->label);
        PLAN_EACH (event, plan->events)
            if (event->group == group && !metrics_in(plan, group))
                fprintf(stderr, "|%s", event->name);
    }
    fputc('\n', stderr);
}

/* Where no thread ran, nothing happened. */
static void count_events(const struct plan *plan, const struct row *news, double *counts)
{
    bool is_idle = !memcmp(news, &(struct row){{0}}, sizeof *news);
    PLAN_EACH (event, plan->events)
        counts[event - plan->events.items] =
            is_idle && !event->reason[0] ? 0 : plan_value(plan, event, news->words).count;
}

static void append_value(char **line, char separator, double value)
{
    char *number = isfinite(value) ? likwid_number(value) : text_copy("-");
    text_append(line, "%c%s", separator, number);
    free(number);
}

static void print_group(const struct watch *watch, uint64_t group, double elapsed, double seconds)
{
    const struct timeline *timeline = watch->timeline;
    const struct plan *plan = timeline->plan;
    size_t cpus = timeline->cpus->count, values = 0;
    double(*counts)[MOST_EVENTS] = memory_new(cpus, sizeof *counts);
    char *line = text_copy(""), separator = timeline->separator;
    for (size_t cpu = 0; cpu < cpus; cpu++)
        count_events(plan, &watch->news[cpu], counts[cpu]);
    PLAN_EACH (metric, plan->metrics)
        for (size_t cpu = 0; metric->group == group && cpu < cpus; cpu++, values++)
            append_value(&line, separator, plan_metric_value(plan, metric, counts[cpu], seconds));
    PLAN_EACH (event, plan->events)
        for (size_t cpu = 0; event->group == group && !metrics_in(plan, group) && cpu < cpus;
             cpu++, values++)
            append_value(&line, separator, counts[cpu][event - plan->events.items]);
    fprintf(stderr, "%lu%c%zu%c%zu%c%.6f%s\n", group + 1, separator, values / MAX(cpus, 1),
            separator, cpus, separator, elapsed, line);
    free(counts);
    free(line);
}

static __attribute__((noreturn)) void watch_run(const struct timeline *timeline)
{
    struct watch watch = {timeline, .news = NEW(struct row, timeline->cpus->count)};
    int64_t began = clock_now();
    for (int64_t last = began;;) {
        clock_sleep(timeline->interval - (clock_now() - began) % timeline->interval);
        int64_t now = clock_now();
        memset(watch.news, 0, timeline->cpus->count * sizeof *watch.news);
        live_processes(add_process, &watch);
        for (uint64_t group = 0; group < timeline->plan->groups.count; group++)
            print_group(&watch, group, (double)(now - began) / SECOND,
                        (double)(now - last) / SECOND);
        last = now;
    }
}

pid_t timeline_start(const struct timeline *timeline)
{
    print_headings(timeline);
    pid_t process = fork();
    if (!process) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        watch_run(timeline);
    }
    return process;
}

void timeline_stop(pid_t process)
{
    if (process > 0 && !kill(process, SIGKILL))
        waitpid(process, NULL, 0);
}
