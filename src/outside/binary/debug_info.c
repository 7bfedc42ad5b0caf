#include "binary/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "binary/names.h"

#define DEEPEST_SCOPE 64

struct range {
    uint64_t start, end;
    Dwarf_Die die;
};
typedef LIST(struct range) range_list;

struct unit {
    range_list ranges;
    LIST(Dwarf_Die) routines;
};

/* A range of an inlined call. Those of its own calls follow it. */
struct call {
    uint64_t start, end;
    size_t level;
    Dwarf_Die die;
};
typedef LIST(struct call) call_list;

/* The type of a lambda. */
struct closure {
    Dwarf_Die type, routine; /* the latter has no address outside a function */
    int twins;               /* before it on its line */
};

/* Where an entry stands. `scope` is the position in `texts` of a prefix such as "a::b::". */
struct surroundings {
    int64_t scope, closure; /* or NONE */
    Dwarf_Die routine;      /* the innermost that is no lambda's */
};

struct debug_info {
    range_list unit_ranges; /* our own, because Clang writes no .debug_aranges */
    LIST(struct unit *) units;
    LIST(char *) texts;
    LIST(struct source_frame) functions;
    LIST(call_list) calls;
    LIST(struct closure) closures;
    struct map closure_of_die, closures_on_line;
    struct map unit_of_die, scope_of_die, function_of_die, calls_of_die,
        path_of_name; /* into those lists */
};

static const char *keep(struct debug_info *info, char *text)
{
    return *LIST_ADD(info->texts) = text;
}

static struct map_key key_of(const Dwarf_Die *die)
{
    return KEY((int64_t)die->addr);
}

/* Code that the linker dropped keeps its DWARF, at address 0. */
static void add_ranges(range_list *ranges, Dwarf_Die *code, const Dwarf_Die *owner)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(code, next, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            *LIST_ADD(*ranges) = (struct range){start, end, *owner};
}

struct debug_info *debug_info_open(Dwarf *dwarf)
{
    struct debug_info *info = NEW(struct debug_info, 1);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
        add_ranges(&info->unit_ranges, &die, &die);
    LIST_SORT(info->unit_ranges, list_compare_keys);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    LIST_EACH (unit, info->units) {
        free((*unit)->ranges.items);
        free((*unit)->routines.items);
        free(*unit);
    }
    LIST_EACH (text, info->texts)
        free(*text);
    LIST_EACH (calls, info->calls)
        free(calls->items);
    free(info->calls.items);
    free(info->closures.items);
    map_free(&info->closure_of_die);
    map_free(&info->closures_on_line);
    map_free(&info->calls_of_die);
    free(info->unit_ranges.items);
    free(info->units.items);
    free(info->texts.items);
    free(info->functions.items);
    map_free(&info->unit_of_die);
    map_free(&info->scope_of_die);
    map_free(&info->function_of_die);
    map_free(&info->path_of_name);
    free(info);
}

static bool names_a_scope(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static int line_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &line) ? 0 : (int)line;
}

static bool is_call_operator(Dwarf_Die *die)
{
    return dwarf_diename(die) && text_starts_with(dwarf_diename(die), "operator()");
}

/* A class without a name that can be called. */
static bool is_closure(Dwarf_Die *type)
{
    Dwarf_Die member;
    const char *name = dwarf_diename(type);
    if (dwarf_tag(type) == DW_TAG_namespace || (name && !text_starts_with(name, "<lambda")) ||
        dwarf_child(type, &member))
        return false;
    while (!is_call_operator(&member))
        if (dwarf_siblingof(&member, &member))
            return false;
    return true;
}

static int64_t add_closure(struct debug_info *info, Dwarf_Die *type, Dwarf_Die routine)
{
    int line = line_attribute(type, DW_AT_decl_line);
    int64_t *twins = map_at(&info->closures_on_line, KEY((int64_t)routine.addr, line));
    *LIST_ADD(info->closures) =
        (struct closure){*type, routine, line && routine.addr ? (int)++*twins : 0};
    return (int64_t)info->closures.count - 1;
}

static void index_routine(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                          struct surroundings around)
{
    add_ranges(&unit->ranges, die, die);
    if (!dwarf_hasattr(die, DW_AT_declaration))
        *LIST_ADD(unit->routines) = *die;
    if (around.scope != NONE)
        *map_at(&info->scope_of_die, key_of(die)) = around.scope;
    if (around.closure != NONE && is_call_operator(die))
        *map_at(&info->closure_of_die, key_of(die)) = around.closure;
}

