/* Events of the units that the kernel describes in sysfs: memory controllers, energy and so on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "planner/recipe.h"

#define LONGEST_LINE 4096 /* a unit may list each core */

static const char *units_folder(void)
{
    const char *folder = getenv(UNITS_VARIABLE);
    return folder ? folder : "/sys/bus/event_source/devices";
}

static bool read_line(char line[LONGEST_LINE], const char *unit, const char *folder,
                      const char *name)
{
    char *path = text_format("%s/%s/%s%s", units_folder(), unit, folder, name);
    bool has_line = file_first_line(path, line, LONGEST_LINE);
    free(path);
    return has_line;
}

/* A format is as "config1:0-7,32-35". */
static bool set_field(struct plan_source *source, const char *unit, char *term)
{
    char format[LONGEST_LINE], *sign = strchr(term, '=');
    uint64_t value = sign ? strtoull(sign + 1, NULL, 0) : 1;
    if (sign)
        *sign = '\0';
    const char *bits = read_line(format, unit, "format/", term) ? strchr(format, ':') : NULL;
    if (!bits)
        return false;
    uint64_t *word = text_starts_with(format, "config1")   ? &source->config1
                     : text_starts_with(format, "config2") ? &source->config2
                                                           : &source->config;
    id_list places = {0};
    text_read_ranges(bits + 1, &places);
    LIST_EACH (place, places) {
        *word |= (value & 1) << *place % 64;
        value >>= 1;
    }
    free(places.items);
    return !value;
}

static bool add_unit(const char *unit, const char *event, struct ingredient *ingredient)
{
    char line[LONGEST_LINE], terms[LONGEST_LINE], *scale = text_format("%s.scale", event);
    if (read_line(line, unit, "events/", scale))
        ingredient->factor = strtod(line, NULL);
    free(scale);
    if (!read_line(terms, unit, "events/", event))
        snprintf(terms, sizeof terms, "%s", event);
    bool is_sound = read_line(line, unit, "", "type");
    struct plan_source source = {.type = strtoul(line, NULL, 10)};
    for (char *rest = terms, *term; is_sound && (term = strsep(&rest, ","));)
        is_sound = set_field(&source, unit, term);

    id_list cpus = {0};
    source.in_kernel = read_line(line, unit, "", "cpumask") && text_read_ranges(line, &cpus);
    ingredient->kind = source.in_kernel ? SLOT_SOCKET : SLOT_THREAD;
    for (size_t i = 0; is_sound && i < MAX(cpus.count, 1); i++) {
        source.cpu = cpus.count ? (uint64_t)cpus.items[i] : 0;
        *LIST_ADD(ingredient->sources) = source;
    }
    free(cpus.items);
    return is_sound;
}

struct unit {
    const char *name;
    long number;
    char cpus[LONGEST_LINE];
};
typedef LIST(struct unit) unit_list;

/* The kernel numbers units of one kind, as "uncore_imc_3". */
static unit_list units_among(const text_list *names, size_t kind_length)
{
    unit_list units = {0};
    LIST_EACH (name, *names) {
        char *end = *name + kind_length;
        struct unit unit = {*name, .number = *end == '_' ? strtol(end + 1, &end, 10) : 0};
        if (!*end) {
            read_line(unit.cpus, *name, "", "cpumask");
            *LIST_ADD(units) = unit;
        }
    }
    return units;
}

/* Intel's units each span all sockets. AMD's belong to one, and their numbers run on. */
static long number_in_socket(const unit_list *units, const struct unit *unit)
{
    long first = 0;
    LIST_EACH (other, *units)
        if (other->number < unit->number && strcmp(other->cpus, unit->cpus) != 0)
            first = MAX(first, other->number + 1);
    return unit->number - first;
}

bool unit_ingredient(const char *text, int instance, struct ingredient *ingredient)
{
    size_t length = strcspn(text, "/");
    if (!length || !text[length] || !text_ends_with(text + length + 1, "/"))
        return false;
    char *kind = text_format("%.*s", (int)length, text);
    char *event = text_format("%.*s", (int)(strlen(text) - length - 2), text + length + 1);
    text_list names = folder_names(units_folder(), kind);
    unit_list units = units_among(&names, length);
    bool is_sound = units.count;
    *ingredient = (struct ingredient){.factor = 1, .kind = SLOT_SOCKET};
    LIST_EACH (unit, units) {
        long number = number_in_socket(&units, unit);
        ingredient->units = MAX(ingredient->units, (int)number + 1);
        if (instance < 0 || number == instance)
            is_sound &= add_unit(unit->name, event, ingredient);
    }
    free(units.items);
    text_list_free(&names);
    free(kind);
    free(event);
    return is_sound && (ingredient->kind == SLOT_SOCKET || ingredient->sources.count == 1);
}
