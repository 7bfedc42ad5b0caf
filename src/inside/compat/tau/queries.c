/* What a program asks about its own timers and events. The answers are the calling thread's. */
#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compat/tau/tau.h"

_Static_assert(MOST_TIMER_METRICS == TAU_MAX_COUNTERS, "programs size their arrays by it");

/* Timers that run */

static const char *name_of(const struct running_timer *running)
{
    KEEP_ERRNO;
    Dl_info symbol;
    char address[32];
    if (running->name)
        return running->name;
    if (dladdr(running->function, &symbol) && symbol.dli_saddr == running->function)
        return tau_kept(symbol.dli_sname);
    snprintf(address, sizeof address, "addr=<%p>", running->function);
    return tau_kept(address);
}

const char *tau_innermost(bool only_phases)
{
    struct running_timer running = {.name = ROOT_TIMER};
    for (uint32_t level = tau_depth(); level;) {
        runtime()->running_timers(--level, &running);
        if (only_phases ? running.is_phase : running.kind != TIMER_PARAMETER)
            break;
    }
    return name_of(&running);
}

/* The handle of a timer that runs is its level, from 1. */
void *Tau_query_current_event(void)
{
    return (void *)(uintptr_t)tau_depth();
}

void *Tau_query_parent_event(void *running)
{
    return running ? (void *)((uintptr_t)running - 1) : NULL;
}

const char *Tau_query_event_name(void *handle)
{
    struct running_timer running;
    uint32_t level = (uint32_t)(uintptr_t)handle - 1;
    return level < runtime()->running_timers(level, &running) ? name_of(&running) : NULL;
}

/* Figures */

/* A program may leave out a timer's type. */
struct question {
    const char *name;
    bool is_event, is_without_type;
};

static bool is_asked_for(void *context, const struct timer_reading *part)
{
    const struct question *question = context;
    size_t length = strlen(question->name);
    if (question->is_event != (part->numbers != NULL) || part->length < length ||
        memcmp(part->name, question->name, length) != 0)
        return false;
    if (!question->is_without_type || part->length == length)
        return part->length == length;
    name_buffer whole;
    snprintf(whole, sizeof whole, "%.*s", (int)part->length, part->name);
    const struct tau_name *known = tau_name_of(whole);
    return known && known->timer && !strcmp(known->timer->name, question->name);
}

static struct timer_reading answer(struct question question)
{
    return question.name && *question.name ? runtime()->read_timers(is_asked_for, &question)
                                           : (struct timer_reading){0};
}

static struct timer_reading figures_of(const struct tau_timer *timer)
{
    return answer((struct question){.name = timer ? timer->measured_as : NULL});
}

bool tau_has_timers(void)
{
    return answer((struct question){.name = ROOT_TIMER}).subroutines > 0;
}

/* TAU's answers have no way to fail, so without memory they are null and their count is 0. */
static void *new_array(int count, size_t size)
{
    KEEP_ERRNO;
    return calloc((size_t)MAX(count, 1), size);
}

static void copy_metrics(double *to, const double *from)
{
    const char *names[MOST_TIMER_METRICS];
    if (to)
        memcpy(to, from, runtime()->timer_metrics(names) * sizeof *to);
}

void Tau_get_counter_info(const char ***names, int *count)
{
    *names = new_array(MOST_TIMER_METRICS, sizeof **names);
    *count = *names ? (int)runtime()->timer_metrics(*names) : 0;
}

void Tau_get_calls(void *timer, long *calls, int thread)
{
    (void)thread;
    *calls = (long)figures_of(timer).calls;
}

void Tau_get_child_calls(void *timer, long *calls, int thread)
{
    (void)thread;
    *calls = (long)figures_of(timer).subroutines;
}

void Tau_get_inclusive_values(void *timer, double *values, int thread)
{
    (void)thread;
    struct timer_reading figures = figures_of(timer);
    copy_metrics(values, figures.inclusive);
}

void Tau_get_exclusive_values(void *timer, double *values, int thread)
{
    (void)thread;
    struct timer_reading figures = figures_of(timer);
    copy_metrics(values, figures.exclusive);
}

void Tau_get_function_values(const char **names, int count, double ***exclusive,
                             double ***inclusive, int **calls, int **subroutines,
                             const char ***counters, int *counter_count)
{
    Tau_get_counter_info(counters, counter_count);
    *exclusive = new_array(count, sizeof **exclusive);
    *inclusive = new_array(count, sizeof **inclusive);
    *calls = new_array(count, sizeof **calls);
    *subroutines = new_array(count, sizeof **subroutines);
    for (int i = 0; *exclusive && *inclusive && *calls && *subroutines && i < count; i++) {
        struct timer_reading sum = answer((struct question){names[i], .is_without_type = true});
        copy_metrics((*exclusive)[i] = new_array(MOST_TIMER_METRICS, sizeof(double)),
                     sum.exclusive);
        copy_metrics((*inclusive)[i] = new_array(MOST_TIMER_METRICS, sizeof(double)),
                     sum.inclusive);
        (*calls)[i] = (int)MIN(sum.calls, INT_MAX);
        (*subroutines)[i] = (int)MIN(sum.subroutines, INT_MAX);
    }
}

