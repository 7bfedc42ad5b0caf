/* liblikwid.so links only libc, and asks `eaves` for what needs more. */
#pragma once

#define LIKWID_VERB "_likwid"
#define LIKWID_SEPARATOR "\036"

/* Each group's name, summary and help. */
#define LIKWID_GROUPS "groups"
#define LIKWID_GPU_GROUPS "gpu-groups"

/* The folder of the groups for GPUs, and the short name of each device. */
#define GPU_FAMILY "nvidia_gpu_cc_ge_7"

/* The number of NVIDIA's GPUs; then for each its name, its memory, and the rest of a GpuDevice. */
#define LIKWID_GPUS "gpus"

/* The CPU's name, type, short name and features; then numbers: the CPU's family, model, stepping,
 * vendor, part and clock, whether it is Intel's, and its features' bits; the sockets, dies, cores
 * and threads; each thread; the caches; the NUMA nodes; and the affinity domains. */
#define LIKWID_TOPOLOGY "topology"

/* With one of LIKWID's lists, and the numbers of the CPUs that its domains may have: the CPUs. */
#define LIKWID_CPUS "cpus"

/* With a group or a list of events: its plan. */
#define LIKWID_PLAN "plan"
