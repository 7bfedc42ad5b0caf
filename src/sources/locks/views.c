#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sources/locks/locks.h"

#define CRITICAL_PREFIX ".gomp_critical_user_"

static const char *kind_at(const struct result *result, int64_t context)
{
    static const struct {
        const char *calls, *kind;
    } kinds[] = {{"*critical*", "critical section"},    {"*ordered*", "ordered section"},
                 {"*atomic_start*", "atomic section"},  {"*@(omp|kmp)*_set_*", "OpenMP lock"},
                 {"*rwlock*", "read-write lock"},       {"*spin_lock*", "spin lock"},
                 {"*pthread_cond_timedwait*", GIL_KIND}};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (is_under_call(result, context, kinds[i].calls))
            return kinds[i].kind;
    return "mutex";
}

/* Compilers make a variable of the name of a `critical`; Clang also where it has none. */
static const char *name_of(const struct analysis *analysis, int64_t subject)
{
    const char *name = subject == NONE ? NULL : analysis->result->subjects.items[subject].name;
    if (!name || !text_starts_with(name, CRITICAL_PREFIX))
        return name;
    name += strlen(CRITICAL_PREFIX);
    int length = (int)strcspn(name, ".");
    return length ? analysis_text(analysis, "%.*s", length, name) : NULL;
}

/* A function that only wraps the lock's own is not who wants it. */
static int64_t user_of_lock(const struct result *result, int64_t leaf)
{
    int64_t at = leaf == NONE ? NONE : editable_context(result, leaf);
    while (at != NONE && result->contexts.items[at].parent != NONE &&
           text_matches(context_name(result, at),
                        "?(*[_:])@(?(un)lock|?(Un)[Ll]ock|acquire|release)", 0) &&
           editable_context(result, result->contexts.items[at].parent) != NONE)
        at = editable_context(result, result->contexts.items[at].parent);
    return at;
}

static int64_t line_id(const struct result *result, struct map *lines, int64_t context)
{
    if (context == NONE)
        return NONE;
    const struct result_context *at = &result->contexts.items[context];
    int64_t *id = map_at(lines, KEY(at->function, at->file, at->line));
    return *id = *id == NONE ? context : *id;
}

static int compare_rows(const void *a, const void *b)
{
    return COMPARE(((const struct lock_row *)b)->wait_s, ((const struct lock_row *)a)->wait_s);
}

/* As MPI's threads have with each other. They hold up nobody, and the user can do nothing. */
static bool is_among_helpers(const struct result *result, const struct result_blocking *wait)
{
    int64_t waiter = result->contexts.items[blamed_context(result, wait->context)].function;
    return !is_counted_thread(result, wait->thread) && !is_own_code(result, waiter);
}

static void list_locks(const struct analysis *analysis, lock_list *rows)
{
    const struct result *result = analysis->result;
    struct map known = {0}, lines = {0};
    LIST_EACH (wait, result->blockings) {
        if (wait->operation != OPERATION_LOCK ||
            !selects(analysis, wait->thread, wait->region_set) ||
            !selects_path(analysis, wait->context) || is_among_helpers(result, wait))
            continue;
        int64_t waiter = line_id(result, &lines, user_of_lock(result, wait->context));
        int64_t holder = line_id(result, &lines, user_of_lock(result, wait->holder));
        const char *kind = kind_at(result, wait->context);
        struct lock_row *row =
            LIST_AT(*rows, &known, KEY(waiter, holder, wait->subject, (intptr_t)kind),
                    {context_place(result, waiter), context_place(result, holder), kind,
                     .lock = strcmp(kind, GIL_KIND) ? name_of(analysis, wait->subject) : NULL});
        row->waits = add_counts(row->waits, wait->calls);
        row->wait_s += seconds(wait->time);
    }
    LIST_SORT(*rows, compare_rows);
    map_free(&known);
    map_free(&lines);
}
ANALYSIS_LIST(lock_list, locks_of, list_locks)

static struct table locks_table(const struct analysis *analysis)
{
#define ROW struct lock_row
    static const struct column columns[] = {
        SHOWN_PLACE_COLUMNS("function", "Waiter"),
        COLUMN(wait_s, "Waited", SECONDS, MEASURED),
        COLUMN(waits, "Waits", COUNT, MEASURED),
        COLUMN(kind, "Kind", TEXT, NULL),
        COLUMN(lock, "Lock", TEXT, NULL),
        COLUMN_AS("holder", holder.function, "Holder", NAME, NULL),
        COLUMN_AS("holder_file", holder.file, NULL, PATH, NULL),
        COLUMN_AS("holder_line", holder.line, NULL, ID, NULL),
        {0},
    };
#undef ROW
    return TABLE_OF("locks", *locks_of(analysis), columns,
                    "Only waits for a lock that was taken count. The holder had it longest during "
                    "the wait. A lock on the heap has no name.",
                    "No thread waited for a lock.");
}

const struct view locks_view = {"locks", "waits for locks, and who held them", .build = locks_table,
                                .follows = BY_PATH};
