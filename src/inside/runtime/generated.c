#include "runtime/generated.h"

#include <fcntl.h>
#include <string.h>

#include "runtime/arch/prologue.h"
#include "runtime/modules.h"
#include "runtime/process.h"

#define MOST_COMPILERS 4
#define MOST_PIECES 1024
#define MOST_ENTRIES 65536
#define MOST_COPIED ((size_t)32 << 20)
#define SEARCH_PAUSE 64 /* times as long as a search that found nothing */

/* These two are GDB's JIT interface. */
struct listed_object {
    const struct listed_object *next, *previous;
    const ElfW(Ehdr) * file;
    uint64_t size;
};

struct object_list {
    uint32_t version, action;
    const struct listed_object *latest, *first;
};

/* Where a compiler's list is, or else the data that it hides in. */
static struct compiler {
    uintptr_t list; /* atomic */
    struct address_range data;
} compilers[MOST_COMPILERS];
static uint32_t compiler_count;

static struct {
    struct piece {
        const struct listed_object *entry; /* set last */
        const void *file;
        struct address_range code, frames, symbols;
        unsigned section; /* of the code */
    } at[MOST_PIECES];
    uint32_t count, has_sought_jitdump;
    size_t copied;
    uint64_t next_search; /* a tick */
} pieces;                 /* all atomic */

/* Numba's wheels link LLVM in, and export nothing of it. */
void generated_see_object(const struct loaded_object *object)
{
    const ElfW(Sym) *list = dynamic_find(object->dynamic, "__jit_debug_descriptor");
    if (compiler_count == MOST_COMPILERS ||
        (!list && !dynamic_find(object->dynamic, "LLVMPY_CreateMCJITCompiler")))
        return;
    compilers[compiler_count] =
        (struct compiler){list ? object->dynamic->bias + list->st_value : 0, object->data};
    STORE(compiler_count, compiler_count + 1);
}

static bool is_readable(struct address_range range)
{
    return bytes_are_readable(range.low, range.high - range.low);
}

static bool is_entry(const struct listed_object *entry)
{
    return (uintptr_t)entry % sizeof entry == 0 &&
           bytes_are_readable((uintptr_t)entry, sizeof *entry) &&
           entry->size >= sizeof *entry->file && entry->size <= MOST_COPIED &&
           (uintptr_t)entry->file % sizeof entry == 0 &&
           bytes_are_readable((uintptr_t)entry->file, sizeof *entry->file) &&
           !memcmp(entry->file->e_ident, ELFMAG, SELFMAG);
}

static bool is_list(const struct object_list *list)
{
    return list->version == 1 && list->action <= 2 && is_entry(list->first) &&
           !list->first->previous;
}

static const struct listed_object *first_entry(struct compiler *compiler)
{
    struct address_range data = compiler->data;
    if (!LOAD(compiler->list) && is_readable(data))
        for (uintptr_t at = roundup(data.low, 8); at + sizeof(struct object_list) <= data.high;
             at += 8)
            if (is_list((const void *)at))
                STORE(compiler->list, at);
    const struct object_list *list = (const void *)LOAD(compiler->list);
    return bytes_are_readable((uintptr_t)list, sizeof *list) ? list->first : NULL;
}

/* The section of code that holds `pc` is empty if the object has none such. */
static struct piece piece_of(const struct listed_object *entry, uintptr_t pc)
{
    struct piece piece = {entry, .file = entry->file};
    const ElfW(Ehdr) *file = entry->file;
    const ElfW(Shdr) *sections = (const void *)((const char *)file + file->e_shoff);
    size_t size = file->e_shnum * sizeof *sections;
    if (file->e_shoff % 8 || file->e_shoff > entry->size || size > entry->size - file->e_shoff ||
        file->e_shstrndx >= file->e_shnum || !bytes_are_readable((uintptr_t)sections, size))
        return piece;
    for (const ElfW(Shdr) *section = sections; section < sections + file->e_shnum; section++) {
        struct address_range range = {section->sh_addr, section->sh_addr + section->sh_size};
        uintptr_t in_file = (uintptr_t)file + section->sh_offset;
        if (section->sh_type == SHT_SYMTAB && in_file % 8 == 0)
            piece.symbols = (struct address_range){in_file, in_file + section->sh_size};
        if (section->sh_flags & SHF_EXECINSTR && range_holds(range, pc)) {
            piece.code = range;
            piece.section = (unsigned)(section - sections);
        }
    }
    for (size_t i = 0; piece.code.low && i < file->e_shnum; i++) {
        const char *name =
            (const char *)file + sections[file->e_shstrndx].sh_offset + sections[i].sh_name;
        if (bytes_are_readable((uintptr_t)name, sizeof ".eh_frame") &&
            !memcmp(name, ".eh_frame", sizeof ".eh_frame"))
            piece.frames = (struct address_range){sections[i].sh_addr,
                                                  sections[i].sh_addr + sections[i].sh_size};
    }
    return piece;
}

