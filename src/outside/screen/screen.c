#include "screen/screen.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define ELLIPSIS "..."
#define NARROWEST_PARAGRAPH 12

static void add_line(struct screen *screen, char *owned)
{
    if (text_width(owned) > screen->width) {
        owned[text_fitting(owned, screen->width - strlen(ELLIPSIS))] = '\0';
        text_append(&owned, ELLIPSIS);
    }
    for (size_t length = strlen(owned); length && owned[length - 1] == ' ';)
        owned[--length] = '\0';
    *LIST_ADD(screen->lines) = owned;
}

void screen_line(struct screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    add_line(screen, text_for_terminal(text));
    free(text);
}

void screen_paragraph(struct screen *screen, const char *lead, const char *text, size_t most_lines)
{
    char *harmless = text_for_terminal(text);
    int indent = (int)text_width(lead);
    size_t room = MAX(screen->width - MIN((size_t)indent, screen->width), NARROWEST_PARAGRAPH);
    for (const char *rest = harmless; *rest && most_lines--; lead = "") {
        size_t length = most_lines ? text_fitting(rest, room) : strlen(rest);
        const char *blank = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        length = blank && blank > rest ? (size_t)(blank - rest) : length;
        add_line(screen, text_format("%s%*s%.*s", lead, *lead ? 0 : indent, "", (int)length, rest));
        rest += length + strspn(rest + length, " ");
    }
    free(harmless);
}

void screen_print(struct screen *screen, FILE *stream)
{
    /* In one piece, because stderr is unbuffered and a launcher interleaves its tasks' output. */
    struct text_buffer whole;
    FILE *buffer = text_open(&whole);
    LIST_EACH (line, screen->lines)
        fprintf(buffer, "%s\n", *line);
    fclose(buffer);
    fwrite(whole.text, 1, whole.size, stream);
    free(whole.text);
    text_list_free(&screen->lines);
}

char *text_in_columns(const char *text, size_t columns)
{
    char *harmless = text_for_terminal(text), *fitted = harmless;
    size_t width = text_width(harmless), kept = columns - MIN(columns, strlen(ELLIPSIS));
    if (width > columns) {
        /* A wide character may straddle the cut, so the tail starts one column later. */
        const char *tail = harmless + text_fitting(harmless, width - (kept - kept / 4) + 1);
        fitted = text_format("%.*s" ELLIPSIS "%s", (int)text_fitting(harmless, kept / 4), harmless,
                             tail);
        free(harmless);
    }
    text_append(&fitted, "%*s", (int)(columns - MIN(columns, text_width(fitted))), "");
    return fitted;
}
