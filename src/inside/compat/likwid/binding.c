/* Binds the calling thread to CPUs, and memory to NUMA nodes. */
#include <linux/mempolicy.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "compat/likwid/tasks.h"

static bool pin(int count, const int *cpus)
{
    struct mask mask = {0};
    for (int i = 0; cpus && i < count; i++)
        mask_add(&mask, cpus[i]);
    return !sched_setaffinity(0, sizeof mask, (cpu_set_t *)&mask);
}

int likwid_pinThread(int cpu)
{
    return pin(1, &cpu);
}

int likwid_pinProcess(int cpu)
{
    return pin(1, &cpu);
}

void affinity_pinProcesses(int count, const int *cpus)
{
    if (!pin(count, cpus))
        tell_user("cannot pin the thread: the job has none of those CPUs");
}

void affinity_pinProcess(int cpu)
{
    affinity_pinProcesses(1, &cpu);
}

void affinity_pinThread(int cpu)
{
    affinity_pinProcesses(1, &cpu);
}

int likwid_getProcessorId(void)
{
    return sched_getcpu();
}

int affinity_threadGetProcessorId(void)
{
    return sched_getcpu();
}

/* The first that the main thread may use. */
int affinity_processGetProcessorId(void)
{
    struct mask allowed = task_allowed(getpid());
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        if (mask_has(&allowed, cpu))
            return cpu;
    return -1;
}

static void set_policy(int policy, const int *cpus, int count)
{
    struct mask wanted = {0}, nodes = {0};
    for (int i = 0; cpus && i < count; i++)
        mask_add(&wanted, cpus[i]);
    for (int node = 0; node < likwid_getNumberOfNodes(); node++)
        for (uint32_t i = 0; i < numa_info.nodes[node].numberOfProcessors; i++)
            if (mask_has(&wanted, (int)numa_info.nodes[node].processors[i]))
                mask_add(&nodes, (int)numa_info.nodes[node].id);
    if (syscall(SYS_set_mempolicy, policy, &nodes, (unsigned long)MOST_CPUS))
        tell_user("cannot bind memory to the NUMA nodes of those CPUs: %s", strerror(errno));
}

void numa_setInterleaved(const int *cpus, int count)
{
    set_policy(MPOL_INTERLEAVE, cpus, count);
}

void numa_setMembind(const int *cpus, int count)
{
    set_policy(MPOL_BIND, cpus, count);
}

void numa_membind(void *start, size_t size, int node)
{
    struct mask nodes = {0};
    size_t before = (uintptr_t)start % (size_t)getpagesize();
    mask_add(&nodes, node);
    if (syscall(SYS_mbind, (char *)start - before, size + before, MPOL_BIND, &nodes,
                (unsigned long)MOST_CPUS, MPOL_MF_MOVE))
        tell_user("cannot bind memory to NUMA node %d: %s", node, strerror(errno));
}
