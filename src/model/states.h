/* What a thread can be doing. Every second of a thread has one state, and this is the one place
 * that spells them: the segment, the result's columns, the tables, the timelines and the page are
 * all made from these lists. Pure and async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where a state's time goes in the POP efficiencies. */
enum pop_share { POP_USEFUL, POP_MPI, POP_GPU, POP_TEAM_WAIT, POP_SCHEDULING, POP_IDLE };

/* Time that none of these claims is useful. A state's place is stored in results, so only ever add
 * to the end. The columns of the later states come last in their tables.
 *
 * Each has its name, key and label; its letter and colour in timelines; its share; the columns of
 * the regions table that hold its time; and what it means. */
/* clang-format off */
#define FIRST_STATES(STATE)                                                                        \
    STATE(MPI, mpi, "MPI", 'M', "#56b4e9", POP_MPI,                                                \
          "time.mpi_s", "Passing messages, or waiting for other ranks.")                           \
    STATE(OMP_WAIT, omp_wait, "OpenMP wait", 'w', "#d55e00", POP_TEAM_WAIT,                        \
          "time.omp_imbalance_s", "Waiting for the slower threads of a parallel region.")          \
    STATE(OMP_SCHEDULING, omp_scheduling, "OpenMP scheduling", 's', "#cc79a7", POP_SCHEDULING,     \
          "time.omp_scheduling_s", "Starting parallel regions and handing out their work.")        \
    STATE(IDLE, idle, "idle", '.', "#8c939d", POP_IDLE,                                            \
          "time.omp_serial_s time.idle_during_mpi_s time.idle_s",                                  \
          "Waiting for work, or for other workers.")
#define LATER_STATES(STATE)                                                                        \
    STATE(GPU, gpu, "GPU runtime", 'G', "#7a5fd0", POP_GPU,                                        \
          "time.gpu_s", "Launching work on a GPU, copying, or waiting for it.")
#define EACH_STATE(STATE) FIRST_STATES(STATE) LATER_STATES(STATE)

/* Outside OpenMP's teams only the main thread counts in the efficiencies. So a state that occurs
 * both in and outside them has a twin for the inside, which results add to the state itself. */
#define EACH_TEAM_TWIN(TWIN) TWIN(MPI) TWIN(GPU)

enum thread_state {
    STATE_USEFUL,      /* outside any team */
    STATE_TEAM_USEFUL, /* inside one */
#define STATE(name, ...) STATE_##name,
    EACH_STATE(STATE)
#undef STATE
    STORED_STATE_COUNT,
    LAST_STORED_STATE = STORED_STATE_COUNT - 1,
#define TWIN(name) STATE_TEAM_##name,
    EACH_TEAM_TWIN(TWIN)
#undef TWIN
    STATE_ABSENT, /* not yet started, or ended */
    STATE_COUNT
};
/* clang-format on */

#define FIRST_LISTED_STATE (STATE_TEAM_USEFUL + 1)

/* As a result has it. */
static inline enum thread_state state_stored(enum thread_state state)
{
#define TWIN(name) state == STATE_TEAM_##name ? STATE_##name:
    return EACH_TEAM_TWIN(TWIN) state == STATE_ABSENT ? STATE_IDLE : state;
#undef TWIN
}

static inline enum pop_share state_share(enum thread_state state)
{
#define STATE(name, key, label, letter, colour, share, ...) \
    state_stored(state) == STATE_##name ? share:
    return EACH_STATE(STATE) POP_USEFUL;
#undef STATE
}

static inline bool state_is_useful(enum thread_state state)
{
    return state_share(state) == POP_USEFUL;
}

static inline bool state_is_mpi(enum thread_state state)
{
    return state_stored(state) == STATE_MPI;
}

static inline bool state_is_gpu(enum thread_state state)
{
    return state_stored(state) == STATE_GPU;
}

