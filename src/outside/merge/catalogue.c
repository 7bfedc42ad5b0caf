#include "merge/catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "binary/names.h"
#include "result/known_code.h"
#include "result/site_roles.h"
#include "store/binaries.h"

struct known_module {
    char *path; /* the bytes as they were, valid UTF-8 or not */
    uint8_t build_id[32];
    size_t build_id_size;
    int64_t modified;
    bool is_ours, is_generated, was_opened;
    struct binary *binary;
    struct known_loops loops;
};

/* A struct source_frame as rows. */
struct place {
    int64_t function, file, line, construct;
};

/* A place in code that has no file, inlined in another one or in NONE. */
struct described_place {
    struct place place;
    int64_t outer;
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
        *LIST_ADD(catalogue->result->modules) =
            (struct result_module){text_valid(path), build_id, NULL};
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
    module->binary =
        binaries_open(catalogue->spool,
                      (struct binary_identity){module->path, module->build_id,
                                               module->build_id_size, module->modified},
                      &error);
    if (!module->binary)
        result_warn(catalogue->result, WARNING("lost_binary"),
                    "%s %s, and no copy could be kept, so its functions are named by address.",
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
    static const char *const modules[FUNCTION_KIND_COUNT] = {[FUNCTION_MPI] = "[MPI]",
                                                             [FUNCTION_OPENMP] = "[OpenMP]",
                                                             [FUNCTION_OTHER] = "[other]",
                                                             [FUNCTION_GPU] = "[GPU]"};
    struct result_function function = {
        NULL, kind, add_module(catalogue, modules[kind], (struct known_module){0}),
        NONE, NONE, .address = NONE};
    return (struct place){function_id(catalogue, name, function), NONE, NONE, 0};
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
                          file_id(catalogue, frame->file), frame->line > 0 ? frame->line : NONE,
                          MAX(frame->construct_line, 0)};
}

struct location catalogue_described(struct catalogue *catalogue, const char *module_name,
                                    const struct source_frame *frames, size_t depth)
{
    int64_t module = add_module(catalogue, module_name,
                                (struct known_module){.is_generated = true, .was_opened = true});
    int64_t id = NONE;
    for (size_t i = 0; i < depth; i++) {
        struct place place = place_of(catalogue, module, &frames[i], NONE);
        id = LIST_AT(catalogue->described, &catalogue->described_ids,
                     KEY(id, place.function, place.file, place.line), {place, id}) -
             catalogue->described.items;
    }
    return (struct location){module, (uint64_t)id << 32, (uint64_t)id << 32};
}

/* At least one place, outermost first. */
struct places {
    struct place at[MOST_INLINED_FRAMES];
    size_t depth;
    uint64_t until;
};

static void add_described(const struct catalogue *catalogue, int64_t id, struct places *places)
{
    const struct described_place *described = &catalogue->described.items[id];
    if (described->outer != NONE)
        add_described(catalogue, described->outer, places);
    places->at[places->depth++] = described->place;
}

static void resolve(struct catalogue *catalogue, struct location location, bool is_entry,
                    struct places *places)
{
    places->depth = 1;
    places->until = UINT64_MAX;
    struct known_module *module =
        location.module == NONE ? NULL : &catalogue->modules.items[location.module];
    if (module && module->is_generated) {
        places->depth = 0;
        add_described(catalogue, (int64_t)(location.function_start >> 32), places);
        return;
    }
    if (!module || module->is_ours) {
        places->at[0] =
            label_place(catalogue, FUNCTION_OTHER, module ? OWN_TIME_NAME : GENERATED_NAME);
        return;
    }
    struct source_stack stack;
    stack.depth = 0;
    stack.until = UINT64_MAX;
    if (binary_of(catalogue, module))
        binary_look_up(module->binary, location.address, is_entry, &stack);
    if (!stack.depth)
        stack.frames[stack.depth++] = (struct source_frame){0};
    char *by_address = text_format("%s+0x%lx", path_base(module->path), location.function_start);
    uint64_t start = stack.frames[0].function ? stack.function_address : location.function_start;
    for (size_t i = 0; i < stack.depth; i++) {
        if (!stack.frames[i].function)
            stack.frames[i].function = by_address;
        places->at[i] =
            place_of(catalogue, location.module, &stack.frames[i], i ? NONE : (int64_t)start);
    }
    free(by_address);
    places->depth = stack.depth;
    places->until = stack.until;
}