static void index_children(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
                           struct surroundings around, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_SCOPE || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        struct surroundings inner = {around.scope, NONE, around.routine};
        if (tag == DW_TAG_subprogram) {
            index_routine(info, unit, &die, around);
            inner.routine = around.closure == NONE ? die : around.routine;
        } else if (names_a_scope(tag) && is_closure(&die)) {
            inner.closure = add_closure(info, &die, around.routine);
        } else if (names_a_scope(tag) && dwarf_haschildren(&die) && dwarf_diename(&die)) {
            keep(info,
                 text_format("%s%s::", around.scope == NONE ? "" : info->texts.items[around.scope],
                             dwarf_diename(&die)));
            inner.scope = (int64_t)info->texts.count - 1;
        }
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || names_a_scope(tag))
            index_children(info, unit, &die, inner, depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

static struct unit *unit_of(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Die root = *die, split = {0};
    uint8_t type = 0;
    dwarf_cu_info(die->cu, NULL, &type, &root, &split, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && split.addr)
        root = split;
    int64_t *known = map_at(&info->unit_of_die, key_of(&root));
    if (*known != NONE)
        return info->units.items[*known];
    *known = (int64_t)info->units.count;
    struct unit *unit = *LIST_ADD(info->units) = NEW(struct unit, 1);
    index_children(info, unit, &root, (struct surroundings){NONE, NONE, .routine = {0}}, 0);
    LIST_SORT(unit->ranges, list_compare_keys);
    return unit;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *symbol_of(Dwarf_Die *die)
{
    const char *symbol = text_attribute(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = text_attribute(die, DW_AT_MIPS_linkage_name);
    if (!symbol)
        symbol = dwarf_diename(die);
    return symbol ? symbol : "";
}

static const char *full_path(struct debug_info *info, Dwarf_CU *unit, const char *name)
{
    Dwarf_Die root;
    if (!name || name[0] == '/' || dwarf_cu_info(unit, NULL, NULL, &root, NULL, NULL, NULL, NULL))
        return name;
    const char *folder = text_attribute(&root, DW_AT_comp_dir);
    if (!folder || folder[0] != '/')
        return name;
    int64_t *known = map_at(&info->path_of_name, TEXT_KEY(name, (int64_t)unit));
    if (*known == NONE) {
        *known = (int64_t)info->texts.count;
        keep(info, text_format("%s/%s", folder, name + (text_starts_with(name, "./") ? 2 : 0)));
    }
    return info->texts.items[*known];
}

/* Not dwarf_decl_file, which takes DWARF 5's file 0 for "none". */
static const char *file_attribute(struct debug_info *info, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die root;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ||
        dwarf_cu_info(attribute.cu, NULL, NULL, &root, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&root, &files, NULL))
        return NULL;
    return full_path(info, attribute.cu, dwarf_filesrc(files, number, NULL, NULL));
}

/* The entry that stands inside the function's class, namespace or module. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int steps = 0; steps < 8; steps++)
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
             !dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

static const char *name_of(struct debug_info *info, Dwarf_Die *die)
{
    const char *symbol = symbol_of(die), *name = dwarf_diename(die);
    if (!name || text_starts_with(symbol, "_Z") || name_is_outlined_with_parent(symbol))
        return symbol[0] ? keep(info, name_from_symbol(symbol, false)) : NULL;
    if (text_ends_with(name, ";")) /* as Julia writes what it has inlined */
        return keep(info, text_format("%.*s", (int)strlen(name) - 1, name));
    Dwarf_Die declaration = declaration_of(*die);
    unit_of(info, &declaration);
    int64_t scope = map_get(&info->scope_of_die, key_of(&declaration));
    return scope == NONE ? name : keep(info, text_format("%s%s", info->texts.items[scope], name));
}

static bool is_outlined(Dwarf_Die *die)
{
    return name_is_clang_outlined(symbol_of(die)) || name_is_outlined_with_parent(symbol_of(die));
}

static Dwarf_Die *routine_with_symbol(struct unit *unit, const char *symbol)
{
    LIST_EACH (routine, unit->routines)
        if (!strcmp(symbol_of(routine), symbol) ||
            (!strcmp(symbol, "MAIN__") && dwarf_hasattr(routine, DW_AT_main_subprogram)))
            return routine;
    return NULL;
}

/* The nearest function that starts above the body. A lambda is likelier to have ended already. */
static Dwarf_Die *routine_around(struct debug_info *info, struct unit *unit, Dwarf_Die *body)
{
    const char *file = file_attribute(info, body, DW_AT_decl_file);
    int body_line = line_attribute(body, DW_AT_decl_line), nearest_line = 0;
    Dwarf_Die *nearest = NULL;
    LIST_EACH (routine, unit->routines) {
        int line = line_attribute(routine, DW_AT_decl_line);
        const char *name = dwarf_diename(routine);
        if (line <= nearest_line || line > body_line || is_outlined(routine) || !name ||
            is_call_operator(routine))
            continue;
        const char *its_file = file_attribute(info, routine, DW_AT_decl_file);
        if (file && its_file && !strcmp(file, its_file)) {
            nearest = routine;
            nearest_line = line;
        }
    }
    return nearest;
}

/* The function in whose text an OpenMP body was written; else the entry itself. */
static Dwarf_Die *source_routine(struct debug_info *info, Dwarf_Die *die)
{
    if (!is_outlined(die))
        return die;
    Dwarf_Die declaration = declaration_of(*die);
    struct unit *unit = unit_of(info, &declaration);
    char *parent = name_outlined_from(symbol_of(die));
    Dwarf_Die *found = parent ? routine_with_symbol(unit, parent) : routine_around(info, unit, die);
    free(parent);
    return found ? found : die;
}

/* Several rows may share an address. libdw gives the last; a function's own line is the first. */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr at;
        bool ends;
        if (!dwarf_lineaddr(row, &at) && at == address && !dwarf_lineendsequence(row, &ends) &&
            !ends)
            return row;
    }
    return NULL;
}

