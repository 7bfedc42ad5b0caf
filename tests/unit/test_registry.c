/* What every source must declare, and the migration that its tables go through. */
#include "unit.h"

#include <glob.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "base/text.h"
#include "result/rows.h"
#include "segment/layout.h"

#define REQUIRE(holds, table, what) \
    assert_string_equal((holds) ? "" : text_format("%s: %s", (table)->name, what), "")

static void check_field(const struct stored_table *table, const struct field *field)
{
    bool is_arithmetic = field->combine != COMBINE_KEY && field->combine != COMBINE_SAME;
    bool is_figure =
        (field->type == FIELD_NUMBER && !field->references) || field->type == FIELD_REAL;
    REQUIRE(field->combine, table, "a field has no rule");
    REQUIRE(is_figure || !is_arithmetic, table, "only figures can be added or compared");
    REQUIRE(field->combine != COMBINE_KEY || field->type <= FIELD_TEXT, table,
            "a key is a whole number or text");
    REQUIRE(!field->references || field->references->scope != SCOPE_POOLED, table,
            "pooling moves the rows that it refers to");
    REQUIRE(field->is_region_set == !strcmp(field->name, "region_set"), table, "use REGION_SET");
}

TEST(every_table_says_how_its_rows_combine)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct stored_table *table = stored_tables[i];
        const struct field *thread = thread_field(table);
        int keys = 0, text_keys = 0;
        EACH_FIELD (field, table) {
            check_field(table, field);
            keys += field->combine == COMBINE_KEY;
            text_keys += field->combine == COMBINE_KEY && field->type == FIELD_TEXT;
            REQUIRE(table->scope != SCOPE_POOLED ||
                        (field - table->fields < 64 &&
                         (field->type == FIELD_NUMBER || field->type == FIELD_REAL)),
                    table, "a pooled table has up to 64 numbers; put text in a catalogue");
        }
        REQUIRE(table->scope && keys && text_keys <= 1, table, "it needs a scope and a key");
        REQUIRE(!thread || table->scope >= SCOPE_POOLED, table, "say whether it is pooled");
        REQUIRE(table->scope != SCOPE_POOLED || (thread && thread->combine == COMBINE_KEY), table,
                "a pooled table is keyed by thread");
    }
}

TEST(a_joined_table_comes_after_those_that_it_refers_to)
{
    struct map joined = {0};
    *map_at(&joined, KEY((int64_t)&stored_threads)) = true;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct stored_table *table = stored_tables[i];
        if (!table->is_joined)
            continue;
        *map_at(&joined, KEY((int64_t)table)) = true;
        EACH_FIELD (field, table)
            REQUIRE(!field->references || map_get(&joined, KEY((int64_t)field->references)) != NONE,
                    table, field->name);
    }
    map_free(&joined);
}

TEST(every_loss_has_one_warning)
{
    int texts[LOSS_COUNT] = {0};
    EACH_SOURCE (source)
        for (const struct loss_kind *kind = source->losses; kind && kind->code; kind++)
            texts[kind->loss]++;
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        assert_int_equal(texts[loss], 1);
}

TEST(every_view_is_built_once_and_explains_its_absence)
{
    struct result result;
    struct analysis analysis;
    struct error error;
    result_begin_empty(&result);
    assert_true(analysis_open(&analysis, &result, WHOLE_RUN, &error));
    assert_non_null(view_after(NULL));
    EACH_VIEW (view) {
        const struct table *table = analysis_get(&analysis, view);
        assert_ptr_equal(analysis_get(&analysis, view), table);
        if (!view->name)
            continue;
        REQUIRE(view_named(view->name) == view && view->summary, view, "its name or summary");
        REQUIRE(table->count || table->when_empty, view, "say why it is empty");
        REQUIRE(!view->is_checked || table_column(table, "name"), view, "its rows have no names");
    }
    analysis_free(&analysis);
    result_free(&result);
}

static int count_differences(void *differences, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(long *)differences += strtol(values[0], NULL, 10);
    return 0;
}

/* Each row is a table of the old file, with its columns. */
static int compare_table(void *database, int count, char **values, char **names)
{
    (void)count, (void)names;
    long differences = 0;
    char *sql = text_format(
        "SELECT count(*) FROM (SELECT %2$s FROM old.%1$s EXCEPT SELECT %2$s FROM main.%1$s);"
        "SELECT abs((SELECT count(*) FROM old.%1$s) - (SELECT count(*) FROM main.%1$s))",
        values[0], values[1]);
    assert_int_equal(sqlite3_exec(database, sql, count_differences, &differences, NULL), SQLITE_OK);
    assert_string_equal(differences ? values[0] : "", "");
    free(sql);
    return 0;
}

static void assert_migrates_whole(const char *stored)
{
    char rewritten[] = "rewritten-XXXXXX";
    struct result result;
    struct error error;
    sqlite3 *database = NULL;
    close(mkstemp(rewritten));
    assert_true(result_read(&result, stored, &error) && result_write(&result, rewritten, &error));
    LIST_EACH (site, result.sites)
        assert_int_equal(site->role == SITE_SETS_UP,
                         text_matches(site->name, "MPI_@(Init|Final)*", 0));
    char *sql = sqlite3_mprintf(
        "ATTACH %Q AS old; SELECT '[' || t.name || ']', group_concat('[' || c.name || ']') "
        "FROM old.sqlite_master t, pragma_table_info(t.name, 'old') c GROUP BY t.name",
        stored);
    assert_int_equal(sqlite3_open(rewritten, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, compare_table, database, NULL), SQLITE_OK);
    sqlite3_free(sql);
    sqlite3_close(database);
    result_free(&result);
    unlink(rewritten);
}

TEST(every_cell_of_a_released_format_survives)
{
    glob_t stored;
    assert_int_equal(glob(RESULTS "/*.eaves", 0, NULL, &stored), 0);
    for (size_t i = 0; i < stored.gl_pathc; i++)
        assert_migrates_whole(stored.gl_pathv[i]);
    globfree(&stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_says_how_its_rows_combine),
        cmocka_unit_test(a_joined_table_comes_after_those_that_it_refers_to),
        cmocka_unit_test(every_loss_has_one_warning),
        cmocka_unit_test(every_view_is_built_once_and_explains_its_absence),
        cmocka_unit_test(every_cell_of_a_released_format_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