const struct function_loops *catalogue_loops(struct catalogue *catalogue, struct location location)
{
    struct known_module *module =
        location.module == NONE ? NULL : &catalogue->modules.items[location.module];
    return module && !module->is_ours && binary_of(catalogue, module)
               ? loops_at(&module->loops, module->binary, location.address, location.function_start)
               : NULL;
}

static struct place function_place(struct catalogue *catalogue, struct location location)
{
    struct places places;
    resolve(catalogue, location, false, &places);
    const struct result_function *function =
        &catalogue->result->functions.items[places.at[0].function];
    return (struct place){places.at[0].function, function->file, function->line, 0};
}

int64_t catalogue_function(struct catalogue *catalogue, struct location location)
{
    return function_place(catalogue, location).function;
}

static int64_t loop_id(struct catalogue *catalogue, struct location location, int64_t parent,
                       const struct binary_loop *loop)
{
    location.address = loop->head;
    bool has_line = loop->source.function && loop->source.line;
    struct place place =
        has_line ? place_of(catalogue, location.module, &loop->source, NONE)
                 : (struct place){function_place(catalogue, location).function, NONE, NONE, 0};
    int64_t address = has_line ? NONE : (int64_t)loop->head, id;
    if (intern(&catalogue->loop_ids, KEY(parent, place.function, place.file, place.line, address),
               catalogue->result->loops.count, &id))
        *LIST_ADD(catalogue->result->loops) =
            (struct result_loop){parent, place.function, place.file, place.line, NONE, address};
    struct result_loop *row = &catalogue->result->loops.items[id];
    row->end_line = has_line ? MAX(row->end_line, loop->end_line) : NONE;
    return id;
}

static int64_t part_id(struct catalogue *catalogue, struct location location,
                       const struct function_loops *function, int index)
{
    if (index < 0)
        return NONE;
    const struct binary_loop *loop = &function->loops.items[index];
    struct result *result = catalogue->result;
    int64_t id = map_get(&catalogue->part_ids, KEY((int64_t)loop));
    if (id != NONE)
        return id;
    int64_t outer = part_id(catalogue, location, function, loop->parent);
    int64_t whole = loop_id(catalogue, location,
                            outer == NONE ? NONE : result->loop_parts.items[outer].loop, loop);
    *LIST_ADD(result->loop_parts) =
        (struct result_loop_part){whole, loop->kind, (int64_t)loop->head, !loop->is_straight,
                                  !loop->is_straight && !loop->has_hidden_edge};
    return *map_at(&catalogue->part_ids, KEY((int64_t)loop)) =
               (int64_t)result->loop_parts.count - 1;
}

int64_t catalogue_part(struct catalogue *catalogue, struct location location)
{
    const struct function_loops *function = catalogue_loops(catalogue, location);
    uint64_t until;
    return function
               ? part_id(catalogue, location, function, loop_at(function, location.address, &until))
               : NONE;
}

static int64_t context_id(struct catalogue *catalogue, int64_t parent, struct place place,
                          bool inlined, int64_t part)
{
    int64_t id;
    if (intern(&catalogue->context_ids,
               KEY(parent, place.function, place.file, place.line, inlined, part),
               catalogue->result->contexts.count, &id))
        *LIST_ADD(catalogue->result->contexts) = (struct result_context){
            parent, place.function, place.file, place.line, inlined, part, place.construct};
    return id;
}

/* GCC gives the call that opens a region no place, so it seems to belong to whatever came before,
 * even an inlined function. The region's body knows better. Returns the new depth. */
