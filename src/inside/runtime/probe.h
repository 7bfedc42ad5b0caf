/* A probe is a source's half inside the program. Its wrappers call the runtime directly; this is
 * how the runtime, which includes no source, calls back. Each PROBE in model/ids.def defines one in
 * its probe/probe.c, with only the members that it needs, and they run in that order.
 *
 * Probes are constants, so link-time optimisation turns each walk into direct calls, and the place
 * of each one's data into a fixed offset. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/macros.h"
#include "segment/layout.h"

struct cursor;
struct loaded_object;
struct sample_account;
struct script;
struct thread;

struct probe {
    size_t thread_size; /* of its data in each thread: see probe_data */

    void (*load)(void); /* before the program can load anything, even if it is not measured */
    /* For each object, before its constructors and maybe before `load`, under the loader's lock. */
    void (*see_object)(const struct loaded_object *object);
    /* There is a segment, and no thread is followed yet. Also in the child of a fork. */
    void (*start)(void);
    /* In the child, while the parent's threads are still listed. Its records are about to go. */
    void (*after_fork)(void);
    void (*end_global)(void); /* MPI is about to end */
    /* As process_end: from any thread, maybe in a signal handler, and more than once. */
    void (*end)(enum ending ending);

    /* From that thread. */
    void (*begin_thread)(struct thread *thread), (*end_thread)(struct thread *thread);
    /* Only while the thread has timers open. `name` is the same constant for both. */
    void (*begin_mpi_call)(struct thread *thread, const char *name);
    void (*end_mpi_call)(struct thread *thread, const char *name);
    /* Only once a probe has set process.regions_are_watched. From whoever changes the set. */
    void (*change_regions)(uint32_t set);
    /* With an OpenMP runtime's ompt_set_callback as it starts our tool, and NULL at the end. */
    void (*use_ompt)(void *set_callback);

    /* The rest are async-signal-safe. Without room a sample has no tally. */
    void (*sample)(struct thread *thread, const ucontext_t *context, struct segment_tally *tally,
                   const struct sample_account *account);
    /* See runtime/script.h. */
    void (*read_script)(struct script *script, const struct cursor *from, unsigned most);
    void (*hash_script)(uint64_t *hash, unsigned most);
    /* As a blocking call ends, while no handler can begin another. */
    void (*end_blocking)(struct thread *thread, const struct segment_blocking *call,
                         uint64_t ticks);
    /* For a probe that has the kernel send the sampling signal, whose number may change. */
    bool (*sent_signal)(const siginfo_t *info);
    void (*take_signal)(struct thread *thread, const siginfo_t *info, const ucontext_t *context);
    void (*use_signal)(struct thread *thread, int signal);
};

#define PROBE(name) extern const struct probe name##_probe __attribute__((visibility("hidden")));
#include "model/ids.def"

enum probe_id {
#define PROBE(name) PROBE_##name,
#include "model/ids.def"
    PROBE_COUNT
};

static ALWAYS_INLINE const struct probe *probe_at(enum probe_id id)
{
#define PROBE(name) id == PROBE_##name ? &name##_probe:
    return
#include "model/ids.def"
        NULL;
}

/* Where a probe's data starts, or with PROBE_COUNT where the last one's ends. */
static ALWAYS_INLINE size_t probe_offset(enum probe_id id)
{
    size_t offset = 0;
#define PROBE(name) offset += PROBE_##name < id ? roundup(name##_probe.thread_size, 16) : 0;
#include "model/ids.def"
    return offset;
}

/* Calls one member of each probe that has it. */
/* clang-format off */
#define PROBES_RUN(member, ...)                      \
    do {                                             \
        _Pragma("GCC unroll 32")                     \
        for (int id_ = 0; id_ < PROBE_COUNT; id_++)  \
            if (probe_at(id_)->member)               \
                probe_at(id_)->member(__VA_ARGS__);  \
    } while (0)
/* clang-format on */
