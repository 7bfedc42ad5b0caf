#include "merge/join.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/machine.h"
#include "result/rows.h"
#include "result/unite.h"

/* Labels have none, nor do files that could not be read. */
static void complete_identities(struct result *result)
{
    LIST_EACH (module, result->modules)
        if (!module->identity)
            module->identity = text_copy(module->build_id ? module->build_id : module->path);
}

static const struct result_module *module_like(const struct result *result,
                                               const struct result_module *wanted, bool by_name)
{
    LIST_EACH (module, result->modules)
        if (by_name ? !strcmp(path_base(module->path), path_base(wanted->path))
                    : !strcmp(module->identity, wanted->identity))
            return module;
    return NULL;
}

static bool is_program_of_member(const struct result *result, int64_t module)
{
    LIST_EACH (process, result->processes)
        if (process->program == module && process_is_member(process))
            return true;
    return false;
}

/* A native run lists only the libraries that got samples, so a missing one proves nothing. Our own
 * and the kernel's may differ between jobs. */
static bool check_modules(const struct result *native, const struct result *counted,
                          struct error *error)
{
    LIST_EACH (module, counted->modules) {
        const char *name = path_base(module->path);
        if (module_like(native, module, false) || text_starts_with(name, "libeaves-") ||
            text_starts_with(name, "linux-vdso"))
            continue;
        if (module_like(native, module, true))
            return fail(error,
                        "the runs used different builds of %s, so its addresses do not match; "
                        "repeat both with one build",
                        module->path);
        if (is_program_of_member(counted, module - counted->modules.items))
            return fail(error,
                        "the counted run is of %s, which the native run did not run; repeat both "
                        "with one program",
                        module->path);
    }
    return true;
}

/* A process is known by its rank or its program's name, and by how many like it came before. */
static struct map_key process_key(struct map *seen, const struct result_process *process)
{
    const char *name = process->rank == NONE ? process->name : NULL;
    return TEXT_KEY(name, process->rank, ++*map_at(seen, TEXT_KEY(name, process->rank)));
}

/* For each counted process, the native one. One without a twin takes the first. */
static int64_t *match_processes(struct result *native, const struct result *counted)
{
    struct map ids = {0}, seen[2] = {0};
    int64_t *twins = NEW(int64_t, counted->processes.count);
    LIST_EACH (process, native->processes) {
        *map_at(&ids, process_key(&seen[0], process)) = process - native->processes.items;
        process->is_counted = false;
    }
    LIST_EACH (process, counted->processes) {
        int64_t twin = map_get(&ids, process_key(&seen[1], process));
        twins[process - counted->processes.items] = MAX(twin, 0);
        if (twin != NONE)
            native->processes.items[twin].is_counted = process->is_counted;
    }
    map_free(&ids);
    map_free(&seen[0]);
    map_free(&seen[1]);
    return twins;
}

/* By their order in the process. One without a twin takes the first of its process. */
static void match_threads(struct uniting *uniting)
{
    struct map ids = {0}, seen[2] = {0};
    int64_t *processes = match_processes(uniting->into, uniting->from);
    LIST_EACH (thread, uniting->into->threads)
        *map_at(&ids, KEY(thread->process, ++*map_at(&seen[0], KEY(thread->process)))) =
            thread - uniting->into->threads.items;
    LIST_EACH (thread, uniting->from->threads) {
        int64_t process = processes[thread->process];
        int64_t twin = map_get(&ids, KEY(process, ++*map_at(&seen[1], KEY(thread->process))));
        if (twin == NONE)
            twin = map_get(&ids, KEY(process, 0));
        *united_id(uniting, &stored_threads, thread - uniting->from->threads.items) = MAX(twin, 0);
    }
    free(processes);
    map_free(&ids);
    map_free(&seen[0]);
    map_free(&seen[1]);
}

/* Sets are only ever asked for their members, so the counted run's get numbers of their own. */
static int64_t first_free_set(const struct result *result)
{
    int64_t first = 0;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct stored_table *table = stored_tables[i];
        EACH_FIELD (field, table)
            for (size_t row = 0; field->is_region_set && row < rows_in(result, table)->count; row++)
                first = MAX(first, count_add(*number_in(row_at(result, table, row), field), 1, 1));
    }
    return first;
}

void join_warnings(struct result *native, const struct result *counted)
{
    LIST_EACH (warning, counted->warnings) {
        bool is_known = false;
        LIST_EACH (own, native->warnings)
            is_known |= !strcmp(own->text, warning->text);
        if (!is_known)
            result_warn(native, WARNING(warning->code), "In the counted run: %s", warning->text);
    }
}

bool join_counts(struct result *native, struct result *counted, struct error *error)
{
    complete_identities(native);
    complete_identities(counted);
    if (!native->threads.count)
        return fail(error, "the native run measured no process; repeat it");
    if (native->pools.count)
        return fail(error, "the native run's ranks are pooled, so work cannot be matched to them; "
                           "repeat it with " POOL_VARIABLE
                           " above its number of threads, or use `eaves roofline`");
    if (!check_modules(native, counted, error))
        return false;
    struct uniting uniting = {native, counted, .first_set = first_free_set(native)};
    join_warnings(native, counted);
    join_compare_work(native, counted);
    match_threads(&uniting);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (stored_tables[i]->is_joined)
            unite_table(&uniting, stored_tables[i]);
    map_free(&uniting.new_ids);
    struct result_run *run = native->runs.items;
    const struct result_run *other = counted->runs.items;
    run->kind = RUN_JOINED;
    run->complete &= other->complete;
    run->counts_complete = other->counts_complete;
    run->exact_masks = other->exact_masks;
    free(run->counted_region);
    run->counted_region = text_copy(other->counted_region);
    text_append(&run->id, "+%s", other->id);
    join_find_strangers(native);
    return true;
}

void join_machine(struct result *result, const struct result *machine)
{
    struct uniting uniting = {result, .from = machine};
    rows_drop(result, &stored_machines, 0);
    rows_drop(result, &stored_roofs, 0);
    unite_table(&uniting, &stored_machines);
    unite_table(&uniting, &stored_roofs);
    if (machine->runs.items->kind == RUN_MACHINE)
        unite_table(&uniting, &stored_warnings);
    map_free(&uniting.new_ids);
    text_append(&result->runs.items->id, "+%s", machine->runs.items->id);
}

bool join_kept_machine(struct result *result)
{
    const char *model = NULL;
    LIST_EACH (process, result->processes)
        if (process_is_member(process) && !model)
            model = result->nodes.items[process->node].cpu_model;
    struct result machine = {0};
    bool is_kept = model && machine_recall(&machine, model);
    if (is_kept)
        join_machine(result, &machine);
    result_free(&machine);
    return is_kept;
}
