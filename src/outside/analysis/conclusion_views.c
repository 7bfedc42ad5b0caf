#include "analysis/conclusion_views.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/places.h"
#include "base/text.h"

static struct table run_with_verdict(const struct analysis *analysis)
{
    struct run_row *run = analysis_new(analysis, 1, sizeof *run);
    *run = *run_of(analysis);
    run->verdict = conclusions_of(analysis)->verdict;
    return run_table(run);
}

static struct table findings_table(const struct analysis *analysis)
{
#define ROW struct finding
    static const struct column columns[] = {
        COLUMN_AS("kind", key, NULL, TEXT, NULL),
        COLUMN(title, NULL, TEXT, NULL),
        PLACE_COLUMNS,
        COLUMN(evidence, NULL, TEXT, NULL),
        COLUMN(action, NULL, TEXT, NULL),
        COLUMN(gain_s, NULL, SECONDS, MODELLED),
        {0},
    };
#undef ROW
    return TABLE_OF("findings", conclusions_of(analysis)->findings, columns,
                    .when_empty = "No findings.");
}

void screen_finding(struct screen *screen, const struct analysis *analysis, size_t finding,
                    size_t most_lines)
{
    const struct finding *row = &conclusions_of(analysis)->findings.items[finding];
    const char *gain = duration_text(analysis, row->gain_s);
    screen_paragraph(screen, analysis_text(analysis, "%zu. ", finding + 1),
                     row->gain_s > 0
                         ? analysis_text(analysis, "%s (gain: up to %s)", row->title, gain)
                         : row->title,
                     most_lines);
    if (row->place.function) {
        char *place =
            text_in_columns(place_text(analysis, row->place), screen->width - strlen("   At:  "));
        screen_line(screen, "   At:  %s", place);
        free(place);
    }
    screen_paragraph(screen, "   Why: ", row->evidence, most_lines);
    screen_paragraph(screen, "   Do:  ", row->action, most_lines);
}

static void show_findings(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    size_t shown = screen->limit ? MIN(screen->limit, table->count) : table->count;
    for (size_t finding = 0; finding < shown; finding++)
        screen_finding(screen, analysis, finding, SIZE_MAX);
    if (shown < table->count)
        screen_line(screen, "%zu more; --limit 0 shows all.", table->count - shown);
}

#define ROW struct warning
static struct table warnings_table(const struct analysis *analysis)
{
    static const struct column columns[] = {COLUMN(text, "Warning", TEXT, NULL), {0}};
    return TABLE_OF("warnings", conclusions_of(analysis)->warnings, columns,
                    .when_empty = "No warnings.");
}

static struct table warning_codes_table(const struct analysis *analysis)
{
    static const struct column columns[] = {COLUMN(code, NULL, TEXT, NULL), {0}};
    return TABLE_OF("warning_codes", conclusions_of(analysis)->warnings, columns, .legend = NULL);
}

void screen_warnings(struct screen *screen, const struct analysis *analysis, const char *lead)
{
    LIST_EACH (warning, conclusions_of(analysis)->warnings)
        screen_paragraph(screen, lead, warning->text, SIZE_MAX);
}

static void show_warnings(struct screen *screen, const struct analysis *analysis,
                          const struct table *table)
{
    (void)table;
    screen_warnings(screen, analysis, "- ");
}

const struct view run_view = {.build = run_with_verdict, .left_out_of = JSON};

const struct view findings_view = {"findings", "what to change, by the time it could save",
                                   .build = findings_table, .show = show_findings};

const struct view warnings_view = {"warnings", "what is missing or doubtful, and why",
                                   .build = warnings_table, .show = show_warnings};

const struct view warning_codes_view = {.build = warning_codes_table, .left_out_of = PAGE};
