#include "planner/recipe.h"

#include <ctype.h>
#include <fnmatch.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/installation.h"
#include "base/text.h"
#include "machine/clock_rate.h"
#include "planner/family.h"

#define DEEPEST_DEFINITION 4
#define TAU_NATIVE_PREFIX "PAPI_NATIVE_"

/* The words of each line of events.txt: a name, a measure, and then "family=definition". */
static LIST(text_list) rows;

static void load_rows(void)
{
    char *path = installation_data("events.txt"), *line = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "re");
    while (file && getline(&line, &size, file) > 0) {
        text_list words = {0};
        for (char *rest = line, *word; line[0] != '#' && (word = strsep(&rest, " \n"));)
            if (*word)
                *LIST_ADD(words) = text_copy(word);
        if (words.count >= 2)
            *LIST_ADD(rows) = words;
        else
            text_list_free(&words);
    }
    if (file)
        fclose(file);
    free(line);
    free(path);
    pfm_initialize();
}

static const text_list *row_named(const char *name)
{
    if (!rows.count)
        load_rows();
    LIST_EACH (row, rows)
        if (!strcasecmp(row->items[0], name))
            return row;
    return NULL;
}

static const char *definition_in(const text_list *row)
{
    for (const char *const *family = family_of_this_cpu()->names; *family; family++)
        for (size_t i = 2; i < row->count; i++)
            if (text_starts_with(row->items[i], *family) && row->items[i][strlen(*family)] == '=')
                return row->items[i] + strlen(*family) + 1;
    return NULL;
}

/* Only the thread's own code is counted, which needs no privilege. */
static bool ask_libpfm(const char *name, struct plan_source *source)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS)
        return false;
    *source = (struct plan_source){attributes.type, attributes.config, attributes.config1,
                                   attributes.config2, .in_kernel = !attributes.exclude_kernel};
    return true;
}

/* LIKWID joins an event and its unit mask with an underscore, where libpfm4 has a colon. */
static bool ask_libpfm_loosely(const char *name, struct plan_source *source)
{
    char *copy = text_copy(name);
    bool is_found = ask_libpfm(copy, source);
    for (size_t i = strlen(copy); !is_found && !strchr(name, ':') && i--;) {
        if (copy[i] == '_') {
            copy[i] = ':';
            is_found = ask_libpfm(copy, source);
            copy[i] = '_';
        }
    }
    free(copy);
    return is_found;
}

static bool read_code(const char *text, struct plan_source *source)
{
    static const struct {
        const char *prefix;
        struct plan_source source;
    } forms[] = {
        {"r", {.type = PERF_TYPE_RAW}},
        {"hardware:", {.type = PERF_TYPE_HARDWARE}},
        {"software:", {.type = PERF_TYPE_SOFTWARE}},
        {"kernel:", {.type = PERF_TYPE_SOFTWARE, .in_kernel = true}},
    };
    for (size_t i = 0; i < LENGTH(forms); i++) {
        const char *digits =
            text_starts_with(text, forms[i].prefix) ? text + strlen(forms[i].prefix) : "";
        if (text_matches(digits, "+([0-9a-fA-F])", 0) && strlen(digits) <= 16) {
            *source = forms[i].source;
            source->config = strtoull(digits, NULL, 16);
            return true;
        }
    }
    return false;
}

struct term {
    const char *text;
    double factor;
    int instance, depth;
};

static bool add_sum(struct recipe *recipe, struct term sum);

static bool add_term(struct recipe *recipe, struct term term)
{
    const text_list *row = term.depth < DEEPEST_DEFINITION ? row_named(term.text) : NULL;
    struct ingredient ingredient = {.factor = 1, .kind = SLOT_THREAD};
    struct plan_source source = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES};
    bool is_encoded = true;
    if (row) {
        term.text = definition_in(row);
        term.depth++;
        return term.text && add_sum(recipe, term);
    }
    if (strchr(term.text, '/')) {
        recipe->is_for_socket |= term.depth > 0;
        is_encoded = unit_ingredient(term.text, term.instance, &ingredient);
    } else if (!strcmp(term.text, "cpu-microseconds")) {
        ingredient = (struct ingredient){.factor = 1e-3, .kind = SLOT_CPU_CLOCK};
    } else {
        ingredient.is_duration = !strcmp(term.text, "nominal-cycles");
        ingredient.factor = ingredient.is_duration ? nominal_clock_hz() / 1e9 : 1;
        is_encoded = ingredient.is_duration || read_code(term.text, &source) ||
                     ask_libpfm_loosely(term.text, &source);
        *LIST_ADD(ingredient.sources) = source;
    }
    ingredient.factor *= term.factor;
    recipe->is_for_socket |= ingredient.kind == SLOT_SOCKET && is_encoded;
    *LIST_ADD(recipe->ingredients) = ingredient;
    return is_encoded;
}

