/* Strings, for code outside the profiled program. Results that are not const belong to the caller
 * and are allocated as in base/memory.h. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/macros.h"
#include "base/memory.h"

/* Some editors start a UTF-8 file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef LIST(char *) text_list;
void text_list_free(text_list *list);

/* Both return text that the list then owns. */
const char *text_list_copy(text_list *list, const char *text_or_null);
const char *text_list_format(text_list *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL stays NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

char *text_format_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
    __attribute__((returns_nonnull));

/* Appends to an allocated string, which may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Valid UTF-8: any other byte becomes \xNN. NULL stays NULL. */
char *text_valid(const char *text);

/* As text_valid, and control characters become \xNN too. */
char *text_for_terminal(const char *text);

/* As text_for_terminal, as one field of RFC 4180. An apostrophe keeps a spreadsheet from running it
 * as a formula. */
char *text_for_csv(const char *text, bool always_quoted);

/* As text_for_terminal, for XML's content or a quoted attribute. */
char *text_for_xml(const char *text);

/* Of ASCII's letters only. */
char *text_in_capitals(const char *text);

/* Terminal columns of valid UTF-8. */
size_t text_width(const char *text);

/* How many leading bytes of valid UTF-8 fit in that many columns. */
size_t text_fitting(const char *text, size_t columns);

/* Cuts the first line off `rest`, whichever way it ends. */
char *text_next_line(char **rest);

/* With a capital first letter. */
char *text_capitalised(const char *text);

/* A shell pattern with FNM_EXTMATCH, and `flags` of fnmatch. */
bool text_matches(const char *text, const char *pattern, int flags);

/* A stream that fills a buffer, whose text is whole after fclose. open_memstream would
 * drop text silently when memory runs out. */
struct text_buffer {
    char *text;
    size_t size;
};
FILE *text_open(struct text_buffer *buffer);

/* Ascending numbers as "0-3,8". */
char *text_ranges(const int64_t *numbers, size_t count);

/* Appends the numbers of a list such as "0,5-2", in its order. False if it is none, or has over a
 * million. */
bool text_read_ranges(const char *text, id_list *numbers);

/* With three digits and a unit: "1.50 s", "230 us", "4.00 KiB". */
char *text_duration(double seconds);
char *text_bytes(int64_t bytes);
/* "0.125", "42", "1.50 G". */
char *text_number(double value);

/* "1 rank", "2 ranks". */
const char *text_plural(int64_t count);

/* Finds the valid word that a misspelt one most resembles. Start with only `wanted` set. */
struct nearest {
    const char *wanted, *found;
    size_t distance;
};
void nearest_consider(struct nearest *nearest, const char *candidate);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
const char *path_base(const char *path);
char *path_folder(const char *path);
