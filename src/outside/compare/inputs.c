#include "compare/inputs.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "result/result.h"

#define SCRIPT_FILES "+([0-9]).batch?(.+([0-9]))" RESULT_SUFFIX
#define FORMAT(...) text_list_format(&inputs->texts, __VA_ARGS__)

static bool is_named_as_talp(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcasecmp(dot, ".json");
}

/* Opening a pipe or a device could wait for ever. */
static struct input *add_input(struct inputs *inputs, const char *path)
{
    struct stat status = {0};
    const char *fault = stat(path, &status)        ? strerror(errno)
                        : !S_ISREG(status.st_mode) ? "it is no plain file"
                        : !status.st_size          ? "it is empty"
                                                   : NULL;
    struct input *input = LIST_ADD(inputs->files);
    *input = (struct input){FORMAT("%s", path),
                            "",
                            fault ? FORMAT("cannot read %s: %s", path, fault) : NULL,
                            .is_talp = is_named_as_talp(path),
                            .is_script = text_matches(path_base(path), SCRIPT_FILES, 0),
                            .owner = status.st_uid,
                            .size = status.st_size};
    return input;
}

void inputs_add_file(struct inputs *inputs, const char *path)
{
    add_input(inputs, path)->was_named = true;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_link_to_folder(const FTSENT *entry)
{
    struct stat status;
    return entry->fts_info == FTS_SL && !stat(entry->fts_path, &status) && S_ISDIR(status.st_mode);
}

static bool is_trusted_link(const FTSENT *link)
{
    const FTSENT *top = link;
    while (top->fts_level > FTS_ROOTLEVEL)
        top = top->fts_parent;
    uid_t owner = link->fts_statp->st_uid;
    return !owner || owner == geteuid() || owner == top->fts_statp->st_uid;
}

/* Returns what the walk is to do with it, or 0. */
static int visit(struct inputs *inputs, const FTSENT *entry, size_t skipped, bool follows_links)
{
    const char *name = entry->fts_name;
    int kind = entry->fts_info;
    if (kind == FTS_DP || kind == FTS_DC || (kind == FTS_D && !entry->fts_level))
        return 0;
    if (entry->fts_level && name[0] == '.')
        return FTS_SKIP;
    if (kind == FTS_D) {
        bool is_spool = text_ends_with(name, RESULT_SUFFIX ".d");
        inputs->spools += is_spool;
        return is_spool ? FTS_SKIP : 0;
    }
    if (is_link_to_folder(entry)) {
        bool is_followed = follows_links && is_trusted_link(entry);
        inputs->linked_folders += !is_followed;
        return is_followed ? FTS_FOLLOW : 0;
    }
    if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR) {
        add_input(inputs, entry->fts_path)->fault =
            FORMAT("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    } else if (text_ends_with(name, RESULT_SUFFIX) || is_named_as_talp(name)) {
        int length = MAX((int)(entry->fts_pathlen - entry->fts_namelen) - 1 - (int)skipped, 0);
        add_input(inputs, entry->fts_path)->experiment =
            FORMAT("%.*s", length, entry->fts_path + skipped);
    }
    return 0;
}

void inputs_add_folder(struct inputs *inputs, const char *folder, bool is_alone, bool follows_links)
{
    FTS *walk = memory_check(fts_open((char *[]){(char *)folder, NULL},
                                      FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries));
    size_t skipped = is_alone ? strlen(folder) + !text_ends_with(folder, "/") : 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        int instruction = visit(inputs, entry, skipped, follows_links);
        if (instruction)
            fts_set(walk, entry, instruction);
        progress("Finding runs", inputs->files.count, inputs->files.count + 1);
    }
    progress("", 0, 0);
    fts_close(walk);
    inputs->has_folder = true;
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->files.items);
    text_list_free(&inputs->texts);
    *inputs = (struct inputs){0};
}
