#include "planner/recipe.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/clock_rate.h"
#include "planner/event_table.h"
#include "planner/native.h"

#define DEEPEST_DEFINITION 4
#define MEAN_PREFIX "mean:"
#define THRESHOLD_BITS (UINT64_C(0xff) << 24)
#define TAU_NATIVE_PREFIX "PAPI_NATIVE_"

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

static bool read_units(struct recipe *recipe, struct term term, struct ingredient *ingredient)
{
    bool is_mean = text_starts_with(term.text, MEAN_PREFIX);
    const char *text = term.text + (is_mean ? strlen(MEAN_PREFIX) : 0);
    bool is_offered = unit_ingredient(text, term.instance, ingredient);
    recipe->is_for_socket |= is_offered ? ingredient->kind == SLOT_SOCKET : term.depth > 0;
    recipe->units = MAX(recipe->units, ingredient->units);
    ingredient->is_energy = text_matches(text, "power?(_core)/*", 0);
    if (is_mean && ingredient->sources.count)
        ingredient->factor /= (double)ingredient->sources.count;
    if (!is_offered)
        fail(&recipe->lack, "the kernel does not offer %s here", text);
    return is_offered;
}

/* The table comes first, so a name means the same whatever libpfm4's version. */
static bool add_term(struct recipe *recipe, struct term term)
{
    const struct event_row *row =
        term.depth < DEEPEST_DEFINITION ? event_row_named(term.text) : NULL;
    struct ingredient ingredient = {.factor = 1, .kind = SLOT_THREAD};
    struct plan_source source = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES};
    bool is_encoded = true, is_nominal = !strcmp(term.text, "nominal-cycles");
    if (row && row->definition)
        return add_sum(recipe,
                       (struct term){row->definition, term.factor, term.instance, term.depth + 1});
    if (strchr(term.text, '/')) {
        is_encoded = read_units(recipe, term, &ingredient);
    } else if (!strcmp(term.text, "cpu-microseconds")) {
        ingredient = (struct ingredient){.factor = 1e-3, .kind = SLOT_CPU_CLOCK};
    } else {
        ingredient.is_duration = is_nominal || !strcmp(term.text, "counting-nanoseconds");
        ingredient.factor = is_nominal ? nominal_clock_hz() / 1e9 : 1;
        is_encoded = ingredient.is_duration || read_code(term.text, &source) ||
                     (!(row && row->is_denied) && native_source(term.text, &source));
        *LIST_ADD(ingredient.sources) = source;
    }
    if (!is_encoded && row && row->reason)
        fail(&recipe->lack, "%s", row->reason);
    ingredient.factor *= term.factor;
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
            source->config &= options.config & THRESHOLD_BITS ? ~THRESHOLD_BITS : UINT64_MAX;
            source->config |= options.config;
            source->in_kernel |= options.in_kernel;
        }
    }
}

int recipe_unit_of(const char *counter)
{
    return counter && text_matches(counter, "+([A-Z])+([0-9])@(C+([0-9])|FIX)", FNM_CASEFOLD)
               ? (int)MIN(strtol(strpbrk(counter, "0123456789"), NULL, 10), INT16_MAX)
               : -1;
}

/* LIKWID has one name for the events of DRAM and of HBM, and tells them apart by the counter. */
static char *plain_name(const char *name, const char *counter)
{
    if (text_starts_with(name, TAU_NATIVE_PREFIX))
        return text_copy(name + strlen(TAU_NATIVE_PREFIX));
    bool is_for_hbm = counter && text_starts_with(counter, HBM) && !text_starts_with(name, HBM);
    return text_format("%s%s", is_for_hbm ? HBM "_" : "", name);
}

struct recipe recipe_for(const char *name, const char *counter)
{
    char *plain = plain_name(name, counter);
    struct plan_source options = take_options(plain);
    const struct event_row *row = event_row_named(plain);
    int unit = recipe_unit_of(counter);
    /* The simulated caches have no channels. */
    struct recipe recipe = {row && !strcasecmp(name, plain) ? row->name : NULL,
                            .measure =
                                row && unit < 0 ? measure_named(row->measure) : MEASURE_COUNT};
    recipe.is_encoded = add_term(&recipe, (struct term){plain, 1, unit, 0});
    recipe.is_known = row || recipe.is_encoded;
    /* The core may have another event of the same name. */
    recipe.is_encoded &= unit < 0 || recipe.is_for_socket;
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

text_list recipe_names(void)
{
    text_list names = {0};
    event_table_add_names(&names);
    native_add_names(&names);
    return names;
}
