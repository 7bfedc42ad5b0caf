/* Names the code that lies in no file: a script's, and that of a compiler inside the program. */
#include <stdlib.h>
#include <string.h>

#include <elf.h>

#include "base/text.h"
#include "binary/names.h"
#include "merge/fold.h"
#include "result/known_code.h"

#define PACKAGE_FILE "/__init__.py"

/* A section of code in an object of the segment. */
struct generated_range {
    uint64_t start, end, in_binary;
    struct binary *binary;
};

struct generated_code {
    LIST(struct generated_range) ranges;
    LIST(struct binary *) binaries;
};

/* The files of all packages have one name, and so has the code at their top. */
static struct location in_script(struct fold *fold, const struct segment_routine *routine,
                                 uint64_t line)
{
    char *name = segment_text(fold->reader, routine->name),
         *file = segment_text(fold->reader, routine->file);
    if (!strcmp(name, "<module>") && text_ends_with(file, PACKAGE_FILE)) {
        char *package = path_folder(file);
        name[strlen(name) - 1] = '\0';
        text_append(&name, " %s>", path_base(package));
        free(package);
    }
    struct source_frame frame = {name, *file ? file : NULL, (int)routine->line, *file ? file : NULL,
                                 .line = (int)line};
    struct location location = catalogue_described(fold->catalogue, PYTHON_NAME, &frame, 1);
    free(name);
    free(file);
    return location;
}

/* libdw lays the sections out itself, so their addresses are taken out of its copy. */
static void add_object(struct generated_code *code, const struct segment_object *object)
{
    uint8_t *bytes =
        memcpy(NEW(uint8_t, MAX(object->size, sizeof(Elf64_Ehdr))), object->bytes, object->size);
    const Elf64_Ehdr *file = (const void *)bytes;
    bool has_sections = file->e_shoff % 8 == 0 && file->e_shoff <= object->size &&
                        file->e_shnum * sizeof(Elf64_Shdr) <= object->size - file->e_shoff;
    size_t first = code->ranges.count;
    for (size_t i = 0, count = has_sections ? file->e_shnum : 0, at = file->e_shoff; i < count;
         i++) {
        Elf64_Shdr *section = (Elf64_Shdr *)(bytes + at) + i;
        if (section->sh_flags & SHF_EXECINSTR && section->sh_size)
            *LIST_ADD(code->ranges) = (struct generated_range){
                section->sh_addr, section->sh_addr + section->sh_size, .in_binary = i};
        section->sh_addr = 0;
    }
    struct binary *binary = *LIST_ADD(code->binaries) = binary_open_object(bytes, object->size);
    code->ranges.count = binary ? code->ranges.count : first;
    for (size_t i = first; i < code->ranges.count; i++) {
        code->ranges.items[i].in_binary =
            binary_section_address(binary, code->ranges.items[i].in_binary);
        code->ranges.items[i].binary = binary;
    }
    free(bytes);
}

/* Julia gives no file to a function that it has inlined, only to its lines. Even its + and [] are
 * such functions, as is a loop under @simd, which would leave the user's own with no time. */
static void tidy_inlined(struct source_stack *stack)
{
    struct source_frame *kept = stack->frames;
    for (struct source_frame *frame = kept; frame < stack->frames + stack->depth; frame++) {
        frame->function = frame->function ? frame->function : GENERATED_NAME;
        frame->function_file = frame->function_file ? frame->function_file : frame->file;
        bool is_inlined = frame > stack->frames && frame->file && kept[-1].file;
        if (is_inlined && !strcmp(frame->function, "macro expansion") &&
            !strcmp(frame->file, kept[-1].file))
            kept[-1].line = frame->line;
        else if (!is_inlined || !is_file_of_julia(frame->file))
            *kept++ = *frame;
    }
    stack->depth = (size_t)(kept - stack->frames);
}

static void look_in_objects(struct fold *fold, uint64_t address, struct source_stack *stack)
{
    if (!fold->generated) {
        fold->generated = NEW(struct generated_code, 1);
        for (size_t i = 0; i < fold_count(fold, BLOCK_OBJECT); i++)
            add_object(fold->generated, fold_record(fold, BLOCK_OBJECT, i));
        LIST_SORT(fold->generated->ranges, list_compare_keys);
    }
    const struct generated_range *range = LIST_FLOOR(fold->generated->ranges, address);
    if (range && address < range->end)
        binary_look_up(range->binary, address - range->start + range->in_binary, false, stack);
    tidy_inlined(stack);
}

/* The collector has sorted them. */
static const struct segment_symbol *symbol_at(const struct fold *fold, uint64_t address)
{
    size_t low = 0, high = fold_count(fold, BLOCK_SYMBOLS);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (((const struct segment_symbol *)fold_record(fold, BLOCK_SYMBOLS, middle))->address <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct segment_symbol *symbol = low ? fold_record(fold, BLOCK_SYMBOLS, low - 1) : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

struct location fold_fileless(struct fold *fold, const struct code *code)
{
    const struct segment_routine *routine =
        segment_reader_get(fold->reader, BLOCK_ROUTINES, code->module);
    if (routine)
        return in_script(fold, routine, code->address);
    struct location location = {NONE, code->address, code->address - code->into_function};
    if (code->module)
        return location;
    struct source_stack stack;
    stack.depth = 0;
    look_in_objects(fold, code->address, &stack);
    const struct segment_symbol *symbol = stack.depth ? NULL : symbol_at(fold, code->address);
    char *name = symbol ? name_of_generated(symbol->name) : NULL;
    if (symbol)
        stack.frames[stack.depth++] = (struct source_frame){.function = name ? name : symbol->name};
    if (stack.depth) {
        location = catalogue_described(fold->catalogue, GENERATED_NAME, stack.frames, stack.depth);
        location.address += code->address & UINT32_MAX >> 1; /* to tell its blocks apart */
    }
    free(name);
    return location;
}

void fold_fileless_free(struct fold *fold)
{
    if (!fold->generated)
        return;
    LIST_EACH (binary, fold->generated->binaries)
        binary_close(*binary);
    free(fold->generated->binaries.items);
    free(fold->generated->ranges.items);
    free(fold->generated);
    fold->generated = NULL;
}
