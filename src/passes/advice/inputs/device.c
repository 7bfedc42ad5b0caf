#include "passes/advice/inputs/device.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"

#define LARGEST_FILE 65536
#define LONGEST_NAME 40
#define BLANKS " \t\r\n"
#define SHARED_MEMORY "shared"

static const struct key {
    const char *name;
    size_t offset;
    double unit; /* 0 for the name */
} keys[] = {
    {"name", 0, 0},
    {"dp_tflops", offsetof(struct result_device, dp_flops), 1e12},
    {"sp_tflops", offsetof(struct result_device, sp_flops), 1e12},
    {"memory_gb", offsetof(struct result_device, memory), 1e9},
    {"memory_gb_per_s", offsetof(struct result_device, bandwidth), 1e9},
    {"link_gb_per_s", offsetof(struct result_device, link_bandwidth), 1e9},
    {"launch_us", offsetof(struct result_device, launch_seconds), 1e-6},
    {"threads", offsetof(struct result_device, threads), 1},
};

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static bool set_value(struct result_device *device, const struct key *key, const char *value,
                      struct error *error)
{
    char *end = NULL;
    double number = strtod(value, &end), *field = (double *)((char *)device + key->offset);
    if (!key->unit && (!*value || strlen(value) > LONGEST_NAME))
        return fail(error, "a name has 1 to %d bytes", LONGEST_NAME);
    if (!key->unit)
        device->name = text_valid(value);
    else if (field == &device->link_bandwidth && !strcasecmp(value, SHARED_MEMORY))
        *field = NAN;
    else if (*end || !(number >= 1e-6 && number <= 1e12))
        return fail(error, "%s takes a positive number such as 9.7, with no unit, not \"%.60s\"",
                    key->name, value);
    else if (field == &device->threads && strpbrk(value, ".,"))
        return fail(error,
                    "threads takes a whole number with no separator, such as 27648, not \"%.60s\"",
                    value);
    else
        *field = number * key->unit;
    return true;
}

static bool read_line(char *line, struct result_device *device, unsigned *seen, struct error *error)
{
    line[strcspn(line, "#")] = '\0';
    char *equals = strchr(line, '=');
    if (!equals)
        return !*trimmed(line) || fail(error, "there is no \"=\"; write KEY = VALUE");
    *equals = '\0';
    struct nearest nearest = {.wanted = trimmed(line)};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        nearest_consider(&nearest, keys[i].name);
        if (strcasecmp(nearest.wanted, keys[i].name) != 0)
            continue;
        if (*seen >> i & 1)
            return fail(error, "%s is given twice; keep one", keys[i].name);
        *seen |= 1U << i;
        return set_value(device, &keys[i], trimmed(equals + 1), error);
    }
    return fail(error, "there is no key \"%.60s\"; did you mean %s?", nearest.wanted,
                nearest.found);
}

static bool read_lines(const char *path, char *text, struct result_device *device,
                       struct error *error)
{
    struct error cause;
    unsigned seen = 0, number = 1;
    for (char *rest = text; *rest; number++)
        if (!read_line(text_next_line(&rest), device, &seen, &cause))
            return fail(error, "%s:%u: %s", path, number, cause.message);
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!(seen >> i & 1))
            return fail(error, "%s has no line for %s; add one, as `%s = VALUE`", path,
                        keys[i].name, keys[i].name);
    return true;
}

bool device_read(const char *path, struct result_device *device, struct error *error)
{
    char *text = file_read_text(path, LARGEST_FILE);
    *device = (struct result_device){0};
    if (!text && (errno == EFBIG || errno == EILSEQ))
        return fail(error, "%s is no device file: save it as UTF-8 text of at most 64 KiB", path);
    if (!text)
        return fail(error, "cannot read %s: %s; give --device a file that describes one", path,
                    strerror(errno));
    bool is_read = read_lines(path, text, device, error);
    free(text);
    if (!is_read)
        free(device->name);
    return is_read;
}
