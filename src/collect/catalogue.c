#include "collect/catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "binary/binary.h"

struct known_module {
    char *path; /* the bytes as they were, valid UTF-8 or not */
    uint8_t build_id[32];
    size_t build_id_size;
    int64_t modified;
    bool is_ours, was_opened;
    struct binary *binary;
};

/* A struct source_frame as rows. */
struct place {
    int64_t function, file, line;
};

/* Whether the key is new; if so it now leads to `next`. */
static bool intern(struct map *map, struct map_key key, size_t next, int64_t *id)
{
    int64_t *known = map_at(map, key);
    bool is_new = *known == NONE;
    if (is_new)
        *known = (int64_t)next;
    *id = *known;
    return is_new;
}

static int64_t add_module(struct catalogue *catalogue, const char *path, struct known_module known)
{
    char *build_id = NULL;
    for (size_t i = 0; i < known.build_id_size; i++)
        text_append(&build_id, "%02x", known.build_id[i]);
    /* One file may be known by several paths. */
    struct map_key key = TEXT_KEY(build_id ? build_id : path, known.modified);
    int64_t id;
    if (intern(&catalogue->module_ids, key, catalogue->modules.count, &id)) {
        known.path = text_copy(path);
        *LIST_ADD(catalogue->modules) = known;
        *LIST_ADD(catalogue->result->modules) = (struct result_module){text_valid(path), build_id};
    } else {
        free(build_id);
    }
    return id;
}

int64_t catalogue_module(struct catalogue *catalogue, const struct segment_module *module)
{
    struct known_module known = {.build_id_size = module->build_id_size,
                                 .modified = module->modified,
                                 .is_ours = module->role == MODULE_EAVES};
    memcpy(known.build_id, module->build_id, known.build_id_size);
    return add_module(catalogue, module->path, known);
}

static struct binary *binary_of(struct catalogue *catalogue, struct known_module *module)
{
    struct error error;
    if (module->was_opened)
        return module->binary;
    module->was_opened = true;
    module->binary = binary_open(&(struct binary_identity){module->path, module->build_id,
                                                           module->build_id_size, module->modified},
                                 &error);
    if (!module->binary)
        result_warn(catalogue->result,
                    "%s %s, so its functions are named by address. Keep it in place until the "
                    "result is written.",
                    module->path, error.message);
    return module->binary;
}

static int64_t file_id(struct catalogue *catalogue, const char *path)
{
    int64_t id = NONE;
    if (path &&
        intern(&catalogue->file_ids, TEXT_KEY(path, 0), catalogue->result->files.count, &id))
        LIST_ADD(catalogue->result->files)->path = text_valid(path);
    return id;
}

/* Clones, overloads and inlined copies of a function share its row. */
static int64_t function_id(struct catalogue *catalogue, const char *name,
                           struct result_function function)
{
    struct result *result = catalogue->result;
    int64_t id;
    if (intern(&catalogue->function_ids, TEXT_KEY(name, function.module, function.file),
               result->functions.count, &id)) {
        function.name = text_valid(name);
        *LIST_ADD(result->functions) = function;
    } else if (result->functions.items[id].address == NONE) {
        result->functions.items[id].address = function.address;
    }
    return id;
}

static struct place label_place(struct catalogue *catalogue, enum function_kind kind,
                                const char *name)
{
    const char *module = kind == FUNCTION_MPI      ? "[MPI]"
                         : kind == FUNCTION_OPENMP ? "[OpenMP]"
                                                   : "[other]";
    struct result_function function = {
        NULL, kind, add_module(catalogue, module, (struct known_module){0}), NONE, NONE, NONE};
    return (struct place){function_id(catalogue, name, function), NONE, NONE};
}

static struct place place_of(struct catalogue *catalogue, int64_t module,
                             const struct source_frame *frame, int64_t address)
{
    struct result_function function = {
        .module = module,
        .file = file_id(catalogue, frame->function_file),
        .line = frame->function_line > 0 ? frame->function_line : NONE,
        .address = address,
    };
    return (struct place){function_id(catalogue, frame->function, function),
                          file_id(catalogue, frame->file), frame->line > 0 ? frame->line : NONE};
}

/* Fills at least one place, outermost first, and returns their number. */
static size_t resolve(struct catalogue *catalogue, struct location location, bool is_entry,
                      struct place places[MOST_INLINED_FRAMES])
{
    struct known_module *module =
        location.module == NONE ? NULL : &catalogue->modules.items[location.module];
    if (!module || module->is_ours) {
        places[0] =
            label_place(catalogue, FUNCTION_OTHER, module ? OWN_TIME_NAME : "[generated code]");
        return 1;
    }
    struct source_stack stack;
    stack.depth = 0;
    if (binary_of(catalogue, module))
        binary_look_up(module->binary, location.address, is_entry, &stack);
    if (!stack.depth)
        stack.frames[stack.depth++] = (struct source_frame){0};
    char *by_address = text_format("%s+0x%lx", path_base(module->path), location.function_start);
    uint64_t start = stack.frames[0].function ? stack.function_address : location.function_start;
    for (size_t i = 0; i < stack.depth; i++) {
        if (!stack.frames[i].function)
            stack.frames[i].function = by_address;
        places[i] =
            place_of(catalogue, location.module, &stack.frames[i], i ? NONE : (int64_t)start);
    }
    free(by_address);
    return stack.depth;
}

