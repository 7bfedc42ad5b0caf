/* One self-contained page: the viewer, and JSON for it to draw. viewer/data.js reads that. All text
 * goes by its place in one list. Not thread-safe. */
#pragma once

#include <stdio.h>

#include "base/files.h"
#include "base/map.h"
#include "base/text.h"
#include "model/table.h"

struct document {
    FILE *stream; /* of the open part */
    FILE *page;
    struct text_buffer part;
    size_t size;
    struct map places;
    text_list texts;
    bool needs_comma;
    int digits; /* of numbers that are not whole */
};

void document_begin(struct document *document, FILE *page, const char *title);
void document_end(struct document *document);

/* A part is one JSON object, which the viewer parses only when it needs it. */
void document_begin_part(struct document *document, const char *id);
void document_end_part(struct document *document);

/* `key` is NULL for an element of an array. The bracket is '[' or '{', and its partner closes. */
void document_open(struct document *document, const char *key, char bracket);
void document_close(struct document *document, char bracket);
void document_text(struct document *document, const char *key, const char *text);
void document_number(struct document *document, const char *key, double number);
/* NULL figures are null. */
void document_figures(struct document *document, const char *key, const double *figures,
                      size_t count);

/* The rows that `chosen` marks, or with NULL all; and the columns in which any of them has a value.
 */
void document_table(struct document *document, const char *key, const struct table *table,
                    const bool *chosen);
