#include "passes/advice/attach_remarks.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/loops.h"
#include "base/files.h"
#include "base/text.h"
#include "passes/advice/inputs/remarks.h"

#define MOST_WARNINGS 5

struct attaching {
    struct result *result;
    struct map loops_by_name; /* to lists, by the last part of their file's path */
    LIST(id_list) lists;
    struct map rows; /* of remarks, by loop */
    bool *has_inner, *has_samples, *has_openmp;
    text_list hot_files; /* the last parts of their paths */
    size_t skipped;
};

bool remarks_check_path(const char *path, struct error *error)
{
    return !access(path, R_OK) ||
           fail(error,
                "cannot read %s: %s; give --remarks the folder in which the program was built",
                path, strerror(errno));
}

static bool *loops_with_samples(const struct result *result)
{
    bool *is_sampled = NEW(bool, result->contexts.count), *loops = NEW(bool, result->loops.count);
    LIST_EACH (sample, result->samples)
        is_sampled[sample->context] = true;
    for (int64_t i = (int64_t)result->contexts.count; i--;) {
        if (is_sampled[i] && result->contexts.items[i].parent != NONE)
            is_sampled[result->contexts.items[i].parent] = true;
        for (int64_t loop = is_sampled[i] ? loop_of_context(result, i) : NONE; loop != NONE;
             loop = result->loops.items[loop].parent)
            loops[loop] = true;
    }
    free(is_sampled);
    return loops;
}

static void index_loops(struct attaching *attaching)
{
    const struct result *result = attaching->result;
    attaching->has_inner = NEW(bool, result->loops.count);
    LIST_EACH (loop, result->loops) {
        if (loop->parent != NONE)
            attaching->has_inner[loop->parent] = true;
        if (loop->file == NONE || loop->line == NONE ||
            !attaching->has_samples[loop - result->loops.items])
            continue;
        const char *name = path_base(result->files.items[loop->file].path);
        int64_t *list = map_at(&attaching->loops_by_name, TEXT_KEY(name, 0));
        if (*list == NONE || !attaching->lists.items) {
            *list = LIST_ADD(attaching->lists) - attaching->lists.items;
            text_list_copy(&attaching->hot_files, name);
        }
        *LIST_ADD(attaching->lists.items[*list]) = loop - result->loops.items;
    }
    attaching->has_openmp = NEW(bool, result->loops.count);
    LIST_EACH (context, result->contexts)
        if (context->construct && context->part != NONE)
            attaching->has_openmp[result->loop_parts.items[context->part].loop] = true;
    LIST_EACH (row, result->loop_notes)
        attaching->has_openmp[row->loop] |= row->note.kind == NOTE_DIRECTIVE;
    LIST_EACH (remark, result->remarks)
        *map_at(&attaching->rows, KEY(remark->loop)) = remark - result->remarks.items;
}

static id_list loops_in(struct attaching *attaching, const char *file)
{
    int64_t list = map_get(&attaching->loops_by_name, TEXT_KEY(path_base(file), 0));
    return list == NONE || !attaching->lists.items ? (id_list){0} : attaching->lists.items[list];
}

/* A record names a file as the command line did. */
static bool is_same_file(const char *path, const char *named)
{
    const char *up = strstr(named, "./");
    for (; up; up = strstr(named, "./"))
        named = up + 2;
    return text_ends_with(path, named);
}

/* An inner loop that is known only by its one statement starts on some line above that. GCC names
 * a loop that OpenMP has touched by a line of its body. */
static bool is_about(const struct attaching *attaching, const struct remark *remark, int64_t id)
{
    const struct result *result = attaching->result;
    const struct result_loop *loop = &result->loops.items[id];
    bool is_exact = remark->is_at_loop && (attaching->has_inner[id] || !attaching->has_openmp[id]);
    int64_t last = is_exact ? loop->line : MAX(loop->end_line, loop->line);
    const struct result_loop *outer =
        loop->parent == NONE ? NULL : &result->loops.items[loop->parent];
    bool is_vague = outer && outer->file == loop->file && loop->end_line == loop->line &&
                    outer->line < loop->line && outer->end_line == loop->line;
    return remark->line >= (is_vague ? outer->line + 1 : loop->line) && remark->line <= last &&
           is_same_file(result->files.items[loop->file].path, remark->file);
}

static void attach(struct attaching *attaching, int64_t loop, const char *compiler,
                   enum remark_cause cause, const char *text)
{
    struct result *result = attaching->result;
    int64_t *row = map_at(&attaching->rows, KEY(loop));
    if (*row == NONE)
        *row = LIST_ADD(result->remarks) - result->remarks.items;
    struct result_remark *remark = &result->remarks.items[*row];
    if (remark->text && remark->cause >= cause)
        return;
    free(remark->compiler);
    free(remark->text);
    *remark = (struct result_remark){text_copy(compiler), text_valid(text), loop, cause};
}