static int64_t context_id(struct catalogue *catalogue, int64_t parent, struct place place,
                          bool inlined)
{
    int64_t id;
    if (intern(&catalogue->context_ids,
               KEY(parent, place.function, place.file, place.line, inlined),
               catalogue->result->contexts.count, &id))
        *LIST_ADD(catalogue->result->contexts) =
            (struct result_context){parent, place.function, place.file, place.line, inlined};
    return id;
}

/* GCC gives the call that opens a region no place, so it seems to belong to whatever came before,
 * even an inlined function. The region's body knows better. Returns the new depth. */
static size_t correct_opening(struct catalogue *catalogue, struct location call,
                              struct place *places, size_t depth)
{
    int64_t id = *map_at(&catalogue->region_opened_at, KEY(call.module, (int64_t)call.address));
    const struct result_site *site = id == NONE ? NULL : &catalogue->result->sites.items[id];
    for (size_t level = depth; site && level--;) {
        if (places[level].function == site->function) {
            places[level] = (struct place){site->function, site->file, site->line};
            return level + 1;
        }
    }
    return depth;
}

int64_t catalogue_frame(struct catalogue *catalogue, int64_t parent, struct location location)
{
    struct map_key key = KEY(parent, location.module, (int64_t)location.address);
    int64_t context = *map_at(&catalogue->resolved, key);
    if (context != NONE)
        return context;
    struct place places[MOST_INLINED_FRAMES];
    size_t depth =
        correct_opening(catalogue, location, places, resolve(catalogue, location, false, places));
    context = parent;
    for (size_t i = 0; i < depth; i++)
        context = context_id(catalogue, context, places[i], i > 0);
    return *map_at(&catalogue->resolved, key) = context;
}

int64_t catalogue_label(struct catalogue *catalogue, int64_t parent, enum function_kind kind,
                        const char *name)
{
    return context_id(catalogue, parent, label_place(catalogue, kind, name), false);
}

/* With a line, copies that the compiler made of one call are one site. Without, each address is. */
static int64_t site_id(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location)
{
    struct place places[MOST_INLINED_FRAMES];
    bool is_entry = construct != CONSTRUCT_MPI && location.address == location.function_start;
    struct place place = places[resolve(catalogue, location, is_entry, places) - 1];
    int64_t address = (int64_t)location.address, id;
    if (intern(&catalogue->site_ids,
               TEXT_KEY(name, place.function, place.file, place.line,
                        place.line == NONE ? address : 0),
               catalogue->result->sites.count, &id))
        *LIST_ADD(catalogue->result->sites) = (struct result_site){
            text_valid(name), construct, place.function, place.file, place.line, address};
    return id;
}

int64_t catalogue_site(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location)
{
    struct map_key key = TEXT_KEY(name, location.module, (int64_t)location.address);
    int64_t id = *map_at(&catalogue->resolved, key);
    if (id == NONE)
        id = site_id(catalogue, construct, name, location);
    return *map_at(&catalogue->resolved, key) = id;
}

int64_t catalogue_parallel_site(struct catalogue *catalogue, struct location call,
                                struct location body)
{
    int64_t id = catalogue_site(catalogue, CONSTRUCT_PARALLEL, "parallel", body);
    return *map_at(&catalogue->region_opened_at, KEY(call.module, (int64_t)call.address)) = id;
}

int64_t catalogue_named_region(struct catalogue *catalogue, const char *name)
{
    int64_t id;
    char *valid = text_valid(name);
    if (intern(&catalogue->region_ids, TEXT_KEY(valid, 0), catalogue->result->regions.count, &id))
        LIST_ADD(catalogue->result->regions)->name = valid;
    else
        free(valid);
    return id;
}

int64_t catalogue_region_set(struct catalogue *catalogue, id_list *regions)
{
    LIST_SORT(*regions, list_compare_keys);
    char *key = text_ranges(regions->items, regions->count);
    int64_t id;
    bool is_new = intern(&catalogue->set_ids, TEXT_KEY(key, 0), catalogue->set_ids.count, &id);
    for (size_t i = 0; is_new && i < regions->count; i++)
        if (!i || regions->items[i] != regions->items[i - 1])
            *LIST_ADD(catalogue->result->region_members) =
                (struct result_region_member){id, regions->items[i]};
    free(key);
    return id;
}

void catalogue_free(struct catalogue *catalogue)
{
    LIST_EACH (module, catalogue->modules) {
        binary_close(module->binary);
        free(module->path);
    }
    free(catalogue->modules.items);
    struct map *maps[] = {
        &catalogue->module_ids,       &catalogue->file_ids,   &catalogue->function_ids,
        &catalogue->context_ids,      &catalogue->site_ids,   &catalogue->resolved,
        &catalogue->region_opened_at, &catalogue->region_ids, &catalogue->set_ids};
    for (size_t i = 0; i < LENGTH(maps); i++)
        map_free(maps[i]);
}
