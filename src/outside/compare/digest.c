#include "compare/digest.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/hotspots.h"
#include "analysis/loops.h"
#include "base/text.h"
#include "compare/program.h"

#define KEEP(text) text_list_copy(&digest->texts, text)
#define FORMAT(...) text_list_format(&digest->texts, __VA_ARGS__)

static int64_t main_program(const struct result *result)
{
    LIST_EACH (process, result->processes)
        if (process->job != NONE)
            return process->program;
    return NONE;
}

static double *busiest_threads(const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    double *busiest = NEW(double, result->functions.count);
    struct map sums = {0};
    LIST_EACH (sample, result->samples) {
        if (!selects(analysis, sample->thread, sample->region_set))
            continue;
        int64_t function = result->contexts.items[sample->context].function;
        int64_t *sum = map_at(&sums, KEY(sample->thread, function));
        *sum = count_add(MAX(*sum, 0), sample->cpu, 1);
        busiest[function] =
            fmax(busiest[function], seconds(*sum / result_thread_weight(result, sample->thread)));
    }
    map_free(&sums);
    return busiest;
}

static struct part part_of(struct digest *digest, const struct analysis *analysis, int64_t function,
                           struct place place, const struct weight *self,
                           const struct work_figures *work)
{
    const struct result *result = analysis->result;
    const struct result_function *stored = &result->functions.items[function];
    const struct result_module *module = &result->modules.items[stored->module];
    struct part part = {
        .place = {KEEP(place.function), KEEP(place.file), place.line},
        .is_code = stored->kind == FUNCTION_CODE,
        .is_system = is_system_library(result, function),
        .is_borrowed = stored->module != main_program(result) && !is_own_code(result, function),
        .is_own_script = is_script(result, function) && is_own_code(result, function),
        .is_spinning = stored->kind == FUNCTION_OPENMP,
        .time = self->cpu,
        .error = fmax(sampling_error_of(analysis, self), 0),
        .flops = work->is_whole > 0 ? work->flops : NONE,
        .instructions = work->is_whole > 0 ? work->instructions : NONE};
    if (strstr(stored->name, "+0x")) {
        part.module =
            stored->module == main_program(result) ? "the program" : KEEP(path_base(module->path));
        part.build = KEEP(module->identity   ? module->identity
                          : module->build_id ? module->build_id
                                             : "");
    }
    return part;
}

static void add_part(struct part *sum, const struct part *part)
{
    sum->time += part->time;
    sum->busiest += part->busiest;
    sum->error = hypot(sum->error, part->error);
    sum->flops = sum->flops == NONE ? part->flops : add_counts(sum->flops, MAX(part->flops, 0));
    sum->instructions = sum->instructions == NONE
                            ? part->instructions
                            : add_counts(sum->instructions, MAX(part->instructions, 0));
}

/* Functions go by name alone, because files and libraries are renamed between builds. */
static void merge_namesakes(part_list *parts)
{
    struct map places = {0};
    size_t count = 0;
    LIST_EACH (part, *parts) {
        int64_t *place = map_at(&places, TEXT_KEY(part->keys[0], 0));
        if (*place == NONE)
            parts->items[ *place = (int64_t)count++] = *part;
        else
            add_part(&parts->items[*place], part);
    }
    parts->count = count;
    map_free(&places);
}

static void add_functions(struct digest *digest, const struct analysis *analysis)
{
    double *busiest = busiest_threads(analysis);
    LIST_EACH (row, *functions_of(analysis)) {
        if (row->self.cpu <= 0 && row->work.instructions == NONE)
            continue;
        struct part part =
            part_of(digest, analysis, row->function, row->place, &row->self, &row->work);
        part.name = part.place.function;
        part.keys[0] =
            part.module ? FORMAT("%s%s", part.module, strstr(part.name, "+0x")) : part.name;
        part.busiest = busiest[row->function];
        *LIST_ADD(digest->functions) = part;
    }
    merge_namesakes(&digest->functions);
    free(busiest);
}

static const char *squeezed(struct digest *digest, const char *function, const char *text)
{
    char *key = text_format("%s\n%s", function, text), *end = key;
    for (const char *at = key; *at; at++)
        if (!strchr(" \t\r", *at))
            *end++ = *at;
    *end = '\0';
    return *LIST_ADD(digest->texts) = key;
}

/* Lines move between builds. So a loop is known by its first line's text, else by its distance from
 * the start of its function, else as the only one left at its depth. */
static void add_loops(struct digest *digest, const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    struct map lines = {0};
    LIST_EACH (line, result->source_lines)
        *map_at(&lines, KEY(line->file, line->line)) = line - result->source_lines.items;
    LIST_EACH (row, loops_of(analysis)->rows) {
        const struct result_loop *loop = &result->loops.items[row->id];
        const struct result_function *function = &result->functions.items[loop->function];
        int64_t line = map_get(&lines, KEY(loop->file, loop->line));
        struct part part =
            part_of(digest, analysis, loop->function, row->place, &row->self, &row->work);
        part.name = KEEP(row->name);
        part.keys[0] =
            line == NONE ? NULL
                         : squeezed(digest, function->name, result->source_lines.items[line].text);
        part.keys[1] = loop->line == NONE
                           ? FORMAT("%s\nat %ld", function->name, loop->address - function->address)
                           : FORMAT("%s\n%ld", function->name, loop->line - function->line);
        part.keys[2] = FORMAT("%s\n%ld", function->name, row->depth);
        *LIST_ADD(digest->loops) = part;
    }
    map_free(&lines);
}