/* As "A+2*B". */
static bool add_sum(struct recipe *recipe, struct term sum)
{
    char *copy = text_copy(sum.text);
    bool is_encoded = true;
    for (char *rest = copy, *text; is_encoded && (text = strsep(&rest, "+"));) {
        const char *times = strchr(text, '*');
        is_encoded = add_term(recipe, (struct term){times ? times + 1 : text,
                                                    sum.factor * (times ? strtod(text, NULL) : 1),
                                                    sum.instance, sum.depth});
    }
    free(copy);
    return is_encoded;
}

/* Takes LIKWID's options off the end of a name. They are bits of x86's event selector. */
static struct plan_source take_options(char *name)
{
    static const struct {
        const char *name;
        int bit;
    } options[] = {
        {"EDGEDETECT", 18}, {"ANYTHREAD", 21}, {"INVERT", 23}, {"THRESHOLD", 24}, {"KERNEL", -1}};
    struct plan_source bits = {0};
    for (char *colon; (colon = strrchr(name, ':'));) {
        size_t length = strcspn(colon + 1, "="), i = 0;
        while (i < LENGTH(options) && (strlen(options[i].name) != length ||
                                       strncasecmp(colon + 1, options[i].name, length) != 0))
            i++;
        if (i == LENGTH(options))
            break;
        uint64_t value = colon[1 + length] ? strtoull(colon + 2 + length, NULL, 0) & 0xff : 1;
        bits.in_kernel |= options[i].bit < 0 && value;
        bits.config |= options[i].bit < 0 ? 0 : value << options[i].bit;
        *colon = '\0';
    }
    return bits;
}

static void apply_options(struct recipe *recipe, struct plan_source options)
{
    if (options.config || options.in_kernel)
        recipe->measure = MEASURE_COUNT;
    LIST_EACH (ingredient, recipe->ingredients) {
        LIST_EACH (source, ingredient->sources) {
            recipe->is_encoded &= !options.config || source->type == PERF_TYPE_RAW;
            source->config |= options.config;
            source->in_kernel |= options.in_kernel;
        }
    }
}

static int instance_of(const char *counter)
{
    return counter && text_matches(counter, "@(MBOX|UMC)+([0-9])C+([0-9])", FNM_CASEFOLD)
               ? (int)strtol(strpbrk(counter, "0123456789"), NULL, 10)
               : -1;
}

struct recipe recipe_for(const char *name, const char *counter)
{
    char *plain = text_copy(
        name + (text_starts_with(name, TAU_NATIVE_PREFIX) ? strlen(TAU_NATIVE_PREFIX) : 0));
    struct plan_source options = take_options(plain);
    const text_list *row = row_named(plain);
    struct recipe recipe = {row && !strcasecmp(name, plain) ? row->items[0] : NULL,
                            .measure = row ? measure_named(row->items[1]) : MEASURE_COUNT};
    recipe.is_encoded = add_term(&recipe, (struct term){plain, 1, instance_of(counter), 0});
    recipe.is_known = row || recipe.is_encoded;
    apply_options(&recipe, options);
    free(plain);
    return recipe;
}

void recipe_free(struct recipe *recipe)
{
    LIST_EACH (ingredient, recipe->ingredients)
        free(ingredient->sources.items);
    free(recipe->ingredients.items);
}

static void add_native_names(text_list *names, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    size_t before = names->count;
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            *LIST_ADD(*names) = text_format("%s:%s", event.name, mask.name);
    }
    if (names->count == before)
        *LIST_ADD(*names) = text_copy(event.name);
}

text_list recipe_names(bool native_too)
{
    text_list names = {0};
    row_named("");
    LIST_EACH (row, rows)
        *LIST_ADD(names) = text_copy(row->items[0]);
    for (int unit = 0; native_too && unit < PFM_PMU_MAX; unit++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info(unit, &info) == PFM_SUCCESS && info.is_present &&
            info.type == PFM_PMU_TYPE_CORE)
            for (int index = info.first_event; index != -1; index = pfm_get_event_next(index))
                add_native_names(&names, index);
    }
    return names;
}