static struct source_frame frame_of(struct debug_info *info, Dwarf_Die *die);

/* Clang leaves a function that it has inlined everywhere without a name, but the lambda's symbol
 * has it. So does that of a build with line tables alone. */
static const char *lambda_prefix(struct debug_info *info, const struct closure *closure,
                                 const char *name)
{
    Dwarf_Die routine = closure ? closure->routine : (Dwarf_Die){0};
    const char *outer = routine.addr ? frame_of(info, &routine).function : NULL;
    const char *own = strstr(outer ? outer : name, LAMBDA_NAME "#");
    own = own || !outer ? own : strstr(outer, LAMBDA_NAME "@");
    if (own)
        return keep(info,
                    text_format("%.*s", (int)(own - (outer ? outer : name)), outer ? outer : name));
    return outer ? keep(info, text_format("%s::", outer)) : closure ? "" : NULL;
}

/* Every lambda's code is an operator(). Its name becomes "FUNCTION::lambda@LINE". */
static void name_lambda(struct debug_info *info, Dwarf_Die *die, struct source_frame *frame)
{
    Dwarf_Die declaration = declaration_of(*die);
    unit_of(info, &declaration);
    int64_t known = map_get(&info->closure_of_die, key_of(&declaration));
    struct closure closure = known == NONE ? (struct closure){0} : info->closures.items[known];
    if (!frame->function_line && known != NONE) {
        frame->function_file = file_attribute(info, &closure.type, DW_AT_decl_file);
        frame->function_line = line_attribute(&closure.type, DW_AT_decl_line);
    }
    const char *prefix = lambda_prefix(info, known == NONE ? NULL : &closure, frame->function);
    if (!frame->function_line || (!prefix && strcmp(frame->function, "operator()") != 0))
        return;
    char *name = text_format("%s%s@%d", prefix ? prefix : "",
                             prefix ? LAMBDA_NAME : frame->function, frame->function_line);
    if (closure.twins)
        text_append(&name, ".%d", closure.twins + 1);
    frame->function = keep(info, name);
}

/* GCC gives a body no line, but its first instruction has that of the directive. */
static int construct_line_of(Dwarf_Die *body)
{
    Dwarf_Die unit;
    Dwarf_Addr base, start, end;
    int line = line_attribute(body, DW_AT_decl_line);
    Dwarf_Line *row = !line && dwarf_ranges(body, 0, &base, &start, &end) > 0 &&
                              dwarf_diecu(body, &unit, NULL, NULL)
                          ? first_row_at(&unit, start)
                          : NULL;
    if (row)
        dwarf_lineno(row, &line);
    return line;
}

static struct source_frame frame_of(struct debug_info *info, Dwarf_Die *die)
{
    int64_t known = map_get(&info->function_of_die, key_of(die));
    if (known != NONE)
        return info->functions.items[known];
    Dwarf_Die *routine = source_routine(info, die);
    struct source_frame frame = {
        .function = name_of(info, routine),
        .function_file = file_attribute(info, routine, DW_AT_decl_file),
        .function_line = line_attribute(routine, DW_AT_decl_line),
        .construct_line = is_outlined(die) ? construct_line_of(die) : 0,
    };
    /* It is known from here on, so a damaged file cannot lead round in a circle. */
    size_t place = info->functions.count;
    *map_at(&info->function_of_die, key_of(die)) = (int64_t)place;
    *LIST_ADD(info->functions) = frame;
    if (frame.function && is_call_operator(routine))
        name_lambda(info, routine, &frame);
    return info->functions.items[place] = frame;
}

