#include "perfctr/listings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/likwid_helper.h"
#include "perfctr/grids.h"

#define NAME_HEADING "Group name"

/* A user's file that is not sound is listed with its fault. */
static void each_group(text_list files,
                       void (*show)(const struct group *group, const char *summary, int width))
{

    int width = (int)strlen(NAME_HEADING);
    LIST_EACH (file, files)
        width = MAX(width, (int)(strlen(path_base(*file)) - strlen(".txt")));
    show(NULL, NULL, width);
    LIST_EACH (file, files) {
        struct group group;
        struct error error;
        bool is_sound = group_read(&group, *file, &error);
        char *summary = text_for_terminal(is_sound ? group.summary : error.message);
        show(&group, summary, width);
        free(summary);
        group_free(&group);
    }
    text_list_free(&files);
}

static void show_briefly(const struct group *group, const char *summary, int width)
{
    if (group)
        printf("%*s\t%s\n", width, group->name, summary);
    else
        printf("%*s\tDescription\n" RULE, width, NAME_HEADING);
}

void list_groups(void)
{
    each_group(group_files(!counters_obstacle()), show_briefly);
    puts("\nFor NVIDIA GPUs, with -W:");
    each_group(gpu_group_files(), show_briefly);
}

static void print_lines(const char *text)
{
    char *copy = text_copy(text);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && rest;) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        char *harmless = text_for_terminal(line);
        puts(harmless);
        free(harmless);
    }
    free(copy);
}

static void show_for_stand_in(const struct group *group, const char *summary, int width)
{
    (void)width;
    if (!group)
        return;
    printf("%s" LIKWID_SEPARATOR "%s" LIKWID_SEPARATOR, group->name, summary);
    print_lines(group->help);
    fputs(LIKWID_SEPARATOR, stdout);
}

void list_groups_for_stand_in(bool of_gpus)
{
    each_group(of_gpus ? gpu_group_files() : group_files(!counters_obstacle()), show_for_stand_in);
}

/* Its code for this CPU, and how a run would get it here. */
static void print_event(const char *name, const char *counter)
{
    struct recipe recipe = recipe_for(name, counter);
    const char *obstacle = recipe_obstacle(&recipe), *joint = "",
               *stand_in = recipe_stand_in(&recipe);
    printf("%s, ", name);
    for (size_t i = 0; recipe.is_encoded && i < recipe.ingredients.count; i++, joint = " + ") {
        const struct ingredient *ingredient = &recipe.ingredients.items[i];
        const struct plan_source *source = ingredient->sources.items;
        printf(ingredient->factor == 1 ? "%s" : "%s%g * ", joint, ingredient->factor);
        if (source)
            printf("%stype %lu config 0x%lx", ingredient->is_duration ? "the time of " : "",
                   source->type, source->config);
        else
            fputs(ingredient->kind == SLOT_CPU_CLOCK ? "the CPU clock" : "nothing", stdout);
    }
    printf("%s, %s%s\n", recipe.is_encoded ? "" : "no code",
           !obstacle  ? "measured"
           : stand_in ? stand_in
                      : "n/a: ",
           obstacle && !stand_in ? obstacle : "");
    recipe_free(&recipe);
}

void list_events(const char *text)
{
    text_list names = recipe_names();
    puts("Event, code, source");
    LIST_EACH (name, names) {
        struct recipe recipe = recipe_for(*name, NULL);
        if (strcasestr(*name, text) &&
            (recipe.is_encoded || recipe.is_for_socket || recipe.measure != MEASURE_COUNT))
            print_event(*name, NULL);
        recipe_free(&recipe);
    }
    text_list_free(&names);
}

static void print_help(const struct group *group, const char *const *gpu_metrics)
{
    printf("Group %s:\n%s\n\nEvents:\n", group->name, group->summary);
    LIST_EACH (event, group->events) {
        printf("%s = ", event->counter);
        if (gpu_metrics)
            printf("%s, %s\n", event->name, *gpu_metrics++);
        else
            print_event(event->name, event->counter);
    }
    puts(group->metrics.count ? "\nFormulas:" : "");
    LIST_EACH (metric, group->metrics)
        printf("%s = %s\n", metric->label, metric->formula);
    putchar('\n');
    print_lines(group->help);
}

void list_help(const struct planner *planner, const struct gpu_request *gpus)
{
    LIST_EACH (group, planner->groups)
        print_help(group, NULL);
    if (gpus->set)
        print_help(&gpus->group, gpus->metrics);
}
