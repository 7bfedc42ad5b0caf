#include "merge/join.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/machine.h"
#include "result/unite.h"

/* Results of version 1 have none, nor do labels and files that could not be read. */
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
    bool knows_programs = native->processes.count && native->processes.items->program != NONE;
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
        if (knows_programs && is_program_of_member(counted, module - counted->modules.items))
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
        *united_id(uniting, "threads", thread - uniting->from->threads.items) = MAX(twin, 0);
    }
    free(processes);
    map_free(&ids);
    map_free(&seen[0]);
    map_free(&seen[1]);
}

/* Sets are only ever asked for their members, so the counted run's get numbers of their own. */
static void add_work(struct uniting *uniting)
{
    struct result *into = uniting->into;
    size_t first_member = into->region_members.count;
    int64_t first_set = 0;
    LIST_EACH (member, into->region_members)
        first_set = MAX(first_set, member->region_set + 1);
    LIST_EACH (sample, into->samples)
        first_set = MAX(first_set, sample->region_set + 1);
    LIST_EACH (sample, into->event_samples)
        first_set = MAX(first_set, sample->region_set + 1);
    LIST_EACH (time, into->site_times)
        first_set = MAX(first_set, time->region_set + 1);
    LIST_EACH (call, into->gpu_calls)
        first_set = MAX(first_set, call->region_set + 1);
    LIST_EACH (operation, into->gpu_operations)
        first_set = MAX(first_set, operation->region_set + 1);
    unite_table(uniting, "region_members", NULL);
    unite_table(uniting, "work", NULL);
    for (size_t i = first_member; i < into->region_members.count; i++)
        into->region_members.items[i].region_set += first_set;
    LIST_EACH (row, into->work)
        row->region_set += first_set;
}

void join_warnings(struct result *native, const struct result *counted)
{
    LIST_EACH (warning, counted->warnings) {
        bool is_known = false;
        LIST_EACH (own, native->warnings)
            is_known |= !strcmp(own->text, warning->text);
        if (!is_known)
            result_warn(native, "In the counted run: %s", warning->text);
    }
}

bool join_counts(struct result *native, struct result *counted, struct error *error)
{
    static const char *const shared[][2] = {
        {"modules", "identity"},
        {"files", "path"},
        {"functions", "name module file"},
        {"loops", "parent function file line address"},
        {"loop_parts", "loop kind address has_trips"},
        {"contexts", "parent function file line inlined part"},
        {"regions", "name"},
        {"source_lines", "file line"},
        {"kernels", "name"},
    };
    static const char *const traced[] = {"traces", "traced_loops", "dependences", "accesses",
                                         "gpu_counts"};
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
    struct uniting uniting = {native, counted, {0}};
    join_warnings(native, counted);
    join_compare_work(native, counted);
    for (size_t i = 0; i < LENGTH(shared); i++)
        unite_table(&uniting, shared[i][0], shared[i][1]);
    match_threads(&uniting);
    add_work(&uniting);
    for (size_t i = 0; i < LENGTH(traced); i++)
        unite_table(&uniting, traced[i], NULL);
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
    struct uniting uniting = {result, machine, {0}};
    LIST_EACH (old, result->machines) {
        free(old->cpu_model);
        free(old->host);
        free(old->instruction_set);
    }
    result->machines.count = result->roofs.count = 0;
    unite_table(&uniting, "machines", NULL);
    unite_table(&uniting, "roofs", NULL);
    if (machine->runs.items->kind == RUN_MACHINE)
        unite_table(&uniting, "warnings", NULL);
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
