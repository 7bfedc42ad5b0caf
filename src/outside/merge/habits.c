#include "merge/habits.h"

#include "base/text.h"
#include "result/known_code.h"

enum habit {
    HABIT_UNKNOWN, /* not yet looked at */
    HABIT_OF_USER,
    HABIT_NONE,
    HABIT_IO,
    HABIT_IN_MEMORY, /* formats text, but for no file */
    HABIT_LOCK,
    HABIT_POOL,  /* looks for work */
    HABIT_SPINS, /* likewise, but it also calls the work */
};

static const struct {
    enum habit habit;
    const char *names;
} habits[] = {
    {HABIT_IN_MEMORY,
     "?(_|__|___|_IO_|__GI_*_|__isoc+([0-9])_)?(v)@(s|sn|as)@(printf|scanf)?(_chk)"},
    {HABIT_IO,
     "?(_|__|___|_IO_|__GI_*_|__isoc+([0-9])_)?(v)?(f|d)@(printf|scanf)?(_chk|_internal)"},
    {HABIT_IO,
     "?(__|_IO_|__GI_*_)@(fread|fwrite|fputs|fgets|puts|?(f)putc|?(f)getc|putchar|getchar|"
     "getline|getdelim|fflush|fseek?(o)|?(new_)fclose|[uo]?(ver)flow)?(_unlocked)?(_chk)"},
    {HABIT_IO, "@(_gfortran_@(st|transfer)_*|for_@(read|write|open|close)*|_FortranAio*)"},
    {HABIT_IO, "std::?(__1::)@(?(basic_)@([io]stream|filebuf)*|__ostream_insert*|getline*|endl*)"},
    {HABIT_IO, FILE_LIBRARY_FUNCTIONS},
    {HABIT_LOCK, "*@([Mm]utex|RwLock|spin_lock|spinlock|lll_lock|critical)*"},
    {HABIT_POOL, "@(?(i)jl_task_get_next|*receive_or_steal_task*|*sched_yield|thrd_yield)"},
    {HABIT_SPINS, "blas_thread_server"},
};

#define FORTRAN_LIBRARIES "lib@(gfortran|ifcore)*"
#define POOL_LIBRARIES "lib@(tbb|?(scipy_)openblas|blas|blis|mkl|julia)*"

static enum habit look_at(const struct result *result, int64_t function)
{
    const char *name = result->functions.items[function].name;
    if (!is_library_code(result, function))
        return HABIT_OF_USER;
    if (module_matches(result, function, FILE_LIBRARIES))
        return HABIT_IO;
    for (size_t i = 0; i < LENGTH(habits); i++)
        if (text_matches(name, habits[i].names, 0))
            return habits[i].habit;
    return HABIT_NONE;
}

static uint8_t *habit_of(struct catalogue *catalogue, int64_t function)
{
    while (catalogue->habits.count <= (size_t)function)
        *LIST_ADD(catalogue->habits) = HABIT_UNKNOWN;
    uint8_t *habit = &catalogue->habits.items[function];
    if (*habit == HABIT_UNKNOWN)
        *habit = (uint8_t)look_at(catalogue->result, function);
    return habit;
}

/* Distributions strip their libraries, so a pool's loop is mostly known by what it does. */
void note_spinning(struct catalogue *catalogue, int64_t context, bool has_waited)
{
    const struct result *result = catalogue->result;
    if (context != NONE && text_ends_with(context_name(result, context), "sched_yield"))
        context = result->contexts.items[context].parent;
    else if (!has_waited)
        return;
    int64_t function = context == NONE ? NONE : result->contexts.items[context].function;
    if (function != NONE && *habit_of(catalogue, function) == HABIT_NONE &&
        module_matches(result, function, POOL_LIBRARIES))
        *habit_of(catalogue, function) = HABIT_SPINS;
}

/* A Fortran library enters its unnamed functions by jumps, which hide the call that was made. */
void note_file_call(struct catalogue *catalogue, int64_t context)
{
    const struct result *result = catalogue->result;
    for (int64_t at = context; at != NONE; at = result->contexts.items[at].parent) {
        int64_t function = result->contexts.items[at].function;
        uint8_t *habit = habit_of(catalogue, function);
        if (*habit == HABIT_OF_USER)
            break;
        if (*habit == HABIT_NONE && module_matches(result, function, FORTRAN_LIBRARIES))
            *habit = HABIT_IO;
    }
}

/* The call that the user made decides. */
static enum habit habit_at(struct catalogue *catalogue, int64_t leaf)
{
    enum habit found = HABIT_NONE;
    for (int64_t at = leaf; at != NONE; at = catalogue->result->contexts.items[at].parent) {
        enum habit habit = *habit_of(catalogue, catalogue->result->contexts.items[at].function);
        if (habit == HABIT_OF_USER)
            break;
        if (habit != HABIT_NONE && (habit != HABIT_SPINS || at == leaf))
            found = habit;
    }
    return found;
}

/* A lock that is free costs computing. Only the kernel, or spinning, shows that it was not. */
enum cause cause_at(struct catalogue *catalogue, int64_t context, enum cause measured)
{
    if (measured != CAUSE_COMPUTING && measured != CAUSE_KERNEL && measured != CAUSE_IDLE)
        return measured;
    switch (habit_at(catalogue, context)) {
    case HABIT_IO:
        return CAUSE_IO;
    case HABIT_LOCK:
        return measured == CAUSE_COMPUTING ? measured : CAUSE_LOCK;
    case HABIT_POOL:
    case HABIT_SPINS:
        return CAUSE_IDLE;
    default:
        return measured;
    }
}
