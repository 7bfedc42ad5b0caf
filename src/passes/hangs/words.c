/* Puts the rows of stalls into words. */
#include <stdlib.h>

#include "analysis/places.h"
#include "passes/hangs/hangs.h"

#define LONGEST_LIST 24
#define MOST_LINKS 3 /* of a chain that are spelt out */

static const char *place_of(struct hang *hang, const struct result *result,
                            const struct result_stall *row)
{
    const struct result_site *site = row->site == NONE ? NULL : &result->sites.items[row->site];
    struct place place = site ? site_place(result, site) : calling_place(result, row->context);
    if (!place.function)
        return NULL;
    if (place.file && place.line != NONE)
        return text_list_format(&hang->texts, "%s (%s:%ld)", site ? site->name : place.function,
                                path_base(place.file), place.line);
    return site ? text_list_format(&hang->texts, "%s of %s", site->name, place.function)
                : place.function;
}

static const char *name_ranks(struct hang *hang, id_list *ranks)
{
    size_t kept = 0;
    LIST_SORT(*ranks, list_compare_keys);
    LIST_EACH (rank, *ranks)
        if (!kept || ranks->items[kept - 1] != *rank)
            ranks->items[kept++] = *rank;
    char *list = text_ranges(ranks->items, kept);
    const char *text =
        !kept ? NULL
        : text_width(list) > LONGEST_LIST
            ? text_list_format(&hang->texts, "%ld and %zu more", ranks->items[0], kept - 1)
            : text_list_copy(&hang->texts, list);
    free(list);
    free(ranks->items);
    return text;
}

static int compare_groups(const void *a, const void *b)
{
    return COMPARE(((const struct stall_group *)a)->count, ((const struct stall_group *)b)->count);
}

/* The smallest groups come first: the fault is usually among the few. */
static void add_groups(struct hang *hang, const struct result *result)
{
    static const char *const standings[STANDING_COUNT] = {"outside MPI", "blocked", "polling",
                                                          "finished"};
    struct members {
        const struct result_stall *first;
        id_list ranks, awaited;
        int64_t length;
    };
    LIST(struct members) all = {0};
    struct map known = {0};
    LIST_EACH (row, result->stalls) {
        int64_t context = row->site != NONE || row->context == NONE
                              ? NONE
                              : editable_context(result, row->context);
        struct members *group = LIST_AT(
            all, &known,
            KEY(row->job, row->standing, row->site,
                context == NONE ? NONE : result->contexts.items[context].function, row->takes_any),
            {row, .length = row->length});
        *LIST_ADD(group->ranks) = row->rank;
        if (row->awaited != NONE)
            *LIST_ADD(group->awaited) = row->awaited;
        group->length = MIN(group->length, row->length);
    }
    LIST_EACH (group, all) {
        const char *awaited = name_ranks(hang, &group->awaited);
        int64_t count = (int64_t)group->ranks.count;
        *LIST_ADD(hang->groups) = (struct stall_group){name_ranks(hang, &group->ranks),
                                                       standings[group->first->standing],
                                                       place_of(hang, result, group->first),
                                                       group->first->takes_any ? "any" : awaited,
                                                       count,
                                                       seconds(group->length)};
    }
    LIST_SORT(hang->groups, compare_groups);
    free(all.items);
    map_free(&known);
}

/* The rows that follow from one, up to the first that waits for nobody or comes again. */
struct chain {
    LIST(const struct result_stall *) rows;
    size_t cycle; /* where it closes; else its length */
};

static struct chain follow(const struct result *result, const struct result_stall *row)
{
    struct chain chain = {0};
    struct map rows = {0}, seen = {0};
    LIST_EACH (each, result->stalls)
        if (each->job == row->job)
            *map_at(&rows, KEY(each->rank)) = each - result->stalls.items;
    int64_t next = NONE, place = NONE;
    do {
        *map_at(&seen, KEY(row->rank)) = (int64_t)chain.rows.count;
        *LIST_ADD(chain.rows) = row;
        next = map_get(&rows, KEY(row->awaited));
        place = map_get(&seen, KEY(row->awaited));
        row = &result->stalls.items[MAX(next, 0)];
    } while (next != NONE && place == NONE);
    chain.cycle = place == NONE ? chain.rows.count : (size_t)place;
    map_free(&rows);
    map_free(&seen);
    return chain;
}

static void append_wait(char **text, struct hang *hang, const struct result *result,
                        const struct result_stall *row)
{
    const char *place = place_of(hang, result, row);
    text_append(text, "%s %ld %s in %s", *text ? "; rank" : "Rank", row->rank,
                row->standing == STANDING_POLLING ? "polls" : "waits", place ? place : "MPI");
    if (row->takes_any)
        text_append(text, " for any rank");
    else if (row->awaited != NONE)
        text_append(text, " for rank %ld", row->awaited);
}