static size_t correct_opening(struct catalogue *catalogue, struct location call,
                              struct place *places, size_t depth)
{
    int64_t id = map_get(&catalogue->region_opened_at, KEY(call.module, (int64_t)call.address));
    const struct result_site *site = id == NONE ? NULL : &catalogue->result->sites.items[id];
    for (size_t level = depth; site && level--;) {
        if (places[level].function == site->function) {
            places[level] =
                (struct place){site->function, site->file, site->line, places[level].construct};
            return level + 1;
        }
    }
    return depth;
}

/* Each inlined level gets the innermost loop that is not deeper than itself. */
static int64_t add_frame(struct catalogue *catalogue, int64_t context, struct location location,
                         uint64_t *until)
{
    struct places places;
    resolve(catalogue, location, false, &places);
    size_t depth = correct_opening(catalogue, location, places.at, places.depth);
    const struct function_loops *function = catalogue_loops(catalogue, location);
    *until = UINT64_MAX;
    int innermost = function ? loop_at(function, location.address, until) : -1;
    *until = MIN(*until, places.until);
    for (size_t level = 0; level < depth; level++) {
        int loop = innermost;
        while (loop >= 0 && level + 1 < depth && function->loops.items[loop].level > level)
            loop = function->loops.items[loop].parent;
        context = context_id(catalogue, context, places.at[level], level > 0,
                             part_id(catalogue, location, function, loop));
    }
    return context;
}

int64_t catalogue_frame(struct catalogue *catalogue, int64_t parent, struct location location)
{
    struct map_key key = KEY(parent, location.module, (int64_t)location.address);
    uint64_t until;
    int64_t context = map_get(&catalogue->resolved, key);
    if (context == NONE)
        context = add_frame(catalogue, parent, location, &until);
    return *map_at(&catalogue->resolved, key) = context;
}

/* The loader may pick a variant of a function, and one may jump to another at once. */
static int64_t find_name_called(struct catalogue *catalogue, struct location call,
                                struct location callee)
{
    const struct result *result = catalogue->result;
    struct binary *from = catalogue_binary(catalogue, call.module),
                  *to = catalogue_binary(catalogue, callee.module);
    const char *symbol = from && to ? binary_import_called(from, call.address + 1) : NULL;
    uint64_t address = 0;
    if (!symbol || !binary_exports(to, symbol, &address) ||
        is_library_code(result, catalogue_function(catalogue, call)))
        return NONE;
    int64_t found = catalogue_function(catalogue, callee);
    const struct result_function *function = &result->functions.items[found];
    char *name = name_from_symbol(symbol, false);
    bool is_same = !strcmp(name, function->name) ||
                   (function->address == (int64_t)address && is_public(result, found));
    int64_t id = is_same || is_own_code(result, found)
                     ? NONE
                     : function_id(catalogue, name,
                                   (struct result_function){NULL, FUNCTION_CODE, callee.module,
                                                            NONE, NONE, .address = NONE});
    free(name);
    return id;
}

/* Each answer is kept, one higher. */
int64_t catalogue_call(struct catalogue *catalogue, int64_t caller, struct location call,
                       struct location callee)
{
    struct map_key key =
        KEY(call.module, (int64_t)call.address, callee.module, (int64_t)callee.function_start);
    int64_t known = map_get(&catalogue->names_called, key);
    if (known == NONE) {
        known = find_name_called(catalogue, call, callee) + 1;
        *map_at(&catalogue->names_called, key) = known;
    }
    return known ? catalogue_function_alone(catalogue, caller, known - 1) : caller;
}

int64_t catalogue_instruction(struct catalogue *catalogue, struct location location,
                              uint64_t *until)
{
    return add_frame(catalogue, NONE, location, until);
}

int64_t catalogue_whole(struct catalogue *catalogue, struct location location, int loop)
{
    int64_t part = part_id(catalogue, location, catalogue_loops(catalogue, location), loop);
    if (part == NONE)
        return context_id(catalogue, NONE, function_place(catalogue, location), false, NONE);
    const struct result_loop *whole =
        &catalogue->result->loops.items[catalogue->result->loop_parts.items[part].loop];
    return context_id(catalogue, NONE, (struct place){whole->function, whole->file, whole->line, 0},
                      false, part);
}

