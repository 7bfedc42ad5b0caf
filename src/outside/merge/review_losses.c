/* What the runtime could not measure, in words. */
#include <string.h>

#include "base/text.h"
#include "cuda/cupti.h"
#include "merge/review.h"

#define NO_CUDA "CUDA's kernels and calls were not measured: "
#define NO_GPU_COUNTERS "The GPU's counters are n/a: "

static const struct {
    bool is_missing_data;
    const char *warning;
    bool is_counted; /* the warning ends with how many */
    enum unseen unseen;
} loss_texts[LOSS_COUNT] = {
    [LOSS_SEGMENT_FULL] =
        {true, .warning = "A process ran out of room for its measurements, so later ones are "
                          "missing. Free space in /dev/shm, or raise `ulimit -f` and `ulimit -v`."},
    [LOSS_THREAD] = {true,
                     .warning =
                         "Some threads were not followed, for lack of memory or because a team had "
                         "over 4096. Their CPU time is under [not sampled]."},
    [LOSS_TIMER] = {true,
                    .warning =
                        "Some threads got no sampling timer, so their CPU time is under "
                        "[not sampled]. Raise `ulimit -i` to 256 more than the threads on a node."},
    [LOSS_TASK_FUNCTION] = {true, .unseen = UNSEEN_OPENMP,
                            .warning =
                                "The program has over 2000 kinds of OpenMP task. The time of the "
                                "rest cannot be told from waiting."},
    [LOSS_OTHER_OMPT_TOOL] = {true, .unseen = UNSEEN_OPENMP,
                              .warning =
                                  "Another OMPT tool is attached, and a runtime takes only one. "
                                  "Remove it, or unset OMP_TOOL_LIBRARIES, to measure OpenMP."},
    [LOSS_OPENMP_EVENTS] =
        {true, .unseen = UNSEEN_OPENMP,
         .warning = "An OpenMP runtime started threads and told eaves nothing of its regions. "
                    "Leave OMP_TOOL enabled; with NVIDIA's compilers, build with -mp=ompt."},
    [LOSS_UNKNOWN_MPI] =
        {false, .warning = "This MPI has neither Open MPI's nor MPICH's ABI. Calls are timed, but "
                           "bytes are unknown and ranks are as the launcher numbered them."},
    [LOSS_MISSING_MPI_CALL] = {false,
                               .warning =
                                   "The program found eaves's MPI symbols and called one that no "
                                   "library provides. If it misbehaved, use `eaves run --no-mpi`."},
    [LOSS_CLEARED_ENVIRONMENT] =
        {false, .warning = "A program was started with a cleared environment and was not "
                           "profiled. Pass LD_PRELOAD and EAVES_RUN on to it."},
    [LOSS_REGION_NAME] =
        {false, .warning = "Region calls were ignored because their name or handle was null, empty "
                           "or over 4096 bytes, or because they tried to change Global."},
    [LOSS_REGION_COUNT] = {true,
                           .warning =
                               "A process named over 500000 regions, or ran out of memory for "
                               "them. The rest were ignored; use fewer names."},
    [LOSS_REGION_SET] =
        {true,
         .warning =
             "Regions overlapped in over a million ways, or one ended under more than 256 later "
             "ones. Their times hold, but their hotspots, sites and threads lack some."},
    [LOSS_ESCAPE_INSTRUCTION] =
        {true,
         .warning =
             "The counts are incomplete: a thread ran natively for a while, because it met an "
             "instruction that eaves does not know or code that it cannot read."},
    [LOSS_ESCAPE_GS] = {true, .warning =
                                  "The counts are incomplete: a thread uses the GS register, which "
                                  "counting needs, and ran natively from there on."},
    [LOSS_ESCAPE_ROOM] =
        {true, .warning = "The counts are incomplete: there was no room for more translated code, "
                          "so threads ran natively. Raise `ulimit -v`, or use --count-region."},
    [LOSS_ESCAPE_THREAD] = {true,
                            .warning =
                                "The counts are incomplete: the program started a thread without "
                                "pthread_create, and that thread ran natively."},
    [LOSS_EVENT_PLAN] =
        {true, .warning = "A process could not read which events to measure. Leave " PLAN_VARIABLE
                          " as eaves set it, and use one version of eaves on all nodes."},
    [LOSS_EVENT_CPU] = {true,
                        .warning =
                            "Some processes ran on another CPU model than the one that the events "
                            "were chosen for, and read no counters. Use `LAUNCHER eaves run`."},
    [LOSS_EVENT_OPEN] =
        {true, .warning = "Some threads could not open their counters, and their events are n/a. "
                          "Raise the hard `ulimit -n`, or check kernel.perf_event_paranoid there."},
    [LOSS_EVENT_CLOSED] = {true, .warning =
                                     "The events are incomplete: the program closed a counter's "
                                     "descriptor, or another tool took the counter."},
    [LOSS_EVENT_NOT_COUNTED] =
        {true, .warning = "A process could not count its events, which are n/a. " COUNTING_NEEDS},
    [LOSS_MARKER_RUNNING] =
        {false, .warning = "A marker was started or reset while it ran. A second start moves the "
                           "visit's beginning, and such a reset is ignored."},
    [LOSS_TIMER_OVERLAP] =
        {false, .warning = "Timers overlapped: one was stopped while a later one ran. Both have "
                           "their inclusive figures; the later one has the exclusive ones."},
    [LOSS_TIMER_STRAY_STOP] = {false,
                               .warning =
                                   "A timer was stopped that did not run; that call was ignored."},
    [LOSS_TIMER_DEPTH] = {true,
                          .warning =
                              "Timers were nested over a million deep, and the deeper ones are "
                              "missing. Stop each timer that is started."},
    [LOSS_TRACING] =
        {true,
         .warning =
             "Addresses could not be traced, so simulated events and dependences are missing. "
             "That needs a CPU that tells of three cache levels, and 1 GB of address space."},
    [LOSS_PINNING] =
        {false,
         .warning =
             "Some threads could not be bound to their CPUs. Name only CPUs that the job may use."},
    [LOSS_GPU_ROOM] = {true,
                       .warning =
                           "A process had over 16 GPUs, 64000 kinds of launch or 4096 GPU markers, "
                           "or no memory for them. The rest lack their names or are missing."},
    [LOSS_GPU_LATE] = {true,
                       .warning = "Some GPU operations were reported after 24000 later ones. They "
                                  "count for their kernels, but not in the devices' efficiencies.",
                       .is_counted = true},
    [LOSS_GPU_UNTIMED] =
        {true,
         .warning =
             "Some GPU operations failed or got no valid times from the driver, and are left out.",
         .is_counted = true},
    [LOSS_GPU_REGION] = {false,
                         .warning =
                             "Some GPU operations were reported after 250000 changes of region, "
                             "and count for the regions that launched them. Use longer regions."},
    [LOSS_GPU_DROPPED] = {true,
                          .warning = "Some GPU operations came faster than their times could be "
                                     "read, and are left out. Wait for the device now and then.",
                          .is_counted = true},
    [LOSS_GPU_UNFINISHED] = {true,
                             .warning = "Some GPU operations had not finished at exit, and are "
                                        "left out. Wait for the device before the end.",
                             .is_counted = true},
    [LOSS_GPU_UNREAD] = {true, .warning = "A process that used a GPU ended by _exit or exec, so "
                                          "its last operations were not read. End it with exit."},
    [LOSS_CUPTI_MISSING] = {true, .unseen = UNSEEN_GPU, .warning = NO_CUDA CUPTI_IS_MISSING "."},
    [LOSS_CUPTI_OLD] = {true, .unseen = UNSEEN_GPU, .warning = CUPTI_IS_OLD "."},
    [LOSS_CUPTI_TAKEN] = {true, .unseen = UNSEEN_GPU,
                          .warning = NO_CUDA "another profiler holds CUPTI, which takes only one. "
                                             "Run without Nsight, cuda-gdb or torch.profiler."},
    [LOSS_CUPTI_DRIVER] = {true, .unseen = UNSEEN_GPU,
                           .warning = NO_CUDA
                           "the driver is missing, or older than this CUPTI. Check "
                           "`nvidia-smi`, or name an older libcupti in " CUPTI_VARIABLE "."},
    [LOSS_GPU_COUNTERS_DENIED] = {false, .warning = NO_GPU_COUNTERS
                                         "the driver keeps them for administrators. Ask for its "
                                         "option NVreg_RestrictProfilingToAdminUsers=0."},
    [LOSS_GPU_COUNTERS_BUSY] = {false, .warning = NO_GPU_COUNTERS
                                       "another process uses them. Give each rank its own GPU, and "
                                       "pause DCGM with `dcgmi profile --pause`."},
    [LOSS_GPU_COUNTERS_FAILED] =
        {false, .warning =
                    "Some of the GPU's counters are n/a: CUPTI could not read them. That needs "
                    "compute capability 7.5, and no MPS or MIG that shares the device."},
    [LOSS_GPU_NVSHMEM] = {false, .warning = NO_GPU_COUNTERS
                                 "the program uses NVSHMEM, and a kernel that is replayed for "
                                 "counting could hang. Use markers and `eaves perfctr -W`."},
    [LOSS_OMPT_TARGET] = {true, .warning =
                                    "OpenMP's offloading told eaves nothing. That needs LLVM 19 or "
                                    "newer, with the folder of its libomp.so in LD_LIBRARY_PATH."},
    [LOSS_RANGE_DEPTH] = {true, .warning = "NVTX ranges were nested over 64 deep, and the deeper "
                                           "ones were ignored. Pop each range that is pushed."},
};

