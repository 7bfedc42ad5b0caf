#include "perfctr/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/events.h"
#include "base/text.h"
#include "machine/clock_rate.h"
#include "machine/cpu_model.h"
#include "merge/review.h"
#include "planner/family.h"
#include "segment/launchers.h"

static char *expand(const char *pattern)
{
    char host[HOST_NAME_MAX + 1] = "", *path = text_copy("");
    const char *job = getenv("SLURM_JOB_ID") ? getenv("SLURM_JOB_ID") : getenv("PBS_JOBID");
    gethostname(host, HOST_NAME_MAX);
    for (const char *at = pattern; *at; at++) {
        bool is_field = at[0] == '%' && at[1] && strchr("hpjr", at[1]);
        at += is_field;
        if (!is_field)
            text_append(&path, "%c", *at);
        else if (*at == 'h' || *at == 'j')
            text_append(&path, "%s", *at == 'h' ? host : job ? job : "X");
        else
            text_append(&path, "%d", *at == 'p' ? getpid() : launched_task().rank);
    }
    return path;
}

static grid_printer *printer_for(const char *path, bool is_csv)
{
    const char *suffix = path ? strrchr(path_base(path), '.') : NULL;
    if (!path || (suffix && !strcasecmp(suffix, ".txt")))
        return is_csv ? print_as_csv : print_as_text;
    if (suffix && !strcasecmp(suffix, ".json"))
        return print_as_json;
    return suffix && !strcasecmp(suffix, ".xml") ? print_as_xml : print_as_csv;
}

static void describe_cpu(struct perfctr_output *output)
{
    char model[CPU_MODEL_SIZE];
    cpu_model_read(model);
    char *numbers = strrchr(model, '(');
    snprintf(output->name, sizeof output->name, "%.*s", numbers ? (int)(numbers - 1 - model) : 0,
             model);
    snprintf(output->clock, sizeof output->clock, nominal_clock_hz() > 0 ? "%.2f GHz" : "n/a",
             nominal_clock_hz() / 1e9);
    output->cpu = (struct cpu_description){{{"CPU name:", output->name},
                                            {"CPU type:", family_of_this_cpu()->title},
                                            {"CPU clock:", output->clock}}};
}

static bool refuse(const struct perfctr_output *output, struct error *error)
{
    return fail(error, "cannot write %s: %s; choose another place with -o FILE",
                output->path ? output->path : "the tables", strerror(errno));
}

bool perfctr_output_open(struct perfctr_output *output, const char *pattern, bool is_csv,
                         struct error *error)
{
    output->path = pattern ? expand(pattern) : NULL;
    if (output->path && text_ends_with(output->path, RESULT_SUFFIX))
        return fail(error, "-o takes a file for the tables; `eaves run -g` writes a result");
    output_open_in_place(&output->file, output->path, "we");
    output->stream = output->file.stream;
    output->print = printer_for(output->path, is_csv);
    if (!output->stream)
        return refuse(output, error);
    describe_cpu(output);
    if (output->print == print_as_text)
        print_cpu(output->stream, &output->cpu);
    fflush(output->stream);
    return true;
}

/* Notes follow the tables as text, and stay out of a file that a program will read. */
static void note(const struct perfctr_output *output, char *owned)
{
    char *harmless = text_for_terminal(owned);
    if (output->print == print_as_text)
        fprintf(output->stream, "Note: %s\n", harmless);
    else
        say("%s", owned);
    free(harmless);
    free(owned);
}

/* What there is to say of an event, in any sheet; or NULL. */
static const char *remark_on(const struct plan *plan, const struct plan_event *event,
                             const sheet_list *sheets)
{
    const struct plan_slot *slot = plan_first_slot(plan, event);
    const char *remark = event->reason[0] ? event->reason : NULL;
    LIST_EACH (sheet, *sheets) {
        LIST_EACH (column, sheet->columns) {
            const struct event_value *value = &column->values[event - plan->events.items];
            bool is_expected = value->doubt == DOUBT_NOT_OPEN && slot && slot->kind == SLOT_SOCKET;
            if (sheet->group == event->group && !event->reason[0] && value->doubt && !is_expected)
                remark = doubt_text(value->doubt);
        }
    }
    return remark;
}

static bool was_scaled(const struct plan *plan, const struct plan_event *event,
                       const sheet_list *sheets)
{
    LIST_EACH (sheet, *sheets)
        LIST_EACH (column, sheet->columns)
            if (!column->values[event - plan->events.items].doubt &&
                column->values[event - plan->events.items].running < 1)
                return true;
    return false;
}

static void note_events(const struct perfctr_output *output, const struct plan *plan,
                        const sheet_list *sheets)
{
    const char *remarks[MOST_EVENTS];
    char *scaled = NULL;
    for (size_t i = 0; i < plan->events.count; i++) {
        remarks[i] = remark_on(plan, &plan->events.items[i], sheets);
        if (was_scaled(plan, &plan->events.items[i], sheets))
            text_append(&scaled, "%s%s", scaled ? ", " : "", plan->events.items[i].name);
    }
    for (size_t i = 0; i < plan->events.count; i++) {
        const char *remark = remarks[i];
        char *names = NULL;
        for (size_t k = i; remark && k < plan->events.count; k++) {
            if (remarks[k] && !strcmp(remarks[k], remark)) {
                text_append(&names, "%s%s", names ? ", " : "", plan->events.items[k].name);
                remarks[k] = NULL;
            }
        }
        if (names)
            note(output, text_format("n/a, because %s: %s", remark, names));
        free(names);
    }
    if (scaled)
        note(output, text_format("multiplexed, and scaled up to the whole time: %s", scaled));
    free(scaled);
}

/* The plan's notes came before the program. Under a launcher, each rank measures only itself. */
static bool is_news(const struct result_warning *warning)
{
    return strcmp(warning->code, PLAN_NOTE_CODE) != 0 &&
           (launched_task().size <= 1 || strcmp(warning->code, MISSING_RANKS_CODE) != 0);
}

void perfctr_output_print(struct perfctr_output *output, const struct plan *plan,
                          const sheet_list *sheets, const struct result *result)
{
    grid_list blocks = {0};
    grids_add(&blocks, plan, sheets, output->options);
    LIST_EACH (block, output->of_gpus)
        *LIST_ADD(blocks) = *block;
    free(output->of_gpus.items);
    output->print(output->stream, &output->cpu, &blocks);
    grids_free(&blocks);
    if (sheets->count && plan_measures(plan))
        note(output, text_copy("events were counted in software, which slows the program: rates "
                               "are lower bounds"));
    if (sheets->count && plan_measures(plan) & ~EXACT_MEASURES)
        note(
            output,
            text_copy(
                "cache and memory events were simulated, for each thread and without prefetching"));
    if (sheets->count)
        note_events(output, plan, sheets);
    fflush(output->stream);
    for (size_t i = 0; result && i < result->warnings.count; i++)
        if (is_news(&result->warnings.items[i]))
            say("%s", result->warnings.items[i].text);
}

bool perfctr_output_close(struct perfctr_output *output, struct error *error)
{
    bool has_failed = output->stream && !output_close(&output->file);
    if (has_failed)
        refuse(output, error);
    free(output->path);
    return !has_failed;
}