static char *describe_cycle(struct hang *hang, const struct result *result,
                            const struct chain *chain)
{
    const struct result_stall *const *rows = chain->rows.items + chain->cycle;
    size_t count = chain->rows.count - chain->cycle;
    char *text = NULL;
    id_list ranks = {0};
    for (size_t i = 0; i < count; i++) {
        *LIST_ADD(ranks) = rows[i]->rank;
        if (i < MOST_LINKS)
            append_wait(&text, hang, result, rows[i]);
    }
    if (count > MOST_LINKS)
        text_append(&text, "; and so on, round a cycle of %zu ranks", count);
    hang->first = rows[0];
    hang->summary = text_list_format(
        &hang->texts, count > 1 ? "ranks %s wait for each other" : "rank %s waits for itself",
        name_ranks(hang, &ranks));
    hang->action = "Make the same calls in the same order on all ranks, with matching tags. For an "
                   "exchange, use MPI_Sendrecv or post the receives first.";
    return text;
}

static char *describe_end(struct hang *hang, const struct result *result, const struct chain *chain)
{
    const struct result_stall *last = chain->rows.items[chain->rows.count - 1];
    bool is_waiting = last->standing == STANDING_BLOCKED || last->standing == STANDING_POLLING ||
                      chain->rows.count == 1;
    const char *place = place_of(hang, result, last);
    char *text = NULL;
    hang->first = is_waiting ? last : chain->rows.items[chain->rows.count - 2];
    append_wait(&text, hang, result, hang->first);
    if (is_waiting) {
        text_append(&text, last->awaited == NONE ? ", and eaves cannot tell for whom"
                                                 : ", of which nothing is known here");
        hang->summary =
            last->awaited == NONE
                ? text_list_format(&hang->texts, "rank %ld does not return from MPI", last->rank)
                : text_list_format(&hang->texts, "rank %ld has not arrived", last->awaited);
        hang->action = "Check that all ranks pass matching arguments, and that the other ranks and "
                       "the network are alive.";
    } else if (last->standing == STANDING_GONE) {
        text_append(&text,
                    hang->first->takes_any ? "; rank %ld has %s"
                                           : ", and rank %ld has %s without taking part",
                    last->rank, last->site == NONE ? "exited" : "entered MPI_Finalize");
        hang->summary = text_list_format(&hang->texts, "rank %ld never arrived", last->rank);
        hang->action = "Find the send, receive or collective that this rank leaves out, or that "
                       "has another tag or root.";
    } else {
        text_append(&text, "; rank %ld is outside MPI%s%s", last->rank, place ? ", in " : "",
                    place ? place : "");
        hang->summary = text_list_format(&hang->texts, "rank %ld has not arrived", last->rank);
        hang->action = "Look for an endless loop or a blocked call on that rank. If it is only "
                       "slow, share out its work or allow more time.";
    }
    return text;
}

struct hang hang_of(const struct result *result)
{
    struct hang hang = {0};
    const struct result_stall *worst = NULL;
    add_groups(&hang, result);
    LIST_EACH (row, result->stalls)
        worst = row->outlook > (worst ? worst->outlook : OUTLOOK_OPEN) ? row : worst;
    if (!worst)
        return hang;
    struct chain chain = follow(result, worst);
    char *text =
        (chain.cycle < chain.rows.count ? describe_cycle : describe_end)(&hang, result, &chain);
    hang.chain = text_list_format(&hang.texts, "%s.", text);
    hang.is_deadlock = worst->outlook == OUTLOOK_DEADLOCKED;
    hang.length_s = seconds(hang.first->length);
    for (size_t i = chain.cycle; i < chain.rows.count; i++)
        hang.length_s = fmin(hang.length_s, seconds(chain.rows.items[i]->length));
    char *length = text_duration(hang.length_s);
    hang.summary =
        text_list_format(&hang.texts, "%s for %s: %s",
                         hang.is_deadlock ? "deadlock" : "no progress", length, hang.summary);
    free(length);
    free(text);
    free(chain.rows.items);
    return hang;
}

void hang_free(struct hang *hang)
{
    free(hang->groups.items);
    text_list_free(&hang->texts);
}

struct table hang_table(const struct hang *hang)
{
#define ROW struct stall_group
    static const struct column columns[] = {COLUMN(ranks, "Ranks", TEXT, NULL),
                                            COLUMN(count, NULL, COUNT, NULL),
                                            COLUMN(standing, "Are", TEXT, NULL),
                                            COLUMN(length_s, "For", SECONDS, MEASURED),
                                            COLUMN(where, "In", NAME, NULL),
                                            COLUMN(waits_for, "Wait for", TEXT, NULL),
                                            {0}};
#undef ROW
    return TABLE_OF("whereabouts", hang->groups, columns,
                    "Where the ranks were when last seen, and for at least how long. The smallest "
                    "groups come first.",
                    "No MPI job was left unfinished.", .leaves_blanks = true);
}
