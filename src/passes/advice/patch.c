#include "passes/advice/patch.h"

#include <string.h>

#include "analysis/run.h"
#include "base/text.h"
#include "passes/advice/advice.h"
#include "passes/advice/directive.h"
#include "passes/advice/rules.h"

#define CONTEXT_LINES 3
#define FREE_COLUMNS 100
#define FIXED_COLUMNS 72
#define DEEPEST_INDENT 40

const byte_list *exact_line(const struct result *result, int64_t file, int64_t line)
{
    LIST_EACH (each, result->exact_lines)
        if (each->file == file && each->line == line && each->bytes.count)
            return &each->bytes;
    return NULL;
}

const char *plain_path(const struct analysis *analysis, const char *folder, const char *path)
{
    const char *rest = *path == '/' ? path : analysis_text(analysis, "%s/%s", folder, path);
    char *plain = text_copy("");
    for (size_t length; *rest; rest += length + !!rest[length]) {
        length = strcspn(rest, "/");
        if (length == 2 && text_starts_with(rest, "..") && *plain)
            *strrchr(plain, '/') = '\0';
        else if (length > 2 || strspn(rest, ".") < length)
            text_append(&plain, "/%.*s", (int)length, rest);
    }
    return analysis_keep(analysis, plain);
}

const char *patch_path(const struct analysis *analysis, int64_t file)
{
    return plain_path(analysis, "", analysis->result->files.items[file].path);
}

/* Fortran's lines have a limit, so a long directive goes on in the next, after a blank. */
static const char *lines_of(const struct analysis *analysis, const struct facts *loop,
                            const char *directive, const byte_list *line)
{
    enum dialect dialect = (enum dialect)loop->reading->dialect;
    const char *ending = line->count > 1 && line->items[line->count - 2] == '\r' ? "\r\n" : "\n";
    int indent = 0;
    while (dialect != DIALECT_FIXED_FORM && indent < (int)MIN(line->count, DEEPEST_INDENT) &&
           (line->items[indent] == ' ' || line->items[indent] == '\t'))
        indent++;
    if (loop->language != LANGUAGE_FORTRAN)
        return analysis_text(analysis, "%.*s#pragma omp %s%s", indent, line->items, directive,
                             ending);
    size_t room = (dialect == DIALECT_FIXED_FORM ? FIXED_COLUMNS : FREE_COLUMNS) - (size_t)indent -
                  strlen("!$omp&  &");
    char *text = NULL;
    for (size_t length; *directive; directive += length + !!directive[length]) {
        for (length = strlen(directive); length > room && memrchr(directive, ' ', length);)
            length = (size_t)((const char *)memrchr(directive, ' ', length) - directive);
        text_append(&text, "%.*s!$omp%s %.*s%s%s", indent, line->items, text ? "&" : "",
                    (int)length, directive,
                    directive[length] && dialect != DIALECT_FIXED_FORM ? " &" : "", ending);
    }
    return analysis_keep(analysis, text);
}

static const struct advice_row *row_in_patch(const struct analysis *analysis,
                                             const struct facts *loop, const char *verdict)
{
    LIST_EACH (row, advice_of(analysis)->rows)
        if (row->loop.id == loop->row->id && !strcmp(row->verdict, verdict) && row->directive &&
            (analysis->query.allows_rounding || !(row->judgement.flags & FLAG(FAST_MATH))))
            return row;
    return NULL;
}

/* What vectors save inside a threaded loop is shared among its threads too. */
static double time_saved(const struct analysis *analysis, const struct facts *loop,
                         const struct advice_row *vectors, const struct advice_row *threads)
{
    double saved = threads ? threads->gain_s : 0, sharing = 1;
    for (const struct facts *outer = loop; outer; outer = outer->outer) {
        const struct advice_row *row = row_in_patch(analysis, outer, "thread");
        sharing = row ? row->speedup : sharing;
    }
    return saved + (vectors ? vectors->gain_s / sharing : 0);
}

/* Copies of one loop of the source share a line, and the first that is ranked speaks for all. */
static void insert(const struct analysis *analysis, struct patch *patch, const struct facts *loop,
                   const struct advice_row *vectors, const struct advice_row *threads)
{
    const struct result_loop *stored = &analysis->result->loops.items[loop->row->id];
    const byte_list *line = exact_line(analysis->result, stored->file, stored->line);
    LIST_EACH (known, patch->insertions)
        if (known->file == stored->file && known->line == stored->line)
            return;
    const char *directive = vectors && threads ? directive_of(analysis, loop, FOR_BOTH, 1)
                                               : (vectors ? vectors : threads)->judgement.directive;
    if (line && !strpbrk(patch_path(analysis, stored->file), "\t\r\n"))
        *LIST_ADD(patch->insertions) =
            (struct insertion){loop, stored->file, stored->line,
                               lines_of(analysis, loop, directive, line), vectors != NULL};
}