int64_t catalogue_label(struct catalogue *catalogue, int64_t parent, enum function_kind kind,
                        const char *name)
{
    return context_id(catalogue, parent, label_place(catalogue, kind, name), false, NONE);
}

int64_t catalogue_function_alone(struct catalogue *catalogue, int64_t caller, int64_t function)
{
    return context_id(catalogue, caller, (struct place){function, NONE, NONE, 0}, false, NONE);
}

/* With a line, copies that the compiler made of one call are one site. Without, each address is. */
static int64_t site_id(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location)
{
    struct places places;
    bool is_entry = construct != CONSTRUCT_MPI && location.address == location.function_start;
    resolve(catalogue, location, is_entry, &places);
    struct place place = places.at[places.depth - 1];
    int64_t address = (int64_t)location.address, id;
    if (intern(&catalogue->site_ids,
               TEXT_KEY(name, place.function, place.file, place.line,
                        place.line == NONE ? address : 0),
               catalogue->result->sites.count, &id))
        *LIST_ADD(catalogue->result->sites) =
            (struct result_site){text_valid(name), construct, place.function,    place.file,
                                 place.line,       address,   site_role_of(name)};
    return id;
}

int64_t catalogue_site(struct catalogue *catalogue, enum construct construct, const char *name,
                       struct location location)
{
    struct map_key key = TEXT_KEY(name, location.module, (int64_t)location.address);
    int64_t id = map_get(&catalogue->resolved, key);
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

struct binary *catalogue_binary(struct catalogue *catalogue, int64_t module)
{
    struct known_module *known = module == NONE ? NULL : &catalogue->modules.items[module];
    return known && !known->is_ours ? binary_of(catalogue, known) : NULL;
}

int64_t catalogue_subject(struct catalogue *catalogue, const char *name)
{
    int64_t id;
    char *valid = text_valid(name);
    if (intern(&catalogue->subject_ids, TEXT_KEY(valid, 0), catalogue->result->subjects.count, &id))
        LIST_ADD(catalogue->result->subjects)->name = valid;
    else
        free(valid);
    return id;
}

/* Each answer is kept, one higher, because looking is slow. */
int64_t catalogue_variable(struct catalogue *catalogue, int64_t module, uint64_t address)
{
    struct map_key key = KEY(1, module, (int64_t)address);
    if (map_get(&catalogue->subject_ids, key) == NONE) {
        const struct binary *binary = catalogue_binary(catalogue, module);
        char *name = binary ? binary_variable(binary, address) : NULL;
        int64_t id = name ? catalogue_subject(catalogue, name) : NONE;
        *map_at(&catalogue->subject_ids, key) = id + 1;
        free(name);
    }
    return map_get(&catalogue->subject_ids, key) - 1;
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

void catalogue_identify_modules(struct catalogue *catalogue)
{
    LIST_EACH (module, catalogue->modules) {
        struct result_module *row =
            &catalogue->result->modules.items[module - catalogue->modules.items];
        if (row->build_id)
            row->identity = text_copy(row->build_id);
        else if (module->modified && binary_of(catalogue, module))
            row->identity = text_format("crc-%08x", binary_checksum(module->binary));
    }
}

void catalogue_free(struct catalogue *catalogue)
{
    LIST_EACH (module, catalogue->modules) {
        loops_free(&module->loops);
        binary_close(module->binary);
        free(module->path);
    }
    free(catalogue->modules.items);
    struct map *maps[] = {
        &catalogue->module_ids,       &catalogue->file_ids,    &catalogue->function_ids,
        &catalogue->context_ids,      &catalogue->site_ids,    &catalogue->resolved,
        &catalogue->region_opened_at, &catalogue->region_ids,  &catalogue->set_ids,
        &catalogue->loop_ids,         &catalogue->part_ids,    &catalogue->group_ids,
        &catalogue->event_ids,        &catalogue->source_ids,  &catalogue->subject_ids,
        &catalogue->described_ids,    &catalogue->names_called};
    free(catalogue->habits.items);
    free(catalogue->described.items);
    for (size_t i = 0; i < LENGTH(maps); i++)
        map_free(maps[i]);
}
