/* Affinity domains, and the lists that name them. */
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/likwid/topology.h"

/* The layouts up to LIKWID 5.3, which LIKWID.jl has too. */
struct old_domain {
    const struct old_tag {
        int room, length;
        const char *text;
    } * tag;
    uint32_t processor_count, core_count;
    const int *processors;
};

struct old_domains {
    uint32_t figures[offsetof(AffinityDomains, numberOfCudaDomains) / sizeof(uint32_t)], count;
    struct old_domain *domains;
};

static struct old_domains *in_old_layout(const AffinityDomains *all)
{
    static struct old_domains old;
    static struct old_tag *tags;
    uint32_t count = all->numberOfAffinityDomains;
    if (!tags)
        tags = calloc(count, sizeof *tags);
    if (!old.domains)
        old.domains = calloc(count, sizeof *old.domains);
    if (!tags || !old.domains)
        return NULL;
    memcpy(old.figures, all, sizeof old.figures);
    for (; old.count < count; old.count++) {
        const AffinityDomain *domain = &all->domains[old.count];
        tags[old.count] = (struct old_tag){-1, (int)strlen(domain->tag), domain->tag};
        old.domains[old.count] = (struct old_domain){&tags[old.count], domain->numberOfProcessors,
                                                     domain->numberOfCores, domain->processorList};
    }
    return &old;
}

/* Whether the file was linked to this library, or to LIKWID 5.4 or later. */
static int has_new_layout(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)size, (void)unused;
    const ElfW(Dyn) *entries = NULL;
    uintptr_t names = 0;
    for (int i = 0; i < file->dlpi_phnum; i++)
        if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entries = (const ElfW(Dyn) *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
    /* The loader leaves the addresses in a table that is read-only as they are in the file. */
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr + (entry->d_un.d_ptr < file->dlpi_addr ? file->dlpi_addr : 0);
    for (const ElfW(Dyn) *entry = entries; names && entry->d_tag != DT_NULL; entry++) {
        const char *name = entry->d_tag == DT_NEEDED ? (char *)names + entry->d_un.d_val : "";
        if (!strcmp(name, "liblikwid.so.5") || !strcmp(name, "liblikwid.so.5.4") ||
            !strcmp(name, "liblikwid.so.5.5"))
            return true;
    }
    return false;
}

AffinityDomains_t get_affinityDomains(void)
{
    AffinityDomains *domains = topology_domains();
    return !domains || dl_iterate_phdr(has_new_layout, NULL)
               ? domains
               : (AffinityDomains *)in_old_layout(domains);
}

int affinity_init(void)
{
    return topology_init();
}

void affinity_finalize(void)
{
}

/* Those of domain N, as "0,1,2". The caller frees. */
static char *allowed_cpus(const AffinityDomains *domains)
{
    const AffinityDomain *node = domains->domains;
    char *text = calloc(node->numberOfProcessors + 1, sizeof ",4294967295"), *end = text;
    for (uint32_t i = 0; text && i < node->numberOfProcessors; i++)
        end += sprintf(end, i ? ",%d" : "%d", node->processorList[i]);
    return text;
}

int cpustr_to_cpulist(const char *text, int *cpus, int room)
{
    const AffinityDomains *domains = text && cpus ? topology_domains() : NULL;
    char *allowed = domains ? allowed_cpus(domains) : NULL;
    char *answer = allowed ? ask_eaves(LIKWID_CPUS, text, allowed) : NULL;
    int count = 0;
    for (char *rest = answer; rest && count < room && rest[strspn(rest, " \n")];)
        cpus[count++] = (int)strtol(rest, &rest, 10);
    free(answer);
    free(allowed);
    return count;
}

static int read_domain_numbers(const char *text, int *numbers, int room, uint32_t limit,
                               const char *kind)
{
    int count = 0;
    for (const char *rest = numbers ? text : NULL; rest && count < room;) {
        char *end = NULL;
        unsigned long number = strtoul(rest, &end, 10);
        char next = end[strspn(end, " ")];
        if (end != rest && (!next || next == ',') && number < limit)
            numbers[count++] = (int)number;
        else
            tell_user("a list of %s takes numbers below %u, between commas", kind, limit);
        rest = strchr(rest, ',');
        rest = rest ? rest + 1 : NULL;
    }
    return count;
}

int nodestr_to_nodelist(const char *text, int *nodes, int room)
{
    return read_domain_numbers(text, nodes, room, (uint32_t)likwid_getNumberOfNodes(),
                               "NUMA nodes");
}

int sockstr_to_socklist(const char *text, int *sockets, int room)
{
    return read_domain_numbers(text, sockets, room, topology_init() ? 0 : cpuid_topology.numSockets,
                               "sockets");
}
