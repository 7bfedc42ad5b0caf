/* The timing files: one process's tree, and the summary over ranks. */
#include "compat/gptl/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_WIDTH 48

static int write_file(const char *path, void (*write)(FILE *file, const void *what),
                      const void *what)
{
    if (!gptl.is_initialized)
        return gptl_fail("%s was asked for before GPTLinitialize", path);
    FILE *file = fopen(path, gptl.appends ? "ae" : "we");
    if (file)
        write(file, what);
    return !file || fclose(file) ? gptl_fail("cannot write %s: %s", path, strerror(errno)) : 0;
}

static void write_name(FILE *file, const char *name, int indent, bool is_on)
{
    int used = fprintf(file, "%*s\"%s\"", indent, "", name);
    fprintf(file, "%*s %2s", MAX(NAME_WIDTH - used, 0), "", is_on ? "y" : "-");
}

/* A timer comes after its parent in the thread's list. */
static void write_children(FILE *file, const struct timer *first, const struct timer *parent,
                           int indent)
{
    for (const struct timer *timer = first; timer; timer = LOAD(timer->next)) {
        const struct figures *figures = &timer->figures;
        if (timer->parent != parent)
            continue;
        write_name(file, timer->name, indent, timer->depth);
        fprintf(file, " %10ld %12.6f %12.6f %12.6f", figures->calls, figures->total.wall,
                figures->longest, figures->shortest);
        if (gptl.measures_cpu)
            fprintf(file, " %12.6f %12.6f", figures->total.user, figures->total.system);
        fputc('\n', file);
        write_children(file, timer, timer, indent + 2);
    }
}

static void write_trees(FILE *file, const void *unused)
{
    (void)unused;
    for (int i = 0; i < MOST_THREADS; i++) {
        const struct timer_thread *thread = gptl_thread(i);
        if (!thread)
            continue;
        fprintf(file, "Stats for thread %d:\n%*s On %10s %12s %12s %12s%s\n", i, NAME_WIDTH, "",
                "Called", "Wallclock", "max", "min",
                gptl.measures_cpu ? "          usr          sys" : "");
        write_children(file, LOAD(thread->first), NULL, 0);
        fputc('\n', file);
    }
}

int GPTLpr_file(const char *path)
{
    return write_file(path, write_trees, NULL);
}

int GPTLpr(int id)
{
    char path[32];
    snprintf(path, sizeof path, "timing.%d", id);
    return GPTLpr_file(path);
}

/* The summary */

struct extreme {
    double wall;
    int rank, thread;
};

struct row {
    char name[LONGEST_NAME + 1];
    bool is_on;
    int ranks, threads;
    double calls, wall;
    struct extreme longest, shortest;
};

static void add_row(struct parcel *rows, const struct row *added)
{
    struct row *row = rows->bytes, *end = row + rows->size / sizeof *row;
    while (row < end && strcmp(row->name, added->name) != 0)
        row++;
    if (row < end) {
        row->is_on |= added->is_on;
        row->ranks += added->ranks;
        row->threads += added->threads;
        row->calls += added->calls;
        row->wall += added->wall;
        row->longest = added->longest.wall > row->longest.wall ? added->longest : row->longest;
        row->shortest = added->shortest.wall < row->shortest.wall ? added->shortest : row->shortest;
    } else if ((row = realloc(rows->bytes, rows->size + sizeof *row))) {
        row[rows->size / sizeof *row] = *added;
        *rows = (struct parcel){row, rows->size + sizeof *row};
    } else {
        gptl_fail("no memory for the summary of %s", added->name);
    }
}

static void add_rows(struct parcel *rows, const struct parcel *added)
{
    for (size_t i = 0; i < added->size / sizeof(struct row); i++)
        add_row(rows, (const struct row *)added->bytes + i);
}

static struct parcel own_rows(int rank)
{
    struct parcel rows = {0};
    for (int i = 0; i < MOST_THREADS; i++) {
        const struct timer_thread *thread = gptl_thread(i);
        for (const struct timer *timer = thread ? thread->first : NULL; timer;
             timer = timer->next) {
            struct extreme own = {timer->figures.total.wall, rank, i};
            struct row row = {
                "", timer->depth > 0, 0, 1, (double)timer->figures.calls, own.wall, own, own};
            snprintf(row.name, sizeof row.name, "%s", timer->name);
            add_row(&rows, &row);
        }
    }
    for (size_t i = 0; i < rows.size / sizeof(struct row); i++)
        ((struct row *)rows.bytes)[i].ranks = 1;
    return rows;
}

static void write_summary(FILE *file, const void *parcel)
{
    const struct parcel *rows = parcel;
    fprintf(file, "%-*s on processes  threads        count      walltotal", NAME_WIDTH, "name");
    fputs("     wallmax (  proc   thrd)     wallmin (  proc   thrd)\n", file);
    for (size_t i = 0; i < rows->size / sizeof(struct row); i++) {
        const struct row *row = (const struct row *)rows->bytes + i;
        write_name(file, row->name, 0, row->is_on);
        fprintf(file, " %9d %8d %12.6e %14.6e", row->ranks, row->threads, row->calls, row->wall);
        fprintf(file, " %11.3f (%6d %6d) %11.3f (%6d %6d)\n", row->longest.wall, row->longest.rank,
                row->longest.thread, row->shortest.wall, row->shortest.rank, row->shortest.thread);
    }
}

int GPTLpr_summary_file(communicator ranks, const char *path)
{
    int rank = ranks_own(ranks), status = 0;
    struct parcel rows = own_rows(rank);
    if (!ranks_reduce(ranks, &rows, add_rows))
        status = gptl_fail("cannot gather %s through this MPI", path);
    else if (!rank)
        status = write_file(path, write_summary, &rows);
    free(rows.bytes);
    return status;
}

int GPTLpr_summary(communicator ranks)
{
    return GPTLpr_summary_file(ranks, "timing.summary");
}

int GPTLbarrier(communicator ranks, const char *name)
{
    int status = GPTLstart(name);
    status |= ranks_meet(ranks) ? 0 : gptl_fail("the barrier of %s failed", name);
    return status | GPTLstop(name);
}