static void copy_object(const struct listed_object *entry)
{
    size_t size = entry->size;
    if (FETCH_ADD(pieces.copied, size) + size > MOST_COPIED ||
        !bytes_are_readable((uintptr_t)entry->file, size))
        return;
    struct segment_object *copy = (struct segment_object *)segment_allocate(
        &process.segment, SHARE_cpu, BLOCK_OBJECT, sizeof *copy + size);
    if (!copy)
        return;
    copy->size = size;
    memcpy(copy->bytes, entry->file, size);
    block_commit(&copy->block);
}

/* Its compiler may have freed it since. */
static const struct piece *known_piece(uintptr_t pc, bool *has_copy, const void *file)
{
    for (uint32_t i = MIN(LOAD(pieces.count), MOST_PIECES); i--;) {
        const struct piece *piece = &pieces.at[i];
        const struct listed_object *entry = LOAD(piece->entry);
        *has_copy |= entry && piece->file == file;
        if (entry && range_holds(piece->code, pc) && is_entry(entry) && entry->file == piece->file)
            return piece;
    }
    return NULL;
}

static const struct piece *add_piece(struct piece found)
{
    bool has_copy = false;
    known_piece(0, &has_copy, found.file);
    uint32_t place = FETCH_ADD(pieces.count, 1);
    if (place >= MOST_PIECES)
        return NULL;
    if (!has_copy)
        copy_object(found.entry);
    const struct listed_object *entry = found.entry;
    found.entry = NULL;
    pieces.at[place] = found;
    STORE(pieces.at[place].entry, entry);
    return &pieces.at[place];
}

/* Addresses that no list has, as a wrong guess's, must not make each sample slow. */
static const struct piece *search_lists(uintptr_t pc)
{
    uint64_t began = process_ticks();
    if (began < LOAD(pieces.next_search) || LOAD(pieces.count) >= MOST_PIECES)
        return NULL;
    for (uint32_t i = 0; i < LOAD(compiler_count); i++) {
        const struct listed_object *entry = first_entry(&compilers[i]);
        for (int left = MOST_ENTRIES; left && is_entry(entry); left--, entry = entry->next) {
            struct piece piece = piece_of(entry, pc);
            if (piece.code.low)
                return add_piece(piece);
        }
    }
    STORE(pieces.next_search, began + SEARCH_PAUSE * (process_ticks() - began));
    return NULL;
}

/* A runtime tells perf where its jitdump is by mapping it. Lines of the map end with the path. */
static void seek_jitdump(void)
{
    static char line[PATH_MAX], text[4096];
    size_t length = 0;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (long size; file >= 0 && (size = syscall(SYS_read, file, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + size; at++) {
            line[length] = (char)(*at == '\n' ? '\0' : *at);
            length = *at == '\n' ? 0 : MIN(length + 1, sizeof line - 1);
            const char *name = length ? NULL : strrchr(line, '/');
            if (name && !strncmp(name, "/jit-", 5) && strstr(name, ".dump"))
                process.segment.header->jitdump = module_of_path(strchr(line, '/'));
        }
    }
    if (file >= 0)
        syscall(SYS_close, file);
}

/* LLVM describes no frame for a function that throws nothing. */
static uintptr_t guess_rule(const struct piece *piece, uintptr_t pc, struct frame_rule *rule)
{
    const ElfW(Sym) *symbol = (const void *)piece->symbols.low,
                    *end = (const void *)piece->symbols.high;
    for (bool has_symbols = is_readable(piece->symbols); has_symbols && symbol + 1 <= end;
         symbol++) {
        uintptr_t start = piece->code.low + symbol->st_value;
        if (symbol->st_shndx == piece->section && pc - start < symbol->st_size &&
            bytes_are_readable(start, MIN(pc - start, LONGEST_PROLOGUE) + LONGEST_CALL)) {
            *rule = prologue_rule(start, pc);
            return start;
        }
    }
    return 0;
}

uintptr_t generated_find_rule(uintptr_t pc, struct frame_rule *rule)
{
    if (!process.active || !page_is_readable(pc))
        return 0;
    if (COMPARE_EXCHANGE(pieces.has_sought_jitdump, 0, 1))
        seek_jitdump();
    const struct piece *piece = known_piece(pc, &(bool){false}, NULL);
    piece = piece ? piece : search_lists(pc);
    if (!piece)
        return 0;
    uintptr_t start = is_readable(piece->frames) ? cfi_search_section(piece->frames, pc, rule) : 0;
    return start ? start : guess_rule(piece, pc, rule);
}

void generated_forget(void)
{
    memset(pieces.at, 0, MIN(pieces.count, MOST_PIECES) * sizeof *pieces.at);
    pieces.count = pieces.has_sought_jitdump = pieces.copied = 0;
}
