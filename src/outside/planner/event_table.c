#include "planner/event_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/installation.h"
#include "planner/family.h"

#define LARGEST_TABLE (1 << 20)

static char *table; /* the rows point into it */
static LIST(struct event_row) rows;

static char *next_word(char **rest)
{
    *rest += strspn(*rest, " \t");
    char *word = *rest;
    *rest += strcspn(*rest, " \t");
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

/* The lower, the more special to this CPU. MOST_FAMILY_NAMES if none in the list is its name. */
static size_t closeness(char *list, const struct family *family)
{
    size_t best = MOST_FAMILY_NAMES;
    for (const char *name; (name = strsep(&list, ","));)
        for (size_t i = 0; i < best && family->names[i]; i++)
            best = strcmp(name, family->names[i]) ? best : i;
    return best;
}

static void read_row(char *line, const struct family *family)
{
    char *reason = line;
    line = strsep(&reason, "#");
    struct event_row row = {.reason = reason ? reason + strspn(reason, " ") : NULL};
    row.name = next_word(&line);
    row.measure = next_word(&line);
    size_t best = MOST_FAMILY_NAMES;
    for (char *word; *(word = next_word(&line));) {
        size_t place = closeness(strsep(&word, "="), family);
        if (word && place < best) {
            best = place;
            row.is_denied = !strcmp(word, "-");
            row.definition = row.is_denied ? NULL : word;
        }
    }
    if (*row.measure)
        *LIST_ADD(rows) = row;
}

static void load_once(void)
{
    if (table)
        return;
    char *path = installation_data("events.txt");
    table = file_read_text(path, LARGEST_TABLE);
    for (char *rest = table; rest && *rest;)
        read_row(text_next_line(&rest), family_of_this_cpu());
    free(path);
}

const struct event_row *event_row_named(const char *name)
{
    load_once();
    LIST_EACH (row, rows)
        if (!strcasecmp(row->name, name))
            return row;
    return NULL;
}

void event_table_add_names(text_list *names)
{
    load_once();
    LIST_EACH (row, rows)
        *LIST_ADD(*names) = text_copy(row->name);
}