static const char *size_of(struct digest *digest)
{
    int64_t ranks = digest->run.ranks, threads = digest->run.threads;
    if (!ranks)
        return FORMAT("%ld thread%s", threads, text_plural(threads));
    return threads % ranks ? FORMAT("%ld/%ld", threads, ranks)
                           : FORMAT("%ldx%ld", ranks, threads / ranks);
}

static void describe(struct digest *digest, const struct subject *subject)
{
    const struct analysis *analysis = &subject->analysis;
    const struct result *result = analysis->result;
    const struct run_row *run = &subject->run;
    digest->started = result->runs.items->started;
    digest->tags = KEEP(tags_text(analysis));
    digest->label = digest->tags ? digest->tags : path_base(digest->path);
    digest->program = KEEP(program_of(analysis));
    digest->cpu_model = result->nodes.count
                            ? KEEP(result->nodes.items[result->processes.items->node].cpu_model)
                            : NULL;
    digest->run = (struct run_row){.command = KEEP(run->command),
                                   .started = KEEP(run->started),
                                   .kind = run->kind,
                                   .complete = run->complete,
                                   .exit_code = run->exit_code,
                                   .times_perturbed = run->times_perturbed,
                                   .ranks = run->ranks,
                                   .nodes = run->nodes,
                                   .threads = MAX(run->threads, 1),
                                   .samples = run->samples,
                                   .elapsed_s = run->elapsed_s,
                                   .cpu_s = run->cpu_s,
                                   .sample_period_s = run->sample_period_s,
                                   .work = run->work};
    digest->size = size_of(digest);
}

struct digest digest_of(struct subject *subject, const char *path, const char *experiment)
{
    struct digest own = {.has_samples = !subject->is_talp}, *digest = &own;
    digest->path = *LIST_ADD(digest->texts) = text_valid(path);
    digest->experiment = *LIST_ADD(digest->texts) = text_valid(experiment);
    describe(digest, subject);
    LIST_EACH (region, subject->regions) {
        struct region_row *row = LIST_ADD(digest->regions);
        *row = *region;
        row->name = KEEP(region->name);
        row->events = (struct event_figures){0};
    }
    if (digest->has_samples) {
        add_functions(digest, &subject->analysis);
        add_loops(digest, &subject->analysis);
    }
    return own;
}

void digest_free(struct digest *digest)
{
    free(digest->regions.items);
    free(digest->functions.items);
    free(digest->loops.items);
    text_list_free(&digest->texts);
}

const struct region_row *digest_region(const struct digest *digest, const char *name)
{
    LIST_EACH (region, digest->regions)
        if (!strcmp(region->name, name))
            return region;
    return NULL;
}

static void fold_nameless(struct digest *digest, struct map *builds)
{
    size_t kept = 0;
    LIST_EACH (part, digest->functions)
        if (part->module && map_get(builds, TEXT_KEY(part->module, 0)) > 0)
            part->name = part->keys[0] = FORMAT("[nameless functions of %s]", part->module);
    merge_namesakes(&digest->functions);
    LIST_EACH (part, digest->loops)
        if (!part->module || map_get(builds, TEXT_KEY(part->module, 0)) <= 0)
            digest->loops.items[kept++] = *part;
    digest->loops.count = kept;
}

void digests_fold_nameless(struct digest *digests, size_t count)
{
    /* For each module, how many builds there are beyond the first. */
    struct map builds = {0}, seen = {0};
    for (struct digest *digest = digests; digest < digests + count; digest++)
        LIST_EACH (part, digest->functions)
            if (part->module &&
                !++*map_at(&seen, TEXT_KEY(FORMAT("%s\n%s", part->module, part->build), 0)))
                ++*map_at(&builds, TEXT_KEY(part->module, 0));
    for (struct digest *digest = digests; digest < digests + count; digest++)
        fold_nameless(digest, &builds);
    map_free(&builds);
    map_free(&seen);
}

#define AMBIGUOUS (-2)

/* Each key's place among the parts that have no partner yet. */
static struct map free_parts(const part_list *parts, const int64_t *partners, int key)
{
    struct map places = {0};
    for (size_t i = 0; i < parts->count; i++) {
        const char *text = parts->items[i].keys[key];
        int64_t *place = text && partners[i] == NONE ? map_at(&places, TEXT_KEY(text, 0)) : NULL;
        if (place)
            *place = *place == NONE ? (int64_t)i : AMBIGUOUS;
    }
    return places;
}

int64_t *match_parts(const part_list *from, const part_list *to)
{
    int64_t *sources = memset(NEW(int64_t, to->count), 0xff, to->count * sizeof *sources);
    int64_t *targets = memset(NEW(int64_t, from->count), 0xff, from->count * sizeof *targets);
    for (int key = 0; key < MATCH_KEYS; key++) {
        struct map earlier = free_parts(from, targets, key), later = free_parts(to, sources, key);
        for (int64_t i = 0; i < (int64_t)to->count; i++) {
            struct map_key text = TEXT_KEY(to->items[i].keys[key], 0);
            if (text.text && map_get(&later, text) == i && map_get(&earlier, text) >= 0)
                targets[sources[i] = map_get(&earlier, text)] = i;
        }
        map_free(&earlier);
        map_free(&later);
    }
    free(targets);
    return sources;
}
