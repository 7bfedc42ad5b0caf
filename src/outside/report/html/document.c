#include "report/html/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The build joins viewer/ into one file. */
__asm__(".section .rodata\n"
        "viewer_html: .incbin \"" VIEWER_FILE "\"\n"
        ".byte 0\n"
        ".previous");
extern const char viewer_html[] __attribute__((visibility("hidden")));

void document_begin(struct document *document, FILE *page, const char *title)
{
    char *escaped = text_for_xml(title);
    *document = (struct document){.page = page, .digits = 7};
    fprintf(page,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<title>%s</title>\n%s",
            escaped, viewer_html);
    free(escaped);
}

void document_begin_part(struct document *document, const char *id)
{
    document->stream = text_open(&document->part);
    document->needs_comma = false;
    fprintf(document->stream, "<script type=\"application/json\" id=\"%s\">{", id);
}

void document_end_part(struct document *document)
{
    fputs("}</script>\n", document->stream);
    fclose(document->stream);
    fwrite(document->part.text, 1, document->part.size, document->page);
    document->size += document->part.size;
    free(document->part.text);
}

static void begin_value(struct document *document, const char *key)
{
    if (document->needs_comma)
        fputc(',', document->stream);
    if (key)
        fprintf(document->stream, "\"%s\":", key);
    document->needs_comma = true;
}

void document_open(struct document *document, const char *key, char bracket)
{
    begin_value(document, key);
    fputc(bracket, document->stream);
    document->needs_comma = false;
}

void document_close(struct document *document, char bracket)
{
    fputc(bracket, document->stream);
    document->needs_comma = true;
}

void document_number(struct document *document, const char *key, double number)
{
    begin_value(document, key);
    if (!isfinite(number))
        fputs("null", document->stream);
    else if (number == floor(number) && fabs(number) < 0x1p62)
        fprintf(document->stream, "%ld", (int64_t)number);
    else
        fprintf(document->stream, "%.*g", document->digits, number);
}

void document_figures(struct document *document, const char *key, const double *figures,
                      size_t count)
{
    if (!figures) {
        document_number(document, key, NAN);
        return;
    }
    document_open(document, key, '[');
    for (size_t i = 0; i < count; i++)
        document_number(document, NULL, figures[i]);
    document_close(document, ']');
}

void document_text(struct document *document, const char *key, const char *text)
{
    int64_t *place = text ? map_at(&document->places, TEXT_KEY(text, 0)) : NULL;
    if (place && *place == NONE) {
        *place = (int64_t)document->texts.count;
        *LIST_ADD(document->texts) = text_for_terminal(text);
        document->size += strlen(text);
    }
    document_number(document, key, place ? (double)*place : NAN);
}

static void add_column(struct document *document, const struct table *table, const bool *chosen,
                       const struct column *column)
{
    static const char *const types[] = {[COLUMN_TEXT] = "text",
                                        [COLUMN_NAME] = "name",
                                        [COLUMN_CODE] = "text",
                                        [COLUMN_PHRASE] = "text",
                                        [COLUMN_WORDS] = "text",
                                        [COLUMN_PATH] = "path",
                                        [COLUMN_ID] = "id",
                                        [COLUMN_COUNT] = "count",
                                        [COLUMN_BYTES] = "bytes",
                                        [COLUMN_AMOUNT] = "number",
                                        [COLUMN_WHOLE] = "whole",
                                        [COLUMN_FLAG] = "flag",
                                        [COLUMN_SECONDS] = "seconds",
                                        [COLUMN_SHARE] = "share",
                                        [COLUMN_RATIO] = "ratio",
                                        [COLUMN_NUMBER] = "number",
                                        [COLUMN_FACTOR] = "factor",
                                        [COLUMN_MARGIN] = "margin",
                                        [COLUMN_EXACT] = "exact",
                                        [COLUMN_TIME_CHANGE] = "timeChange",
                                        [COLUMN_SHARE_CHANGE] = "shareChange",
                                        [COLUMN_RATIO_CHANGE] = "ratioChange"};
    document_open(document, NULL, '[');
    document_text(document, NULL, column->key);
    document_text(document, NULL, column->heading);
    document_text(document, NULL, types[column->type]);
    document_text(document, NULL, column->source);
    document_open(document, NULL, '[');
    for (size_t row = 0; row < table->count; row++) {
        if (chosen && !chosen[row])
            continue;
        if (column_is_text(column))
            document_text(document, NULL, *(const char *const *)table_cell(table, row, column));
        else
            document_number(document, NULL, table_number(table, row, column));
    }
    document_close(document, ']');
    document_close(document, ']');
}

/* Only the JSON report has these details. */
static bool is_for_viewer(const struct column *column)
{
    static const char *const unread[] = {
        "dp_flops",  "sp_flops",  "hp_flops",     "x87_flops",    "scalar_flops", "flops_128",
        "flops_256", "flops_512", "bytes_loaded", "bytes_stored", "loads",        "stores",
        "branches",  "fma_share", "masked_share", "address",      "parent",       "iterations"};
    for (size_t i = 0; !column->heading && i < LENGTH(unread); i++)
        if (!strcmp(column->key, unread[i]))
            return false;
    return column->type != COLUMN_EVENTS;
}

void document_table(struct document *document, const char *key, const struct table *table,
                    const bool *chosen)
{
    document_open(document, key, '{');
    document_number(document, "count", (double)(table->count + table->pruned));
    document_text(document, "legend", table->legend);
    document_text(document, "whenEmpty", table->when_empty);
    document_open(document, "columns", '[');
    for (const struct column *column = table->columns; column->key; column++) {
        bool has_values = false;
        for (size_t row = 0; !has_values && row < table->count; row++)
            has_values = (!chosen || chosen[row]) && table_has_value(table, row, column);
        if (has_values && is_for_viewer(column))
            add_column(document, table, chosen, column);
    }
    document_close(document, ']');
    document_close(document, '}');
}

/* With no "<", no text can end its script element. It has no control characters. */
static void print_string(struct document *document, const char *text)
{
    begin_value(document, NULL);
    fputc('"', document->stream);
    for (; *text; text++) {
        if (strchr("\"\\<", *text))
            fprintf(document->stream, "\\u%04x", *text);
        else
            fputc(*text, document->stream);
    }
    fputc('"', document->stream);
}

void document_end(struct document *document)
{
    document_begin_part(document, "texts");
    document_open(document, "texts", '[');
    LIST_EACH (text, document->texts)
        print_string(document, *text);
    document_close(document, ']');
    document_end_part(document);
    fputs("</body>\n</html>\n", document->page);
    text_list_free(&document->texts);
    map_free(&document->places);
}
