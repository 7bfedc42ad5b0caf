/* TAU's macros beyond plain timers. The first argument chooses a case. */
#include <TAU.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile double sum;

static void operate(int count)
{
    for (int i = 0; i < count; i++)
        sum = sum + 0.5;
}

static void timed(const char *name, int operations)
{
    TAU_START(name);
    operate(operations);
    TAU_STOP(name);
}

TAU_GLOBAL_PHASE(output, "output", "", TAU_IO)

static void phases(void)
{
    TAU_PHASE_CREATE_STATIC(setup, "setup", "", TAU_USER)
    TAU_PHASE_START(setup)
    TAU_START("read");
    timed("kernel", 1);
    TAU_PHASE_METADATA("grid", "coarse")
    TAU_STOP("read");
    TAU_PHASE_STOP(setup)
    for (int step = 1; step <= 2; step++) {
        TAU_PHASE_CREATE_DYNAMIC_AUTO(pass, "step", "", TAU_USER)
        TAU_PHASE_START(pass)
        timed("kernel", 10 * step);
        TAU_PHASE_STOP(pass)
    }
    TAU_GLOBAL_PHASE_START(output)
    timed("kernel", 100);
    TAU_GLOBAL_PHASE_STOP(output)
    timed("kernel", 1000);
}

static void one_of_each_group(void)
{
    TAU_PROFILE_TIMER(io, "io", "", TAU_IO)
    TAU_PROFILE_TIMER(own, "own", "", TAU_GET_PROFILE_GROUP("Physics"))
    TAU_PROFILE_START(io)
    TAU_PROFILE_STOP(io)
    TAU_PROFILE_START(own)
    TAU_PROFILE_STOP(own)
    timed("named", 0);
}

static void groups(void)
{
    one_of_each_group();
    TAU_DISABLE_GROUP_NAME("Physics");
    one_of_each_group();
    TAU_DISABLE_GROUP(TAU_IO)
    one_of_each_group();
    TAU_DISABLE_ALL_GROUPS();
    one_of_each_group();
}

static void names(void)
{
    TAU_PROFILE_TIMER(timer, "first", "", TAU_USER)
    TAU_PROFILE_START(timer)
    operate(1);
    TAU_PROFILE_TIMER_SET_NAME(timer, "second")
    TAU_PROFILE_TIMER_SET_TYPE(timer, "(int)")
    TAU_PROFILE_TIMER_SET_GROUP_NAME(timer, "Solver")
    TAU_PROFILE_STOP(timer)
    TAU_PROFILE_TIMER(later, "first", "", TAU_USER)
    TAU_PROFILE_START(later)
    operate(10);
    TAU_PROFILE_STOP(later)
    for (int size = 2; size <= 3; size++) {
        TAU_START("sized");
        TAU_PROFILE_PARAM1L(size, "size")
        operate(100 * size);
        TAU_STOP("sized");
    }
    TAU_MAPPING_CREATE("mapped", "", &sum, "Objects", 0)
    TAU_MAPPING_OBJECT(found)
    TAU_MAPPING_LINK(found, &sum)
    TAU_MAPPING_PROFILE_START(found, 0)
    operate(1000);
    TAU_MAPPING_PROFILE_STOP(0)
    TAU_REGISTER_EVENT(event, "unnamed")
    TAU_EVENT(event, 2)
    TAU_EVENT_SET_NAME(event, "residual")
}

static void metadata(void)
{
    TAU_METADATA_STRING(word, "a \"b\"")
    TAU_METADATA_DOUBLE(half, 0.5)
    TAU_METADATA_TRUE(yes)
    TAU_METADATA_ARRAY(list, 3)
    TAU_METADATA_ARRAY_PUT(list, 0, half)
    TAU_METADATA_ARRAY_PUT(list, 2, yes)
    TAU_METADATA_OBJECT(whole, "word", word)
    TAU_METADATA_OBJECT_PUT(whole, "list", list)
    TAU_STRUCTURED_METADATA("input", whole)
    TAU_START("solve");
    TAU_CONTEXT_METADATA("method", "cg")
    TAU_PROFILE_SNAPSHOT_1L("after/step", 3)
    TAU_STOP("solve");
    timed("late", 0);
}

#ifdef PROFILING_ON
static void print_functions(void)
{
    const char **functions, **counters;
    double **exclusive, **inclusive;
    int count, counter_count, *calls, *subroutines;
    TAU_GET_FUNC_NAMES(functions, count)
    TAU_GET_FUNC_VALS(functions, count, exclusive, inclusive, calls, subroutines, counters,
                      counter_count)
    for (int i = 0, last = counter_count - 1; i < count; i++)
        printf("%s: %d %d %g %g %s\n", functions[i], calls[i], subroutines[i], exclusive[i][last],
               inclusive[i][last], counters[last]);
}

static void print_events(void)
{
    const char **events;
    double *most, *least, *mean, *squares;
    int count, *samples;
    TAU_GET_EVENT_NAMES(events, count)
    TAU_GET_EVENT_VALS(events, count, samples, most, least, mean, squares)
    for (int i = 0; i < count; i++)
        printf("%s: %d %g %g %g %g\n", events[i], samples[i], most[i], least[i], mean[i],
               squares[i]);
}

static void queries(void)
{
    TAU_START("outer");
    operate(5);
    TAU_DB_PURGE()
    operate(1);
    timed("inner", 10);
    timed("inner", 20);
    TAU_TRIGGER_EVENT("residual", 1);
    TAU_TRIGGER_EVENT("residual", 3);
    print_functions();
    print_events();
    TAU_QUERY_DECLARE_EVENT(running)
    TAU_QUERY_GET_CURRENT_EVENT(running)
    for (const char *name; running;) {
        TAU_QUERY_GET_EVENT_NAME(running, name)
        printf("in %s\n", name);
        TAU_QUERY_GET_PARENT_EVENT(running)
    }
    TAU_STOP("outer");
}
#else
#define queries NULL
#endif

static void memory(void)
{
    TAU_TRACK_MEMORY_HERE();
    char *volatile block = malloc(8 << 20);
    TAU_TRACK_MEMORY_HERE();
    TAU_DISABLE_TRACKING_MEMORY();
    TAU_TRACK_MEMORY_HERE();
    free(block);
    TAU_TRACK_MEMORY_HEADROOM_HERE();
    TAU_TRACK_MEMORY_FOOTPRINT();
    timed("first", 0);
    TAU_TRACK_POWER_HERE();
    TAU_TRACK_POWER_HERE();
}

static void child(void)
{
    TAU_PROFILE_SET_NODE(0)
    TAU_START("both");
    timed("before", 0);
    if (!fork()) {
        TAU_REGISTER_FORK(1, TAU_EXCLUDE_PARENT_DATA)
        timed("child", 0);
    }
    wait(NULL);
    TAU_STOP("both");
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"phases", phases},   {"groups", groups}, {"names", names}, {"metadata", metadata},
                 {"queries", queries}, {"memory", memory}, {"child", child}};
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(words[1], cases[i].name))
            cases[i].run();
    return 0;
}
