#include "compare/checks.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/comparison.h"
#include "screen/screen.h"

void report_checks_text(const struct report *report)
{
    struct screen screen = {.width = report->width};
    struct table table = checks_table(report->checks);
    screen_line(&screen, "eaves: %s", report->checks->verdict);
    screen_table(&screen, &table, 0);
    LIST_EACH (row, report->checks->rows) {
        char *text = text_format("%s: %s", row->threshold, row->note ? row->note : "");
        if (row->note)
            screen_paragraph(&screen, "- ", text, SIZE_MAX);
        free(text);
    }
    screen_print(&screen, report->stream);
}

/* CommonMark lets a backslash make any punctuation plain. */
static void print_markdown(FILE *stream, const char *text)
{
    char *harmless = text_for_terminal(text ? text : "");
    for (const char *at = harmless; *at; at++) {
        if (strchr("\\`*_~[]<>|&#$@:", *at))
            fputc('\\', stream);
        fputc(*at, stream);
    }
    free(harmless);
}

void report_checks_markdown(const struct report *report)
{
    fprintf(report->stream,
            "### eaves: %s\n\n| Result | Threshold | Value | Limit | Baseline | Note |\n"
            "|---|---|--:|--:|--:|---|\n",
            report->checks->verdict);
    LIST_EACH (row, report->checks->rows) {
        const char *cells[] = {row->threshold, row->value_text, row->limit_text, row->baseline_text,
                               row->note};
        fprintf(report->stream, row->passed ? "| %s |" : "| **%s** |", row->outcome);
        for (size_t i = 0; i < LENGTH(cells); i++) {
            fputc(' ', report->stream);
            print_markdown(report->stream, cells[i]);
            fputs(" |", report->stream);
        }
        fputc('\n', report->stream);
    }
    fputc('\n', report->stream);
}

void report_checks_json(const struct report *report)
{
    struct table table = checks_table(report->checks);
    report_tables_json(report->stream,
                       report->checks->failed ? ",\n\"passed\": false" : ",\n\"passed\": true",
                       &table, 1);
}