/* As it would stand in a sentence. */
static inline const char *state_label(enum thread_state state)
{
#define STATE(name, key, label, ...) state_stored(state) == STATE_##name ? label:
    return state == STATE_ABSENT ? "ended" : EACH_STATE(STATE) "useful";
#undef STATE
}

/* These two sum the states with that share, at no cost for the rest if it is a constant: those that
 * a result keeps apart, and the twins. */
static inline uint64_t ticks_with_share(const uint64_t ticks[STATE_COUNT], enum pop_share share)
{
#define STATE(name, ...) (state_share(STATE_##name) == share ? ticks[STATE_##name] : 0) +
    return EACH_STATE(STATE)(share == POP_USEFUL ? ticks[STATE_USEFUL] : 0);
#undef STATE
}

static inline uint64_t team_ticks_with_share(const uint64_t ticks[STATE_COUNT],
                                             enum pop_share share)
{
#define TWIN(name) (state_share(STATE_##name) == share ? ticks[STATE_TEAM_##name] : 0) +
    return EACH_TEAM_TWIN(TWIN)(share == POP_USEFUL ? ticks[STATE_TEAM_USEFUL] : 0);
#undef TWIN
}

/* Where the time that no runtime claims went: the causes. TALP calls all of it useful. A cause's
 * place is stored in results too. The first three are sampled, and the rest are mostly timed, in
 * blocking calls.
 *
 * Each has its name, key and label; its letter and colour in timelines; and what it means. */
/* clang-format off */
#define EACH_CAUSE(CAUSE)                                                                          \
    CAUSE(COMPUTING, computing, "computing", '#', "#009e73", "The program's own instructions.")    \
    CAUSE(KERNEL, kernel, "kernel", 'k', "#8a6d3b",                                                \
          "Page faults, and system calls other than I/O.")                                         \
    CAUSE(NO_CORE, no_core, "no core", 'n', "#5b6470",                                             \
          "Ready to run, but preempted or throttled.")                                             \
    CAUSE(IO, io, "file I/O", 'I', "#0072b2",                                                      \
          "Reading, writing, opening and formatting, also through MPI-IO.")                        \
    CAUSE(SLEEP, sleep, "sleep", 'z', "#d9cb2f",                                                   \
          "Blocked on a timer, a pipe, a socket or another program.")                              \
    CAUSE(LOCK, lock, "locks", 'L', "#c0203a", "Waiting for a lock that another thread holds.")    \
    CAUSE(IDLE, idle, "idle", '.', "#8c939d", "Waiting for work, or for other workers.")

enum cause {
#define CAUSE(name, ...) CAUSE_##name,
    EACH_CAUSE(CAUSE)
#undef CAUSE
    CAUSE_COUNT
};
/* clang-format on */

static inline bool cause_is_useful(enum cause cause)
{
    return cause != CAUSE_LOCK && cause != CAUSE_IDLE;
}

static inline const char *cause_label(enum cause cause)
{
#define CAUSE(name, key, label, ...) cause == CAUSE_##name ? label:
    return EACH_CAUSE(CAUSE) "";
#undef CAUSE
}

/* What a blocking call does. Its place is stored too. */
enum operation {
    OPERATION_READ,
    OPERATION_WRITE,
    OPERATION_OPEN,
    OPERATION_STAT,
    OPERATION_SYNC,
    OPERATION_FILE, /* anything else to a file */
    OPERATION_SLEEP,
    OPERATION_LOCK,
    OPERATION_IDLE,
    OPERATION_COUNT
};

static inline enum cause operation_cause(enum operation operation)
{
    return operation <= OPERATION_FILE    ? CAUSE_IO
           : operation == OPERATION_SLEEP ? CAUSE_SLEEP
           : operation == OPERATION_LOCK  ? CAUSE_LOCK
                                          : CAUSE_IDLE;
}

/* A request of fewer bytes costs more than its data does, even on a local disk. */
#define SMALL_REQUEST (16 << 10)
