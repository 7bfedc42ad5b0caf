#include "binary/source_files.h"

#include <stdlib.h>

const struct routine *source_files_routine(struct source_files *files, const char *path,
                                           const char *flags, int first_line, int line)
{
    if (!path || first_line <= 0 || line < first_line)
        return NULL;
    const struct source_text *text = *LIST_AT(files->texts, &files->text_ids, TEXT_KEY(path, 0),
                                              source_text_read(path, flags, files->built));
    if (!text)
        return NULL;
    return *LIST_AT(files->routines, &files->routine_ids, TEXT_KEY(path, first_line),
                    routine_parse(text, first_line, line));
}

void source_files_free(struct source_files *files)
{
    LIST_EACH (routine, files->routines)
        routine_free(*routine);
    LIST_EACH (text, files->texts)
        source_text_free(*text);
    free(files->routines.items);
    free(files->texts.items);
    map_free(&files->routine_ids);
    map_free(&files->text_ids);
}
