#include "compare/program.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/places.h"
#include "base/text.h"
#include "segment/launchers.h"

/* In a run that hardly computes, the time went to what waited. */
#define WAITING_WEIGHT 0.01
#define SHELL_WEIGHT 0.1
#define SHELL_START_UP 0.1 /* seconds of CPU; a shell that took less did no work of its own */
#define BRIEF_SHARE 0.05

#define BETWEEN_WORDS " \t\n'\";&|"
#define STARTERS                                                                               \
    "@(env|time|timeout|nice|nohup|stdbuf|setsid|taskset|numactl|hwloc-bind|likwid-pin|xargs|" \
    "apptainer|singularity|starter?(-suid)|squashfuse*|fuse-overlayfs|ch-run|shifter|enroot|"  \
    "podman*|conmon|crun|runc|bwrap|unshare|chroot|mpirun*|mpiexec*|srun|slurmstepd|eaves*)"

/* The processes of one name. */
struct family {
    const struct result_process *first;
    double cpu, elapsed;
};

static const char *executable_of(const struct result *result, const struct result_process *process)
{
    return process->program == NONE ? process->name
                                    : path_base(result->modules.items[process->program].path);
}

static bool is_one_of(const struct result *result, const struct family *family, const char *pattern)
{
    return text_matches(family->first->name, pattern, 0) ||
           text_matches(executable_of(result, family->first), pattern, 0);
}

static struct family heaviest_family(const struct result *result)
{
    LIST(struct family) families = {0};
    struct map places = {0};
    double *cpu = NEW(double, result->processes.count), most = 0;
    LIST_EACH (thread, result->threads)
        cpu[thread->process] += seconds(thread->cpu);
    LIST_EACH (process, result->processes) {
        struct family *family = LIST_AT(families, &places, TEXT_KEY(process->name, 0),
                                        (struct family){.first = process});
        family->cpu += cpu[process - result->processes.items];
        family->elapsed += process->job == NONE ? 0 : seconds(process->elapsed);
    }
    struct family heaviest = {0};
    LIST_EACH (family, families) {
        double weight = is_one_of(result, family, STARTERS) ? 0
                        : is_one_of(result, family, SHELLS)
                            ? SHELL_WEIGHT * fmax(family->cpu - SHELL_START_UP, 0)
                            : family->cpu + WAITING_WEIGHT * family->elapsed + DBL_MIN;
        if (weight > most) {
            most = weight;
            heaviest = *family;
        }
    }
    free(cpu);
    free(families.items);
    map_free(&places);
    return heaviest;
}

/* For each context, the file that Python was running as a script there, or NONE. It is the
 * innermost, because modules such as mpi4py and cProfile start the user's. The caller frees. */
static int64_t *scripts_by_context(const struct result *result)
{
    int64_t *scripts = NEW(int64_t, result->contexts.count);
    bool *is_imported = NEW(bool, result->contexts.count);
    LIST_EACH (context, result->contexts) {
        int64_t id = context - result->contexts.items, parent = context->parent;
        const struct result_function *function = &result->functions.items[context->function];
        is_imported[id] =
            (parent != NONE && is_imported[parent]) || is_import(result, context->function);
        bool is_top = !is_imported[id] && function->file != NONE &&
                      !strcmp(function->name, "<module>") &&
                      result->files.items[function->file].path[0] != '<';
        scripts[id] = is_top ? function->file : parent == NONE ? NONE : scripts[parent];
    }
    free(is_imported);
    return scripts;
}

/* The path of the Python script under which most time was sampled, or NULL. */
static const char *sampled_script(const struct result *result)
{
    int64_t *scripts = scripts_by_context(result), heaviest = NONE;
    double *weights = NEW(double, result->files.count);
    LIST_EACH (sample, result->samples) {
        int64_t script = scripts[sample->context];
        if (script == NONE)
            continue;
        weights[script] += seconds(sample->cpu) + WAITING_WEIGHT * seconds(sample->wall);
        heaviest = heaviest == NONE || weights[script] > weights[heaviest] ? script : heaviest;
    }
    free(scripts);
    free(weights);
    return heaviest == NONE ? NULL : result->files.items[heaviest].path;
}

/* The command's first word after the interpreter's name that fits the pattern, without its folder;
 * or with `takes_next` the word that follows it. NULL if there is none. */
static const char *word_after(const struct analysis *analysis, const char *interpreter,
                              const char *pattern, bool takes_next)
{
    char *rest = analysis_own(analysis, text_copy(analysis->result->runs.items->command));
    bool is_after = false;
    for (const char *word; (word = strtok_r(rest, BETWEEN_WORDS, &rest));) {
        if (is_after && text_matches(word, pattern, 0))
            return takes_next ? strtok_r(rest, BETWEEN_WORDS, &rest) : path_base(word);
        is_after |= text_matches(path_base(word), interpreter, 0);
    }
    return NULL;
}

static bool is_file_of_module(const struct analysis *analysis, const char *file, const char *module)
{
    char *path = analysis_own(analysis, text_format("/%s", module));
    for (char *dot; (dot = strchr(path, '.'));)
        *dot = '/';
    return text_ends_with(file, analysis_text(analysis, "%s.py", path)) ||
           text_ends_with(file, analysis_text(analysis, "%s/__main__.py", path));
}

/* A run that was too short for a sample has only its command to go by. */
static const char *python_program(const struct analysis *analysis)
{
    const char *file = sampled_script(analysis->result);
    const char *module = word_after(analysis, "python*", "-m", true);
    if (!file) {
        const char *first = word_after(analysis, "python*", "@(-m|-c|*.py)", false);
        return !first || !strcmp(first, "-c") ? NULL : !strcmp(first, "-m") ? module : first;
    }
    if (module && is_file_of_module(analysis, file, module))
        return module;
    return text_ends_with(file, "/__main__.py")
               ? path_base(analysis_keep(analysis, path_folder(file)))
               : path_base(file);
}

static const char *script_of(const struct analysis *analysis, const struct family *family)
{
    static const struct {
        const char *interpreter, *scripts;
    } languages[] = {{"julia", "*.jl"},  {"R?(script)", "*.[Rr]"}, {"perl*", "*.pl"},
                     {"ruby*", "*.rb"},  {"java", "*.jar"},        {"node", "*.js"},
                     {"octave*", "*.m"}, {SHELLS, "*.?(ba)sh"}};
    if (is_one_of(analysis->result, family, "python*([0-9.])?([dmt])"))
        return python_program(analysis);
    for (size_t i = 0; i < LENGTH(languages); i++)
        if (is_one_of(analysis->result, family, languages[i].interpreter))
            return word_after(analysis, languages[i].interpreter, languages[i].scripts, false);
    return NULL;
}

/* A script's `date` or `mkdir` is not its program. */
static bool is_only_script(const struct result *result, const struct family *heaviest)
{
    if (heaviest->cpu >= SHELL_START_UP ||
        heaviest->elapsed >= BRIEF_SHARE * seconds(result->runs.items->elapsed))
        return false;
    LIST_EACH (process, result->processes)
        if (is_one_of(result, &(struct family){.first = process}, SHELLS))
            return true;
    return false;
}

const char *program_of(const struct analysis *analysis)
{
    struct family family = heaviest_family(analysis->result);
    if (is_only_script(analysis->result, &family))
        return SCRIPT_NAME;
    if (!family.first)
        return NULL;
    const char *script = script_of(analysis, &family);
    return script ? script : family.first->name;
}
