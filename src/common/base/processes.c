#include "base/processes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"

#define KERNEL_FLAG_EXITING 4

/* Numbered as in proc(5). */
enum { STATE = 3, PARENT, FLAGS = 9, USER_TICKS = 14, WAITED_TICKS = 16, BIRTH = 22 };

struct process_status process_status_of(int64_t pid)
{
    char *path = text_format("/proc/%ld/stat", pid), line[1024];
    file_first_line(path, line, sizeof line);
    free(path);
    char *name = strchr(line, '('), *rest = strrchr(line, ')');
    struct process_status status = {0};
    if (!name || !rest || strlen(rest) < sizeof ") R")
        return status;
    snprintf(status.name, sizeof status.name, "%.*s", (int)(rest - name - 1), name + 1);
    status.state = rest[2];
    rest += strlen(") R");
    int64_t fields[BIRTH + 1], tick = SECOND / sysconf(_SC_CLK_TCK);
    for (int field = STATE + 1; field <= BIRTH; field++)
        fields[field] = strtoll(rest, &rest, 10);
    status.is_alive = !(fields[FLAGS] & KERNEL_FLAG_EXITING);
    status.parent = fields[PARENT];
    status.birth = fields[BIRTH];
    status.user_cpu = fields[USER_TICKS] * tick;
    status.waited_cpu = fields[WAITED_TICKS] * tick;
    return status;
}

text_list process_words(int64_t pid, const char *file)
{
    char *path = text_format("/proc/%ld/%s", pid, file), *word = NULL;
    FILE *stream = fopen(path, "re");
    text_list words = {0};
    for (size_t room = 0; stream && getdelim(&word, &room, '\0', stream) > 0;)
        text_list_copy(&words, word);
    *LIST_ADD(words) = NULL;
    words.count--;
    if (stream)
        fclose(stream);
    free(word);
    free(path);
    return words;
}

const char *process_variable(const text_list *environment, const char *name)
{
    LIST_EACH (entry, *environment)
        if (text_starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}
