#include "passes/advice/inputs/compile_commands.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "base/files.h"

#define NAME "compile_commands.json"
#define LARGEST_FILE ((size_t)256 << 20)
#define REMEDY                           \
    "give --build a folder with a " NAME \
    ", as `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` or `bear` writes it"

static text_list words_of(const json_t *entry)
{
    text_list words = {0};
    const char *command = json_string_value(json_object_get(entry, "command"));
    wordexp_t split;
    size_t i;
    json_t *word;
    json_array_foreach (json_object_get(entry, "arguments"), i, word)
        text_list_copy(&words, json_is_string(word) ? json_string_value(word) : "");
    if (words.count || !command || wordexp(command, &split, WRDE_NOCMD))
        return words;
    for (i = 0; i < split.we_wordc; i++)
        text_list_copy(&words, split.we_wordv[i]);
    wordfree(&split);
    return words;
}

static bool read_entries(const char *path, const char *text, command_list *commands,
                         struct error *error)
{
    json_error_t cause;
    json_t *entries = json_loads(text, 0, &cause), *entry;
    size_t i;
    if (!entries)
        return fail(error, "%s:%d is no JSON (%s); " REMEDY, path, cause.line, cause.text);
    json_array_foreach (entries, i, entry) {
        const char *folder, *file;
        if (!json_unpack(entry, "{s:s,s:s}", "directory", &folder, "file", &file))
            *LIST_ADD(*commands) =
                (struct compile_command){text_copy(folder), text_copy(file), words_of(entry)};
    }
    json_decref(entries);
    return commands->count || fail(error, "%s has no commands; " REMEDY, path);
}

bool compile_commands_read(const char *path, command_list *commands, struct error *error)
{
    struct stat status;
    bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
    char *file = text_format("%s%s", path, is_folder ? "/" NAME : ""),
         *text = file_read_text(file, LARGEST_FILE);
    bool is_read = text ? read_entries(file, text, commands, error)
                        : fail(error, "cannot read %s: %s; " REMEDY, file, strerror(errno));
    free(text);
    free(file);
    return is_read;
}

void compile_commands_free(command_list *commands)
{
    LIST_EACH (command, *commands) {
        free(command->folder);
        free(command->file);
        text_list_free(&command->words);
    }
    free(commands->items);
}
