#include "cli/advice_options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/installation.h"
#include "base/text.h"
#include "passes/advice/attach_remarks.h"
#include "passes/advice/inputs/device.h"
#include "sources/accesses/tables.h"

#define DEVICE_SUFFIX ".txt"

static void forget_devices(struct result *result)
{
    LIST_EACH (device, result->devices)
        free(device->name);
    result->devices.count = 0;
}

/* Those that come with eaves, or the one of them with that name. */
static text_list known_devices(const char *name)
{
    char *folder = installation_data("devices"),
         *wanted = text_format("%s" DEVICE_SUFFIX, name ? name : "");
    text_list names = folder_names(folder, ""), paths = {0};
    LIST_EACH (each, names)
        if (name ? !strcasecmp(*each, wanted) : text_ends_with(*each, DEVICE_SUFFIX))
            text_list_format(&paths, "%s/%s", folder, *each);
    text_list_free(&names);
    free(wanted);
    free(folder);
    return paths;
}

static bool add_device(struct result *result, const char *path, struct error *error)
{
    struct result_device device;
    if (!device_read(path, &device, error))
        return false;
    *LIST_ADD(result->devices) = device;
    return true;
}

static bool add_devices(struct result *result, const char *name, struct error *error)
{
    text_list known = known_devices(name);
    bool are_read = true;
    if (name && !known.count)
        are_read = access(name, F_OK) ? fail(error,
                                             "there is no device or file \"%.200s\"; choose a100, "
                                             "h100, mi250x or mi300a, or give a file's path",
                                             name)
                                      : add_device(result, name, error);
    LIST_EACH (path, known)
        are_read = are_read && add_device(result, *path, error);
    text_list_free(&known);
    return are_read;
}

static bool add_named_devices(const struct arguments *arguments, int option, struct result *result,
                              struct error *error)
{
    LIST_EACH (given, arguments->given)
        if (given->option == option && !add_devices(result, given->value, error))
            return false;
    return true;
}

void advice_options_check(const struct arguments *arguments, int first)
{
    struct result scratch = {0};
    struct error error;
    bool is_sound = add_named_devices(arguments, first + 1, &scratch, &error);
    result_free(&scratch);
    LIST_EACH (given, arguments->given)
        is_sound = is_sound && (given->option != first || remarks_check_path(given->value, &error));
    if (!is_sound)
        usage_error(arguments->verb, "%s", error.message);
}

void advice_options_apply(const struct arguments *arguments, int first, struct result *result)
{
    struct error error;
    if (!result_analysed(result))
        return;
    LIST_EACH (given, arguments->given)
        if (given->option == first)
            remarks_attach(result, given->value);
    /* It must not be taken for the result that it was made from. */
    text_append(&result->runs.items->id, "+advice-%lx", clock_read(CLOCK_REALTIME));
    if (arguments->values[first + 1])
        forget_devices(result);
    bool are_read = add_named_devices(arguments, first + 1, result, &error);
    LIST_EACH (device, result->devices)
        device->is_chosen |= arguments->values[first + 1] != NULL;
    if (!are_read || (!result->devices.count && !add_devices(result, NULL, &error)))
        result_warn(result, WARNING("skipped_device"), "A device is left out: %s.", error.message);
}