static const char *common_folder(const struct analysis *analysis, const char *folder,
                                 const char *path)
{
    size_t length = strlen(folder);
    while (length && (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/')))
        length = (size_t)((const char *)memrchr(folder, '/', length) - folder);
    return analysis_text(analysis, "%.*s", (int)length, folder);
}

/* That of the compiler, unless a file lies outside it: `patch` refuses a path that leads up. */
static void find_folder(const struct analysis *analysis, struct patch *patch)
{
    LIST_EACH (each, patch->insertions) {
        const char *path = patch_path(analysis, each->file), *own = each->loop->reading->folder;
        const char *folder =
            common_folder(analysis, plain_path(analysis, "", own ? own : ""), path);
        patch->folder = patch->folder ? common_folder(analysis, patch->folder, folder) : folder;
    }
}

static int compare_insertions(const void *left, const void *right)
{
    const struct insertion *a = left, *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

static void make_patch(const struct analysis *analysis, struct patch *patch)
{
    const struct advice *advice = advice_of(analysis);
    double elapsed = run_of(analysis)->elapsed_s, saved = 0;
    unsigned flags = 0;
    LIST_EACH (row, advice->rows) {
        const struct facts *loop = &advice->facts[row->loop.id];
        const struct advice_row *vectors = row_in_patch(analysis, loop, "vectorize"),
                                *threads = row_in_patch(analysis, loop, "thread");
        if (row != (vectors ? vectors : threads))
            continue;
        insert(analysis, patch, loop, vectors, threads);
        flags |=
            (vectors ? vectors->judgement.flags : 0) | (threads ? threads->judgement.flags : 0);
        saved += time_saved(analysis, loop, vectors, threads);
    }
    /* Loops that are narrow gain by the flags alone. */
    LIST_EACH (row, advice->rows)
        if (!row->directive && row->judgement.flags && !strcmp(row->verdict, "vectorize")) {
            flags |= row->judgement.flags;
            saved += time_saved(analysis, &advice->facts[row->loop.id], row, NULL);
        }
    LIST_SORT(patch->insertions, compare_insertions);
    analysis_own(analysis, patch->insertions.items);
    find_folder(analysis, patch);
    patch->directives = (int64_t)patch->insertions.count;
    patch->flags = flags_text(analysis, flags);
    patch->speedup = saved < elapsed ? elapsed / (elapsed - saved) : NAN;
}
ANALYSIS_PART(struct patch, patch_of, make_patch)

struct table patch_table(const struct analysis *analysis)
{
#define ROW struct patch
    static const struct column columns[] = {COLUMN(flags, NULL, WORDS, NULL),
                                            COLUMN(speedup, NULL, FACTOR, MODELLED),
                                            COLUMN(directives, NULL, COUNT, NULL),
                                            COLUMN(folder, NULL, PATH, NULL),
                                            {0}};
#undef ROW
    return (struct table){"patch", columns, patch_of(analysis), advice_of(analysis)->rows.count > 0,
                          .row_size = sizeof(struct patch)};
}

/* Insertions whose context would touch share a hunk. Returns how many lines it adds. */
static int64_t print_hunk(const struct result *result, const struct insertion *first,
                          const struct insertion *end, int64_t shift, FILE *stream)
{
    int64_t from = first->line, to = end[-1].line, added = 0;
    while (from > first->line - CONTEXT_LINES && exact_line(result, first->file, from - 1))
        from--;
    while (to + 1 < end[-1].line + CONTEXT_LINES && exact_line(result, first->file, to + 1))
        to++;
    for (const struct insertion *each = first; each < end; each++)
        for (const char *at = each->text; (at = strchr(at, '\n')); at++)
            added++;
    fprintf(stream, "@@ -%ld,%ld +%ld,%ld @@\n", from, to - from + 1, from + shift,
            to - from + 1 + added);
    for (int64_t number = from; number <= to; number++) {
        const byte_list *line = exact_line(result, first->file, number);
        if (first < end && first->line == number) {
            for (const char *at = first->text; *at; at += strcspn(at, "\n") + 1)
                fprintf(stream, "+%.*s\n", (int)strcspn(at, "\n"), at);
            first += first + 1 < end;
        }
        if (!line)
            continue;
        fputc(' ', stream);
        fwrite(line->items, 1, line->count, stream);
        if (line->items[line->count - 1] != '\n')
            fputs("\n\\ No newline at end of file\n", stream);
    }
    return added;
}

void patch_print(const struct analysis *analysis, FILE *stream)
{
    const struct patch *patch = patch_of(analysis);
    const struct insertion *all = patch->insertions.items, *last = all + patch->insertions.count;
    int64_t shift = 0;
    for (const struct insertion *first = all, *end = first; first < last; first = end) {
        if (first == all || first->file != first[-1].file) {
            const char *path = patch_path(analysis, first->file) + strlen(patch->folder);
            const char *tab = strchr(path, ' ') ? "\t" : "";
            fprintf(stream, "--- a%s%s\n+++ b%s%s\n", path, tab, path, tab);
            shift = 0;
        }
        do
            end++;
        while (end < last && end->file == first->file &&
               end->line - end[-1].line <= 2 * CONTEXT_LINES);
        shift += print_hunk(analysis->result, first, end, shift, stream);
    }
}
