#include "binary/binary.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "binary/debug_info.h"
#include "binary/image.h"
#include "binary/linkage.h"
#include "binary/names.h"
#include "binary/source_files.h"

#define OBJECT_BASE 0x10000 /* code at 0 is taken for dropped */

/* Nobody edits these, and unpacking libc's lines takes longer than all else in a small merge. */
#define NAMES_ONLY "@(lib[cm]?(-2.+([0-9])).so*|ld-linux*)"

struct symbol {
    uint64_t start, end;
    const char *symbol;
    int preference;        /* among aliases */
    char *name;            /* made on first use */
    struct symbol *parent; /* of an OpenMP body */
};

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
    struct debug_info *debug_info;
    Dwarf_Addr debug_bias;
    bool is_fortran, is_go, has_names_only, knows_parents;
    LIST(struct symbol) symbols;
    struct image image;
    struct linkage linkage;
    struct source_files sources;
};

/* The vDSO has no file. This process's own is the same if the kernel is, as the build id shows. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    int file = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (file >= 0)
        (void)!write(file, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
    return file;
}

static bool is_same_file(Dwfl_Module *module, const struct binary_identity *identity,
                         const struct stat *status)
{
    const unsigned char *id = NULL;
    GElf_Addr unused;
    if (!identity->build_id_size)
        return clock_nanoseconds(status->st_mtim) == identity->modified;
    return dwfl_module_getelf(module, &unused) &&
           dwfl_module_build_id(module, &id, &unused) >= (int)identity->build_id_size &&
           !memcmp(id, identity->build_id, identity->build_id_size);
}

/* It takes the descriptor. */
static bool report(struct binary *binary, const char *path, int file, uint64_t base)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    unsetenv("DEBUGINFOD_URLS"); /* A compute node would wait for a server that it cannot reach. */
    binary->session = memory_check(dwfl_begin(&callbacks));
    binary->module = dwfl_report_elf(binary->session, "module", path, file, base, true);
    dwfl_report_end(binary->session, NULL, NULL);
    if (!binary->module)
        close(file);
    return binary->module;
}

static bool load(struct binary *binary, const struct binary_identity *identity, struct error *error)
{
    struct stat status;
    int file = text_starts_with(identity->path, "linux-vdso")
                   ? open_vdso()
                   : open(identity->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || fstat(file, &status))
        return fail(error, "cannot be read (%s)", strerror(errno));
    binary->sources.built = clock_nanoseconds(status.st_mtim);
    /* Debug files are looked for beside the file itself, not beside a link to it. */
    char *real_path = realpath(identity->path, NULL);
    bool is_read = report(binary, real_path ? real_path : identity->path, file, 0);
    free(real_path);
    return (is_read && is_same_file(binary->module, identity, &status)) ||
           fail(error, "has changed since it was loaded");
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : a->preference - b->preference;
}

static void read_symbols(struct binary *binary)
{
    int count = dwfl_module_getsymtab(binary->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &entry, &start, &section, NULL, NULL);
        if (!name)
            continue;
        binary->is_fortran |= text_starts_with(name, "_gfortran_") && section == SHN_UNDEF;
        binary->is_go |= !strcmp(name, "runtime.main");
        int type = GELF_ST_TYPE(entry.st_info);
        if (section == SHN_UNDEF || !entry.st_size || (type != STT_FUNC && type != STT_GNU_IFUNC))
            continue;
        int preference = (GELF_ST_BIND(entry.st_info) != STB_LOCAL) - 2 * (int)strspn(name, "_") -
                         text_starts_with(name, "__GI_"); /* glibc's internal alias */
        preference = 256 * preference - (int)MIN(strcspn(name, "@"), 255); /* free, not cfree */
        *LIST_ADD(binary->symbols) =
            (struct symbol){start, start + entry.st_size, name, preference, NULL, NULL};
    }
}

static void add_linkage_tables(struct binary *binary)
{
    GElf_Addr bias;
    size_t names;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    if (!elf || elf_getshdrstrndx(elf, &names))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && text_starts_with(name, ".plt"))
            *LIST_ADD(binary->symbols) = (struct symbol){
                header.sh_addr, header.sh_addr + header.sh_size, "[PLT]", 0, NULL, NULL};
    }
}

