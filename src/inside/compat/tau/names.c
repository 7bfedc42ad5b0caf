/* The texts that the program has given, each kept once. */
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compat/tau/tau.h"
#include "segment/launchers.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct tau_name *)a)->text, ((const struct tau_name *)b)->text);
}

static struct tau_name *add_name(void **names, const char *text)
{
    size_t size = strlen(text) + 1;
    struct tau_name *name = malloc(sizeof *name + size);
    if (!name)
        return NULL;
    *name = (struct tau_name){.text = memcpy(name + 1, text, size)};
    if (tsearch(name, names, compare_names))
        return name;
    free(name);
    return NULL;
}

struct tau_name *tau_name_of(const char *text)
{
    static void *names;
    KEEP_ERRNO;
    struct tau_name wanted = {.text = text ? text : ""};
    runtime()->lock();
    struct tau_name **known = tfind(&wanted, &names, compare_names);
    struct tau_name *name = known ? *known : add_name(&names, wanted.text);
    runtime()->unlock();
    return name;
}

const char *tau_kept(const char *text)
{
    const struct tau_name *name = tau_name_of(text);
    return name ? name->text : "";
}

void tau_say(const char *format, ...)
{
    KEEP_ERRNO;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct tau_name *name = tau_name_of(message);
    if (name && COMPARE_EXCHANGE(name->was_said, false, true) && launched_task().rank == 0)
        dprintf(STDERR_FILENO, "eaves: %s\n", message);
}

void Tau_ignore(const char *name)
{
    tau_say("%s is not provided, and does nothing", name);
}

void tau_note(const char *topic, const char *name, const char *value)
{
    name_buffer key;
    snprintf(key, sizeof key, "%s%s", topic, name);
    runtime()->report_note(key, value);
}
