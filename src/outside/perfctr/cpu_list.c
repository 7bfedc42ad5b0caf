#include "perfctr/cpu_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MOST_FIELDS 5

struct reading {
    hwloc_topology_t hwloc;
    char *fields[MOST_FIELDS + 1];
    size_t field_count;
    id_list *cpus;
    struct error *error;
};

/* A machine without dies or an L3 cache has its sockets in their place. */
int cpu_list_depth(hwloc_topology_t hwloc, char letter)
{
    static const struct {
        char letter;
        hwloc_obj_type_t type;
    } kinds[] = {{'N', HWLOC_OBJ_MACHINE}, {'M', HWLOC_OBJ_NUMANODE}, {'S', HWLOC_OBJ_PACKAGE},
                 {'S', HWLOC_OBJ_MACHINE}, {'D', HWLOC_OBJ_DIE},      {'D', HWLOC_OBJ_PACKAGE},
                 {'C', HWLOC_OBJ_L3CACHE}, {'C', HWLOC_OBJ_PACKAGE}};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (kinds[i].letter == letter && hwloc_get_nbobjs_by_type(hwloc, kinds[i].type) > 0)
            return hwloc_get_type_depth(hwloc, kinds[i].type);
    return HWLOC_TYPE_DEPTH_UNKNOWN;
}

/* Either with siblings side by side, or with one thread of each core before any sibling. */
static id_list cpus_of(hwloc_topology_t hwloc, hwloc_obj_t domain, bool cores_first)
{
    id_list cpus = {0};
    size_t count = (size_t)hwloc_bitmap_weight(domain->cpuset);
    for (unsigned round = 0; cpus.count < count && round < count; round++)
        for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_inside_cpuset_by_type(
                                          hwloc, domain->cpuset, HWLOC_OBJ_PU, cpu));)
            if (!cores_first ||
                (cpu->parent->type == HWLOC_OBJ_CORE ? cpu->sibling_rank : 0) == round)
                *LIST_ADD(cpus) = cpu->os_index;
    return cpus;
}

static void add_cpu(struct reading *reading, int64_t cpu)
{
    LIST_EACH (known, *reading->cpus)
        if (*known == cpu)
            return;
    *LIST_ADD(*reading->cpus) = cpu;
}

static bool add_position(struct reading *reading, const id_list *domain, int64_t position)
{
    if (position >= (int64_t)domain->count)
        return fail(reading->error, "that domain has only %zu CPUs", domain->count);
    add_cpu(reading, domain->items[position]);
    return true;
}

static bool read_count(struct reading *reading, size_t field, int64_t *count)
{
    char *end = NULL;
    if (field >= reading->field_count)
        return true;
    *count = strtol(reading->fields[field], &end, 10);
    return (!*end && *count > 0 && *count <= INT32_MAX) ||
           fail(reading->error, "\"%.40s\" is no count", reading->fields[field]);
}

static bool read_numbers(struct reading *reading, const char *text, const id_list *domain)
{
    id_list numbers = {0};
    bool is_sound = text_read_ranges(text, &numbers) ||
                    fail(reading->error, "\"%.40s\" is no list like 0,2-5", text);
    for (size_t i = 0; is_sound && i < numbers.count; i++) {
        if (domain)
            is_sound = add_position(reading, domain, numbers.items[i]);
        else if (hwloc_get_pu_obj_by_os_index(reading->hwloc, (unsigned)numbers.items[i]))
            add_cpu(reading, numbers.items[i]);
        else
            is_sound = fail(reading->error, "this job has no CPU %ld", numbers.items[i]);
    }
    free(numbers.items);
    return is_sound;
}

/* "E:DOMAIN:n:chunk:stride". What passes the end starts again one chunk further on. */
static bool read_expression(struct reading *reading, const id_list *domain)
{
    int64_t size = (int64_t)domain->count, count = size, chunk = 1, stride = 1;
    if (!read_count(reading, 2, &count) || !read_count(reading, 3, &chunk) ||
        !read_count(reading, 4, &stride))
        return false;
    if (count > size)
        return add_position(reading, domain, count - 1);
    stride = MAX(stride, chunk);
    for (int64_t shift = 0; shift < MIN(stride, size); shift += chunk)
        for (int64_t start = shift; start < size; start += stride)
            for (int64_t at = start; at < MIN(start + MIN(chunk, stride - shift), size) && count;
                 at++, count--)
                add_cpu(reading, domain->items[at]);
    return true;
}