static struct binary *read_names(struct binary *binary, bool is_loaded)
{
    if (!is_loaded) {
        binary_close(binary);
        return NULL;
    }
    GElf_Addr bias;
    binary->image = image_of(dwfl_module_getelf(binary->module, &bias));
    read_symbols(binary);
    add_linkage_tables(binary);
    LIST_SORT(binary->symbols, compare_symbols);
    Dwarf *dwarf =
        binary->has_names_only ? NULL : dwfl_module_getdwarf(binary->module, &binary->debug_bias);
    binary->debug_info = dwarf ? debug_info_open(dwarf) : NULL;
    return binary;
}

struct binary *binary_open(const struct binary_identity *identity, struct error *error)
{
    struct binary *binary = NEW(struct binary, 1);
    binary->has_names_only = text_matches(path_base(identity->path), NAMES_ONLY, 0);
    return read_names(binary, load(binary, identity, error));
}

struct binary *binary_open_object(const uint8_t *bytes, size_t size)
{
    struct binary *binary = NEW(struct binary, 1);
    int file = memfd_create("object", MFD_CLOEXEC);
    if (file >= 0)
        (void)!write(file, bytes, size);
    return read_names(binary, file >= 0 && report(binary, "/", file, OBJECT_BASE));
}

uint64_t binary_section_address(const struct binary *binary, size_t section)
{
    GElf_Addr bias = 0;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    return gelf_getshdr(elf_getscn(elf, section), &header) ? header.sh_addr + bias : 0;
}

const char *binary_import_called(struct binary *binary, uint64_t return_address)
{
    GElf_Addr bias;
    return import_called(&binary->linkage, dwfl_module_getelf(binary->module, &bias),
                         &binary->image, return_address);
}

bool binary_exports(struct binary *binary, const char *symbol, uint64_t *address)
{
    GElf_Addr bias;
    return export_named(&binary->linkage, dwfl_module_getelf(binary->module, &bias), symbol,
                        address);
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    if (binary->debug_info)
        debug_info_close(binary->debug_info);
    LIST_EACH (symbol, binary->symbols)
        free(symbol->name);
    image_free(&binary->image);
    linkage_free(&binary->linkage);
    free(binary->symbols.items);
    source_files_free(&binary->sources);
    dwfl_end(binary->session);
    free(binary);
}

static bool is_nameless_body(const struct symbol *symbol)
{
    return text_starts_with(symbol->symbol, ".omp");
}

/* The address that x86-64 code at `at` loads with `lea` or `mov`, or 0. This decodes nothing, so
 * the answer counts only if it is exactly a body's address. */
static uint64_t loaded_address(const uint8_t *code, uint64_t at)
{
    int32_t operand;
    memcpy(&operand, code + 2, sizeof operand);
    if (code[0] == 0x8d && (code[1] & 0xc7) == 0x05)
        return at + 2 + sizeof operand + (uint64_t)operand;
    return (code[1] & 0xf8) == 0xb8 ? (uint32_t)operand : 0;
}

static void find_parents_in(struct binary *binary, const Elf_Data *code, uint64_t start)
{
    for (size_t i = 0; i + 6 <= code->d_size; i++) {
        uint64_t target = loaded_address((const uint8_t *)code->d_buf + i, start + i);
        struct symbol *body = target ? LIST_FLOOR(binary->symbols, target) : NULL;
        if (body && body->start == target && !body->parent && is_nameless_body(body))
            body->parent = LIST_FLOOR(binary->symbols, start + i);
    }
}

/* Without DWARF, a Clang OpenMP body belongs to the function that takes its address. */
static void find_parents(struct binary *binary)
{
    GElf_Addr bias;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    binary->knows_parents = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *code = gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR
                             ? elf_getdata(section, NULL)
                             : NULL;
        if (code && code->d_buf)
            find_parents_in(binary, code, header.sh_addr);
    }
}

/* Go's symbols are as written, and their dots mark no clone. */
static char *written_name(const struct binary *binary, const char *symbol)
{
    return binary->is_go && !text_starts_with(symbol, "_Z")
               ? text_copy(symbol)
               : name_from_symbol(symbol, binary->is_fortran);
}