/* The unit's own source file has the record's name, less what the build put around it. */
static bool is_own_source(const char *record, const char *source)
{
    const char *name = path_base(source), *dot = strrchr(name, '.');
    char *stem = text_format("%.*s.", (int)(dot ? dot - name : (long)strlen(name)), name);
    const char *base = path_base(record), *found = strstr(base, stem);
    while (found && found != base && found[-1] != '-')
        found = strstr(found + 1, stem);
    free(stem);
    return found;
}

/* Many hot innermost loops of the unit's own source must be where the records have loops. */
static bool is_of_this_build(struct attaching *attaching, const char *path,
                             const remark_list *remarks)
{
    const struct result *result = attaching->result;
    const char *source = NULL;
    size_t loops = 0, matched = 0;
    LIST_EACH (remark, *remarks)
        if (!source && remark->is_at_loop && is_own_source(path, remark->file))
            source = remark->file;
    id_list own = source ? loops_in(attaching, source) : (id_list){0};
    LIST_EACH (id, own) {
        bool is_matched = false;
        if (attaching->has_inner[*id] ||
            !is_same_file(result->files.items[result->loops.items[*id].file].path, source))
            continue;
        LIST_EACH (remark, *remarks)
            is_matched |= remark->is_at_loop && is_about(attaching, remark, *id);
        loops++;
        matched += is_matched;
    }
    return 3 * matched >= loops;
}

static void attach_all(struct attaching *attaching, const char *path, const char *compiler,
                       const remark_list *remarks)
{
    const struct result *result = attaching->result;
    LIST_EACH (remark, *remarks) {
        id_list loops = loops_in(attaching, remark->file);
        LIST_EACH (id, loops)
            if ((remark->is_at_loop || !attaching->has_inner[*id]) &&
                is_about(attaching, remark, *id))
                attach(attaching, *id, compiler, remark->cause, remark->text);
    }
    LIST_EACH (loop, result->loops)
        if (!remarks->count && loop->file != NONE &&
            is_own_source(path, result->files.items[loop->file].path))
            attach(attaching, loop - result->loops.items, compiler, REMARK_CAUSE_DISABLED, "");
}

/* Most units have no hot loop, and looking for a name is far quicker than parsing. */
static bool matters(const struct attaching *attaching, const char *path, const char *text,
                    size_t size)
{
    LIST_EACH (name, attaching->hot_files)
        if (is_own_source(path, *name) || memmem(text, size, *name, strlen(*name)))
            return true;
    return false;
}

static void read_file(struct attaching *attaching, const char *path,
                      const struct record_format *format)
{
    struct error error;
    remark_list remarks = {0};
    size_t size = 0;
    char *text = records_read(path, &size, &error);
    if (text && !matters(attaching, path, text, size)) {
        free(text);
        return;
    }
    if (text && format->read(text, size, &remarks, &error) &&
        (is_of_this_build(attaching, path, &remarks) ||
         fail(&error, "is from another build, whose loops are at other lines")))
        attach_all(attaching, path, format->compiler, &remarks);
    else if (attaching->skipped++ < MOST_WARNINGS)
        result_warn(attaching->result, WARNING("skipped_remarks"),
                    "%s %s, and was skipped. Build again with `-fsave-optimization-record`.", path,
                    error.message);
    remarks_free(&remarks);
    free(text);
}

struct record_file {
    char *path;
    const struct record_format *format;
};
typedef LIST(struct record_file) record_files;

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static record_files find_files(const char *path)
{
    record_files files = {0};
    FTS *tree =
        memory_check(fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, compare_entries));
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F && record_format_of(entry->fts_path))
            *LIST_ADD(files) =
                (struct record_file){text_copy(entry->fts_path), record_format_of(entry->fts_path)};
    fts_close(tree);
    return files;
}

void remarks_attach(struct result *result, const char *path)
{
    struct attaching attaching = {.result = result, .has_samples = loops_with_samples(result)};
    record_files files = find_files(path);
    index_loops(&attaching);
    LIST_EACH (file, files) {
        progress("reading the remarks", (unsigned long)(file - files.items), files.count);
        read_file(&attaching, file->path, file->format);
        free(file->path);
    }
    progress(NULL, 0, 0);
    if (attaching.skipped > MOST_WARNINGS)
        result_warn(result, WARNING("skipped_remarks"), "%zu more files of remarks were skipped.",
                    attaching.skipped - MOST_WARNINGS);
    if (!files.count)
        result_warn(result, WARNING("skipped_remarks"),
                    "%s has no optimisation records. Build with `-fsave-optimization-record`.",
                    path);
    else if (!result->remarks.count && !attaching.skipped)
        result_warn(result, WARNING("skipped_remarks"),
                    "The remarks in %s are about none of this run's loops, and were skipped. Give "
                    "those of this build, made with `-g`.",
                    path);
    LIST_EACH (list, attaching.lists)
        free(list->items);
    free(attaching.lists.items);
    free(attaching.has_inner);
    free(attaching.has_samples);
    free(attaching.has_openmp);
    text_list_free(&attaching.hot_files);
    free(files.items);
    map_free(&attaching.loops_by_name);
    map_free(&attaching.rows);
}