static struct segment_statistic numbers_of(const char *name)
{
    const struct segment_statistic *found =
        answer((struct question){name, .is_event = true}).numbers;
    return found ? *found : (struct segment_statistic){0};
}

static double mean_of(const struct segment_statistic *sums)
{
    return sums->count ? sums->sum / (double)sums->count : 0;
}

void Tau_get_event_vals(const char **names, int count, int **samples, double **most, double **least,
                        double **mean, double **squares)
{
    *samples = new_array(count, sizeof **samples);
    *most = new_array(count, sizeof **most);
    *least = new_array(count, sizeof **least);
    *mean = new_array(count, sizeof **mean);
    *squares = new_array(count, sizeof **squares);
    for (int i = 0; *samples && *most && *least && *mean && *squares && i < count; i++) {
        struct segment_statistic sums = numbers_of(names[i]);
        (*samples)[i] = (int)MIN(sums.count, INT_MAX);
        (*most)[i] = sums.most;
        (*least)[i] = sums.least;
        (*mean)[i] = mean_of(&sums);
        (*squares)[i] = sums.squares;
    }
}

/* Lists of names */

struct listing {
    bool is_of_events;
    size_t count, capacity;
    struct listed {
        uint32_t order;
        const char *name;
    } * items;
};

/* Only looks, and wants no sum. */
static bool list_part(void *context, const struct timer_reading *part)
{
    struct listing *listing = context;
    if (listing->is_of_events != (part->numbers != NULL) || !part->length)
        return false;
    if (listing->count == listing->capacity) {
        struct listed *items = reallocarray(listing->items, 2 * listing->count + 16, sizeof *items);
        if (!items)
            return false;
        listing->items = items;
        listing->capacity = 2 * listing->count + 16;
    }
    name_buffer name;
    snprintf(name, sizeof name, "%.*s", (int)part->length, part->name);
    listing->items[listing->count++] = (struct listed){part->order, tau_kept(name)};
    return false;
}

static int compare_orders(const void *a, const void *b)
{
    const struct listed *first = a, *second = b;
    return first->order < second->order ? -1 : first->order > second->order;
}

static void list_names(bool is_of_events, const char ***names, int *count)
{
    KEEP_ERRNO;
    struct listing listing = {.is_of_events = is_of_events};
    runtime()->read_timers(list_part, &listing);
    if (listing.items)
        qsort(listing.items, listing.count, sizeof *listing.items, compare_orders);
    *names = new_array((int)listing.count, sizeof **names);
    *count = 0;
    for (size_t i = 0; *names && listing.items && i < listing.count; i++)
        if (!i || listing.items[i].order != listing.items[i - 1].order)
            (*names)[(*count)++] = listing.items[i].name;
    free(listing.items);
}

void Tau_the_function_list(const char ***names, int *count)
{
    list_names(false, names, count);
}

void Tau_get_event_names(const char ***names, int *count)
{
    list_names(true, names, count);
}

void Tau_report_statistics(void)
{
    KEEP_ERRNO;
    const char **names;
    int count;
    Tau_get_event_names(&names, &count);
    printf("User events of node %d, thread %d\n%10s %10s %10s %10s %10s  Event Name\n",
           Tau_get_node(), Tau_get_thread(), "NumSamples", "MaxValue", "MinValue", "MeanValue",
           "Std. Dev.");
    for (int i = 0; i < count; i++) {
        struct segment_statistic sums = numbers_of(names[i]);
        double mean = mean_of(&sums), variance = sums.squares / (double)sums.count - mean * mean;
        printf("%10lu %10.4G %10.4G %10.4G %10.4G  %s\n", sums.count, sums.most, sums.least, mean,
               sqrt(MAX(variance, 0)), names[i]);
    }
    free((void *)names);
}

void Tau_dump_function_names(void)
{
    KEEP_ERRNO;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/dump_functionnames_n,c,t.%d.%d.%d", tau_folder(),
             Tau_get_node(), Tau_get_context(), Tau_get_thread());
    mkdir(tau_folder(), 0777);
    FILE *file = fopen(path, "we");
    const char **names;
    int count;
    Tau_the_function_list(&names, &count);
    if (file)
        fprintf(file, "number of functions %d\n", count);
    for (int i = 0; file && i < count; i++)
        fprintf(file, "%s\n", names[i]);
    if (!file || fclose(file))
        tau_say("cannot write the timers' names: %m; choose another " TAU_FOLDER_VARIABLE);
    free((void *)names);
}