static const char *name_of(struct binary *binary, struct symbol *symbol)
{
    if (is_nameless_body(symbol) && !binary->knows_parents)
        find_parents(binary);
    for (int nesting = 0; symbol->parent && nesting < 16; nesting++)
        symbol = symbol->parent;
    if (!symbol->name)
        symbol->name = written_name(binary, symbol->symbol);
    return symbol->name;
}

/* The symbol around an address, or NULL; and where the answer changes. */
static struct symbol *symbol_at(const struct binary *binary, uint64_t address, uint64_t *until)
{
    struct symbol *symbol = LIST_FLOOR(binary->symbols, address);
    size_t next = symbol ? (size_t)(symbol - binary->symbols.items) + 1 : 0;
    *until = next < binary->symbols.count ? binary->symbols.items[next].start : UINT64_MAX;
    if (!symbol || address >= symbol->end)
        return NULL;
    *until = MIN(*until, symbol->end);
    return symbol;
}

void binary_look_up(struct binary *binary, uint64_t address, bool is_entry,
                    struct source_stack *stack)
{
    stack->depth = 0;
    stack->function_address = 0;
    struct symbol *symbol = symbol_at(binary, address, &stack->until);
    if (binary->debug_info) {
        uint64_t until = stack->until;
        stack->until = UINT64_MAX;
        debug_info_look_up(binary->debug_info, address - binary->debug_bias, is_entry, stack);
        stack->until = stack->depth ? MIN(until, stack->until + binary->debug_bias) : until;
        stack->function_address += stack->function_address ? binary->debug_bias : 0;
    }
    if (stack->depth && stack->frames[0].function &&
        !name_is_clang_outlined(stack->frames[0].function))
        return;
    if (!symbol)
        return;
    if (!stack->depth)
        stack->frames[stack->depth++] = (struct source_frame){0};
    stack->frames[0].function = name_of(binary, symbol);
    stack->function_address = symbol->start;
}

struct compilation binary_compilation(const struct binary *binary, uint64_t address)
{
    return binary->debug_info
               ? debug_info_compilation(binary->debug_info, address - binary->debug_bias)
               : (struct compilation){0};
}

const struct routine *binary_routine(struct binary *binary, uint64_t address,
                                     const struct source_frame *frame)
{
    if (!frame->file || !frame->function_file || strcmp(frame->file, frame->function_file) != 0)
        return NULL;
    return source_files_routine(&binary->sources, frame->file,
                                binary_compilation(binary, address).producer, frame->function_line,
                                frame->line);
}

char *binary_variable(const struct binary *binary, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(binary->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
        return NULL;
    return name[0] == '.' ? text_copy(name) : written_name(binary, name);
}

bool binary_has_lines(const struct binary *binary)
{
    return binary->debug_info;
}

bool binary_is_x86_64(const struct binary *binary)
{
    return binary->image.size >= sizeof(Elf64_Ehdr) &&
           ((const Elf64_Ehdr *)binary->image.file)->e_machine == EM_X86_64;
}

bool binary_is_entry(const struct binary *binary, uint64_t start)
{
    static const char *const parts[] = {".cold", ".part.", ".omp", "[PLT]"};
    uint64_t until;
    const struct symbol *symbol = symbol_at(binary, start, &until);
    for (size_t i = 0; symbol && i < LENGTH(parts); i++)
        if (strstr(symbol->symbol, parts[i]))
            return false;
    return !symbol || (symbol->start == start && !name_is_outlined_with_parent(symbol->symbol));
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t *size)
{
    return image_bytes(&binary->image, address, size);
}

bool binary_is_constant(const struct binary *binary, uint64_t address)
{
    return image_is_constant(&binary->image, address);
}

uint32_t binary_checksum(const struct binary *binary)
{
    return (uint32_t)crc32_z(0, binary->image.file, binary->image.size);
}

struct code_range binary_function(const struct binary *binary, uint64_t address,
                                  uint64_t range_start)
{
    uint64_t end;
    size_t size = 0;
    const struct symbol *symbol = symbol_at(binary, address, &end);
    const struct symbol *before = LIST_FLOOR(binary->symbols, address);
    uint64_t start = MAX(MIN(range_start, address), symbol   ? symbol->start
                                                    : before ? before->end
                                                             : 0);
    binary_bytes(binary, start, &size);
    return (struct code_range){
        start, MIN(MIN(end, start + size), image_next_range(&binary->image, address))};
}
