#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"

char *text_copy(const char *text)
{
    return text ? memory_check(strdup(text)) : NULL;
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return memory_check(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = text_format_list(format, arguments);
    va_end(arguments);
    size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;
    *text = memory_check(realloc(*text, length + added));
    memcpy(*text + length, tail, added);
    free(tail);
}

/* The length of the UTF-8 character at `text`, or 0 if there is none; `width` is negative for one
 * that a terminal cannot show. */
static size_t next_character(const char *text, int *width)
{
    static locale_t utf8;
    if ((unsigned char)*text < 0x80) {
        *width = *text < ' ' || *text == 0x7f ? -1 : 1;
        return 1;
    }
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
    *width = wcwidth(character);
    uselocale(previous);
    return length > 4 || character > 0x10ffff ? 0 : length;
}

static char *escape(const char *text, bool controls_too)
{
    if (!text)
        return NULL;
    char *escaped = NEW(char, 4 * strlen(text) + 1), *end = escaped;
    while (*text) {
        int width;
        size_t length = next_character(text, &width);
        if (length && (width >= 0 || !controls_too)) {
            end = mempcpy(end, text, length);
            text += length;
        } else {
            end += sprintf(end, "\\x%02x", (unsigned char)*text++);
        }
    }
    return memory_check(realloc(escaped, (size_t)(end - escaped) + 1));
}

char *text_valid(const char *text)
{
    return escape(text, false);
}

char *text_for_terminal(const char *text)
{
    return escape(text, true);
}

char *text_for_csv(const char *raw, bool always_quoted)
{
    char *text = text_for_terminal(raw), *field = NEW(char, 2 * strlen(text) + sizeof "\"'\"");
    const char *quote = always_quoted || strpbrk(text, ",\";") ? "\"" : "";
    char first = text[strspn(text, " ")];
    char *end = stpcpy(stpcpy(field, quote), first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            *end++ = '"';
        *end++ = *at;
    }
    stpcpy(end, quote);
    free(text);
    return field;
}

/* Walks until the columns are used up; returns the bytes passed and leaves the unused columns. */
static size_t walk_columns(const char *text, size_t *columns)
{
    size_t bytes = 0;
    while (text[bytes]) {
        int width;
        size_t length = next_character(text + bytes, &width), needed = (size_t)MAX(width, 0);
        if (needed > *columns)
            break;
        *columns -= needed;
        bytes += MAX(length, 1);
    }
    return bytes;
}

size_t text_width(const char *text)
{
    size_t unused = SIZE_MAX;
    walk_columns(text, &unused);
    return SIZE_MAX - unused;
}

size_t text_fitting(const char *text, size_t columns)
{
    return walk_columns(text, &columns);
}

bool text_matches(const char *text, const char *pattern, int flags)
{
    int status = fnmatch(pattern, text, FNM_EXTMATCH | flags);
    if (status && status != FNM_NOMATCH)
        memory_exhausted();
    return !status;
}

static ssize_t add_to_buffer(void *cookie, const char *bytes, size_t size)
{
    struct text_buffer *buffer = cookie;
    buffer->text = memory_check(realloc(buffer->text, buffer->size + size + 1));
    *(char *)mempcpy(buffer->text + buffer->size, bytes, size) = '\0';
    buffer->size += size;
    return (ssize_t)size;
}

FILE *text_open(struct text_buffer *buffer)
{
    *buffer = (struct text_buffer){text_copy(""), 0};
    return memory_check(fopencookie(buffer, "w", (cookie_io_functions_t){.write = add_to_buffer}));
}

char *text_ranges(const int64_t *numbers, size_t count)
{
    struct text_buffer buffer;
    FILE *stream = text_open(&buffer);
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && numbers[last + 1] <= numbers[last] + 1;)
            last++;
        fprintf(stream, "%s%ld", first ? "," : "", numbers[first]);
        if (numbers[last] > numbers[first])
            fprintf(stream, "-%ld", numbers[last]);
    }
    fclose(stream);
    return buffer.text;
}

char *text_next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = end + !!*end + text_starts_with(end, "\r\n");
    *end = '\0';
    return line;
}

static char *three_digits(double value, const char *unit)
{
    return text_format("%.*f %s", value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, value, unit);
}

char *text_duration(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < LENGTH(units); unit++)
        seconds *= 1000;
    return seconds > 0 ? three_digits(seconds, units[unit]) : text_copy("0 s");
}

char *text_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    double value = (double)bytes;
    for (; value >= 1024; unit++)
        value /= 1024;
    return unit ? three_digits(value, units[unit]) : text_format("%ld B", bytes);
}

char *text_number(double value)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    if (value < 9999.5)
        return value < 999.5 ? text_format(value < 0.01 ? "%.1g" : "%.3g", value)
                             : text_format("%.0f", value);
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < LENGTH(units); unit++)
        value /= 1000;
    return three_digits(value, units[unit]);
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#define LONGEST_COMPARED 64

/* The edit distance of the first bytes, without regard to case. */
static size_t distance_between(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED + 1], length = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[length];
}

void nearest_consider(struct nearest *nearest, const char *candidate)
{
    size_t distance = distance_between(nearest->wanted, candidate);
    if (!nearest->found || distance < nearest->distance)
        *nearest = (struct nearest){nearest->wanted, candidate, distance};
}

bool text_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && !strcmp(text + length - tail, suffix);
}

const char *path_base(const char *path)
{
    return basename(path);
}

char *path_folder(const char *path)
{
    int length = (int)(path_base(path) - path);
    return length ? text_format("%.*s", MAX(length - 1, 1), path) : text_copy(".");
}

static bool take_number(const char **text, long *number)
{
    char *end = NULL;
    *text += strspn(*text, " ");
    *number = strtol(*text, &end, 10);
    bool is_number = **text >= '0' && **text <= '9' && *number <= INT32_MAX;
    *text = end + strspn(end, " ");
    return is_number;
}

bool text_read_ranges(const char *text, id_list *numbers)
{
    for (long first, last;; text++) {
        if (!take_number(&text, &first))
            return false;
        last = first;
        if (*text == '-' && (text++, !take_number(&text, &last)))
            return false;
        if (numbers->count + (size_t)labs(last - first) > 1 << 20)
            return false;
        for (*LIST_ADD(*numbers) = first; first != last;)
            *LIST_ADD(*numbers) = first += first < last ? 1 : -1;
        if (*text != ',')
            return !*text;
    }
}

char *text_in_capitals(const char *text)
{
    char *capitals = text_format("%s", text);
    for (char *letter = capitals; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter += 'A' - 'a';
    return capitals;
}

char *text_for_xml(const char *text)
{
    char *harmless = text_for_terminal(text), *escaped = text_copy("");
    for (const char *rest = harmless; *rest;) {
        int length = (int)strcspn(rest, "<>&\"'");
        text_append(&escaped, "%.*s", length, rest);
        if (rest[length])
            text_append(&escaped, "&#%d;", rest[length++]);
        rest += length;
    }
    free(harmless);
    return escaped;
}

void text_list_free(text_list *list)
{
    LIST_EACH (text, *list)
        free(*text);
    free(list->items);
    *list = (text_list){0};
}

const char *text_list_copy(text_list *list, const char *text_or_null)
{
    return *LIST_ADD(*list) = text_copy(text_or_null);
}

const char *text_list_format(text_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return *LIST_ADD(*list) = text;
}

char *text_capitalised(const char *text)
{
    return text_format("%c%s", toupper((unsigned char)*text), text + !!*text);
}