/* "S:scatter", "S:balanced:n" and "S:cbalanced:n" draw on all domains of a kind. */
static bool read_spread(struct reading *reading, int depth)
{
    const char *way = reading->fields[1];
    bool scatters = !strcmp(way, "SCATTER");
    int64_t domains = hwloc_get_nbobjs_by_depth(reading->hwloc, depth);
    int64_t all = hwloc_get_nbobjs_by_type(reading->hwloc, HWLOC_OBJ_PU), count = all;
    if (!scatters && strcmp(way, "BALANCED") != 0 && strcmp(way, "CBALANCED") != 0)
        return fail(reading->error, "\"%.40s\" is not scatter, balanced or cbalanced", way);
    if (!read_count(reading, 2, &count))
        return false;
    if (count > all)
        return fail(reading->error, "this job has only %ld CPUs", all);
    for (int64_t round = 0, before = (int64_t)reading->cpus->count; round < (scatters ? all : 1);
         round++) {
        for (int64_t i = 0; i < domains; i++) {
            id_list cpus =
                cpus_of(reading->hwloc, hwloc_get_obj_by_depth(reading->hwloc, depth, (unsigned)i),
                        way[0] != 'B');
            int64_t end = scatters ? round + 1 : count / domains + (i < count % domains);
            for (int64_t at = round; at < MIN(end, (int64_t)cpus.count) &&
                                     (int64_t)reading->cpus->count < before + count;
                 at++)
                add_cpu(reading, cpus.items[at]);
            free(cpus.items);
        }
    }
    return true;
}

static bool read_domain(struct reading *reading, size_t field, bool is_expression)
{
    const char *name = reading->fields[field], *rest = reading->fields[field + 1];
    char *end = NULL;
    int depth = cpu_list_depth(reading->hwloc, name[0]);
    unsigned long number = *name ? strtoul(name + 1, &end, 10) : 0;
    hwloc_obj_t domain = depth != HWLOC_TYPE_DEPTH_UNKNOWN && end && !*end && number <= INT32_MAX
                             ? hwloc_get_obj_by_depth(reading->hwloc, depth, (unsigned)number)
                             : NULL;
    if (!domain)
        return fail(reading->error,
                    "this machine has no domain \"%.40s\"; domains are N, S0, D0, C0, M0 and so on",
                    name);
    if (!field && !name[1] && rest && isalpha((unsigned char)*rest))
        return read_spread(reading, depth);
    id_list cpus = cpus_of(reading->hwloc, domain, !is_expression);
    bool is_sound = is_expression || !rest ? read_expression(reading, &cpus)
                                           : read_numbers(reading, rest, &cpus);
    free(cpus.items);
    return is_sound;
}

static bool read_part(struct reading reading, char *part)
{
    while (part && reading.field_count < MOST_FIELDS) {
        part += strspn(part, " ");
        reading.fields[reading.field_count++] = strsep(&part, ":");
    }
    if (!reading.field_count)
        return false;
    bool is_expression = !strcmp(reading.fields[0], "E"),
         is_logical = !strcmp(reading.fields[0], "L");
    bool has_domain = reading.field_count > 1 && isalpha((unsigned char)reading.fields[1][0]);
    if (part || (!is_expression && reading.field_count > 2U + has_domain))
        return fail(reading.error, "it has too many colons");
    if (!isalpha((unsigned char)reading.fields[0][0]) && reading.field_count == 1)
        return read_numbers(&reading, reading.fields[0], NULL);
    if (is_logical && !has_domain)
        reading.fields[0][0] = 'N';
    return read_domain(&reading, (is_expression || is_logical) && has_domain, is_expression);
}

bool cpu_list_read(const struct topology *topology, const char *expression, id_list *cpus,
                   struct error *error)
{
    char *capitals = text_in_capitals(expression);
    bool is_sound = true;
    for (char *rest = capitals, *part; is_sound && (part = strsep(&rest, "@"));)
        is_sound = read_part((struct reading){topology->hwloc, .cpus = cpus, .error = error}, part);
    free(capitals);
    return is_sound && (cpus->count || fail(error, "it names no CPU"));
}