static void list_calls(call_list *calls, Dwarf_Die *parent, size_t level, int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_SCOPE || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; tag == DW_TAG_inlined_subroutine &&
                                 (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
            *LIST_ADD(*calls) = (struct call){start, end, level, die};
        /* A block may have no ranges of its own and still hold calls that do. */
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            list_calls(calls, &die, level + (tag == DW_TAG_inlined_subroutine), depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

/* A counted run asks for every line of a function, and walking its entries each time is slow. */
static const call_list *calls_in(struct debug_info *info, Dwarf_Die *routine)
{
    int64_t *known = map_at(&info->calls_of_die, key_of(routine));
    if (*known == NONE) {
        *known = (int64_t)info->calls.count;
        list_calls(LIST_ADD(info->calls), routine, 1, 0);
    }
    return &info->calls.items[*known];
}

/* Intel's Fortran makes a call without an interface through an inlined trampoline, which has no
 * lines and gets no frame. True if the address is in one, and so has the line of that call. */
static bool add_inlined_frames(struct debug_info *info, Dwarf_Die *routine, uint64_t address,
                               struct source_stack *stack)
{
    const call_list *calls = calls_in(info, routine);
    size_t level = 1;
    bool is_in_trampoline = false;
    LIST_EACH (call, *calls) {
        if (address < call->start || address >= call->end || call->level != level ||
            stack->depth == MOST_INLINED_FRAMES)
            continue;
        level++;
        struct source_frame frame = frame_of(info, &call->die);
        frame.construct_line = 0;
        /* Newer Clangs give a task's body no line of its own. It is a part of its entry. */
        if (frame.function && name_is_clang_outlined(frame.function))
            continue;
        struct source_frame *caller = &stack->frames[stack->depth - 1];
        if (!is_in_trampoline) {
            caller->file = file_attribute(info, &call->die, DW_AT_call_file);
            caller->line = line_attribute(&call->die, DW_AT_call_line);
        }
        is_in_trampoline = dwarf_hasattr_integrate(&call->die, DW_AT_trampoline);
        if (!is_in_trampoline)
            stack->frames[stack->depth++] = frame;
    }
    return is_in_trampoline;
}

/* Inlined calls begin and end with rows, so the stack stays the same up to the next row. */
static uint64_t distance_to_next_row(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t low = 0, high = 0;
    uint64_t distance = 1;
    dwarf_getsrclines(unit, &rows, &high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr at = 0;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &at);
        if (at <= address) {
            low = middle + 1;
        } else {
            high = middle;
            distance = at - address;
        }
    }
    return distance;
}

void debug_info_look_up(struct debug_info *info, uint64_t address, bool is_entry,
                        struct source_stack *stack)
{
    struct range *unit = LIST_FLOOR(info->unit_ranges, address);
    if (!unit || address >= unit->end)
        return;
    struct range *routine = LIST_FLOOR(unit_of(info, &unit->die)->ranges, address);
    stack->frames[stack->depth++] = (struct source_frame){0};
    stack->until = MIN(stack->until, address + distance_to_next_row(&unit->die, address));
    if (routine && address < routine->end) {
        stack->frames[0] = frame_of(info, &routine->die);
        stack->function_address = routine->start;
        if (!is_entry && add_inlined_frames(info, &routine->die, address, stack))
            return;
    }
    struct source_frame *innermost = &stack->frames[stack->depth - 1];
    Dwarf_Line *row =
        is_entry ? first_row_at(&unit->die, address) : dwarf_getsrc_die(&unit->die, address);
    if (row && !dwarf_lineno(row, &innermost->line))
        innermost->file = full_path(info, unit->die.cu, dwarf_linesrc(row, NULL, NULL));
}

struct compilation debug_info_compilation(struct debug_info *info, uint64_t address)
{
    struct range *unit = LIST_FLOOR(info->unit_ranges, address);
    if (!unit || address >= unit->end)
        return (struct compilation){0};
    return (struct compilation){text_attribute(&unit->die, DW_AT_producer),
                                text_attribute(&unit->die, DW_AT_comp_dir)};
}