bool is_warning_of_loss(const char *text)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        if (text_starts_with(text, loss_texts[loss].warning))
            return true;
    return false;
}

static void warn_of_full_shares(struct result *result, uint64_t full_shares)
{
    static const char *const names[SHARE_COUNT] = {
#define SOURCE(name) #name,
#include "model/ids.def"
        "regions"};
    char list[16 * SHARE_COUNT] = "", *end = list;
    for (int share = 0; share < SHARE_COUNT; share++)
        if (full_shares >> share & 1)
            end = stpcpy(stpcpy(end, end == list ? "" : ", "),
                         share == SHARE_core ? "threads" : names[share]);
    result_warn(result, "%s Cut short: %s.", loss_texts[LOSS_SEGMENT_FULL].warning, list);
}

void review_losses(struct result *result, const uint64_t losses[LOSS_COUNT], uint64_t full_shares)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++) {
        if (!losses[loss])
            continue;
        if (loss == LOSS_SEGMENT_FULL)
            warn_of_full_shares(result, full_shares);
        else if (loss_texts[loss].is_counted)
            result_warn(result, "%s In all: %lu.", loss_texts[loss].warning, losses[loss]);
        else
            result_warn(result, "%s", loss_texts[loss].warning);
        result->runs.items->unseen |= loss_texts[loss].unseen;
        if (loss_texts[loss].is_missing_data)
            result->runs.items->complete = false;
    }
}
