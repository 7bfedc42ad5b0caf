/* The OpenMP runtime functions that eaves wraps, grouped by what a thread does inside them. */
/* clang-format off */
#pragma once

/* (body, data, ...): the runtime calls the body on each thread and returns at the end. */
#define WHOLE_REGIONS(X)                                \
    X(GOMP_parallel)                                    \
    X(GOMP_parallel_reductions)                         \
    X(GOMP_parallel_sections)                           \
    X(GOMP_parallel_loop_static)                        \
    X(GOMP_parallel_loop_dynamic)                       \
    X(GOMP_parallel_loop_guided)                        \
    X(GOMP_parallel_loop_runtime)                       \
    X(GOMP_parallel_loop_nonmonotonic_dynamic)          \
    X(GOMP_parallel_loop_nonmonotonic_guided)           \
    X(GOMP_parallel_loop_nonmonotonic_runtime)          \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* Before GCC 4.9: the caller runs the body itself, then calls GOMP_parallel_end. */
#define SPLIT_REGIONS(X)                                \
    X(GOMP_parallel_start)                              \
    X(GOMP_parallel_sections_start)                     \
    X(GOMP_parallel_loop_static_start)                  \
    X(GOMP_parallel_loop_dynamic_start)                 \
    X(GOMP_parallel_loop_guided_start)                  \
    X(GOMP_parallel_loop_runtime_start)

/* At most two arguments. */
#define WAITS(X)                                        \
    X(GOMP_barrier)                                     \
    X(GOMP_barrier_cancel)                              \
    X(GOMP_loop_end)                                    \
    X(GOMP_loop_end_cancel)                             \
    X(GOMP_sections_end)                                \
    X(GOMP_sections_end_cancel)                         \
    X(GOMP_single_copy_start)                           \
    X(GOMP_single_copy_end)                             \
    X(GOMP_workshare_task_reduction_unregister)         \
    X(GOMP_taskwait)                                    \
    X(GOMP_taskwait_depend)                             \
    X(GOMP_taskgroup_end)

#define BOTH_WIDTHS(X, rest) X(GOMP_loop_##rest) X(GOMP_loop_ull_##rest)

#define EACH_SCHEDULE(X, kind, step)                    \
    BOTH_WIDTHS(X, kind##static_##step)                 \
    BOTH_WIDTHS(X, kind##dynamic_##step)                \
    BOTH_WIDTHS(X, kind##guided_##step)                 \
    BOTH_WIDTHS(X, kind##runtime_##step)

#define EACH_LOOP(X, step)                              \
    EACH_SCHEDULE(X, , step)                            \
    EACH_SCHEDULE(X, ordered_, step)                    \
    BOTH_WIDTHS(X, nonmonotonic_dynamic_##step)         \
    BOTH_WIDTHS(X, nonmonotonic_guided_##step)          \
    BOTH_WIDTHS(X, nonmonotonic_runtime_##step)         \
    BOTH_WIDTHS(X, maybe_nonmonotonic_runtime_##step)

#define FIRST_CHUNKS(X)                                 \
    EACH_LOOP(X, start)                                 \
    EACH_SCHEDULE(X, doacross_, start)                  \
    BOTH_WIDTHS(X, start)                               \
    BOTH_WIDTHS(X, ordered_start)                       \
    BOTH_WIDTHS(X, doacross_start)                      \
    X(GOMP_sections_start)                              \
    X(GOMP_sections2_start)

/* At most six arguments. OMPT has no events around handing out a chunk, so LLVM's are here too. */
#define NEXT_CHUNKS(X)                                  \
    EACH_LOOP(X, next)                                  \
    X(GOMP_sections_next)                               \
    X(__kmpc_dispatch_next_4)                           \
    X(__kmpc_dispatch_next_4u)                          \
    X(__kmpc_dispatch_next_8)                           \
    X(__kmpc_dispatch_next_8u)

/* (body, data, ...). A task loop also waits for its tasks. */
#define TASK_LOOPS(X) X(GOMP_taskloop) X(GOMP_taskloop_ull)

/* Each pair takes and gives up the lock that is its numbered argument; 0 stands for one that the
 * runtime keeps to itself. These cannot be tried. */
#define SECTIONS(X, Y)                                                  \
    Y(X, GOMP_critical_start, GOMP_critical_end, 0)                     \
    Y(X, GOMP_critical_name_start, GOMP_critical_name_end, 1)           \
    Y(X, GOMP_atomic_start, GOMP_atomic_end, 0)                         \
    Y(X, __kmpc_critical, __kmpc_end_critical, 3)

/* Likewise, but a thread may wait while no other is inside. */
#define TURNS(X, Y)                                                     \
    Y(X, GOMP_ordered_start, GOMP_ordered_end, 0)                       \
    Y(X, __kmpc_ordered, __kmpc_end_ordered, 0)

/* Take, give up and try; for C, Fortran and Intel's compilers. */
#define LOCKS(X, Y)                                                                 \
    Y(X, omp_set_lock, omp_unset_lock, omp_test_lock, 1)                            \
    Y(X, omp_set_lock_, omp_unset_lock_, omp_test_lock_, 1)                         \
    Y(X, omp_set_nest_lock, omp_unset_nest_lock, omp_test_nest_lock, 1)             \
    Y(X, omp_set_nest_lock_, omp_unset_nest_lock_, omp_test_nest_lock_, 1)          \
    Y(X, __kmpc_set_lock, __kmpc_unset_lock, __kmpc_test_lock, 3)

#define BOTH_ENTRIES(X, take, give, lock) X(take) X(give)
#define THREE_ENTRIES(X, take, give, try, lock) X(take) X(give) X(try)

#define OPENMP_ENTRY_POINTS(X)                          \
    SECTIONS(X, BOTH_ENTRIES) TURNS(X, BOTH_ENTRIES)    \
    LOCKS(X, THREE_ENTRIES) X(__kmpc_critical_with_hint) \
    WHOLE_REGIONS(X) SPLIT_REGIONS(X) WAITS(X)          \
    FIRST_CHUNKS(X) NEXT_CHUNKS(X) TASK_LOOPS(X)        \
    X(GOMP_parallel_end) X(GOMP_task) X(__kmpc_omp_task)

#define ENTRY_NUMBER(name) ENTRY_##name,
enum openmp_entry { OPENMP_ENTRY_POINTS(ENTRY_NUMBER) ENTRY_COUNT };
