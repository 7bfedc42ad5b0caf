#include "runtime/modules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/container.h"
#include "runtime/process.h"

#define MODULE_SLOTS 4096

/* The high half of an entry is a hash, and the low half an offset in the segment. */
static uint64_t slots[MODULE_SLOTS];
static uint32_t slots_used;

struct build_id {
    const uint8_t *bytes;
    uint32_t size;
};

static struct build_id find_build_id(const struct object *object)
{
    for (size_t i = 0; i < object->header_count; i++) {
        const ElfW(Phdr) *header = &object->headers[i];
        if (header->p_type != PT_NOTE || header->p_align > 4)
            continue;
        uintptr_t at = object->map->l_addr + header->p_vaddr, end = at + header->p_memsz;
        while (at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            uintptr_t value = at + sizeof *note + roundup((size_t)note->n_namesz, 4);
            at = value + roundup((size_t)note->n_descsz, 4);
            if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                !memcmp(note + 1, "GNU", sizeof "GNU"))
                return (struct build_id){(const uint8_t *)value, note->n_descsz};
        }
    }
    return (struct build_id){(const uint8_t *)"", 0};
}

/* Whether a file is "STEM.so..." or, as Python wheels rename it, "STEM-HASH.so...". */
static bool has_stem(const char *file, const char *stem)
{
    size_t length = strlen(stem);
    return !strncmp(file, stem, length) && (file[length] == '.' || file[length] == '-');
}

enum module_role module_role_of(const struct object *object)
{
    static const struct {
        char stem[19];
        uint8_t role;
    } known[] = {
        {"libc", MODULE_LIBC},
        {"libpthread", MODULE_LIBC},
        {"linux-vdso", MODULE_LIBC},
        {"libgomp", MODULE_OPENMP},
        {"libomp", MODULE_OPENMP},
        {"libiomp5", MODULE_OPENMP},
        {"libcraymp", MODULE_OPENMP},
        {"libnvomp", MODULE_OPENMP},
        {"libeaves-runtime", MODULE_EAVES},
        {"libeaves-count", MODULE_EAVES},
        {"libcuda", MODULE_GPU},
        {"libcudart", MODULE_GPU},
        {"libcupti", MODULE_GPU},
        {"libamdhip64", MODULE_GPU},
        {"libhsa-runtime64", MODULE_GPU},
        {"librocprofiler-sdk", MODULE_GPU},
        {"libOpenCL", MODULE_GPU},
        {"libomptarget", MODULE_GPU},
        {"libacchost", MODULE_GPU},
        {"libaccdevice", MODULE_GPU},
    };
    for (size_t i = 0; i < LENGTH(known); i++)
        if (has_stem(basename(object->map->l_name), known[i].stem))
            return known[i].role;
    return MODULE_PROGRAM;
}

/* `path` is zeroed, and holds PATH_MAX more bytes than the name. */
static void write_path(char *path, const struct link_map *map)
{
    if (!map->l_name[0]) {
        (void)!readlink("/proc/self/exe", path, PATH_MAX - 1);
        return;
    }
    /* The vDSO's name has no slash. A relative name was opened from the working folder. */
    if (map->l_name[0] != '/' && strchr(map->l_name, '/') &&
        syscall(SYS_getcwd, path, PATH_MAX - 1) > 0)
        path = stpcpy(path + strlen(path), "/");
    stpcpy(path, map->l_name);
}

static bool read_at(long file, void *buffer, size_t size, size_t offset)
{
    return syscall(SYS_pread64, file, buffer, size, offset) == (long)size;
}

/* 0 for a library that was rebuilt before its first sample, as its headers show. libc's own calls
 * could cancel the thread. */
static int64_t time_of_file(const struct object *object, const char *path)
{
    struct stat status;
    ElfW(Ehdr) start = {0};
    ElfW(Phdr) header;
    if (raw_stat(AT_FDCWD, path, &status))
        return 0;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool differs = false, is_read = file >= 0 && read_at(file, &start, sizeof start, 0);
    for (size_t i = 0; is_read && i < object->header_count; i++)
        differs |= !read_at(file, &header, sizeof header, start.e_phoff + i * sizeof header) ||
                   memcmp(&header, &object->headers[i], sizeof header) != 0;
    if (file >= 0)
        syscall(SYS_close, file);
    return differs ? 0 : clock_nanoseconds(status.st_mtim);
}

static struct segment_module *add_module(const struct object *object, struct build_id id)
{
    const char *name = object->map->l_name;
    size_t room = strlen(name) + 1 + (name[0] == '/' ? 0 : PATH_MAX);
    struct segment_module *module = (struct segment_module *)segment_allocate(
        &process.segment, SHARE_core, BLOCK_MODULE, sizeof *module + room);
    if (!module)
        return NULL;
    module->role = module_role_of(object);
    module->build_id_size = MIN(id.size, sizeof module->build_id);
    memcpy(module->build_id, id.bytes, module->build_id_size);
    write_path(module->path, object->map);
    module->modified = id.size ? 0 : time_of_file(object, module->path);
    block_commit(&module->block);
    if (module->role != MODULE_EAVES)
        container_send_binary(module->path);
    return module;
}

uint32_t module_of_path(const char *path)
{
    struct segment_module *module = (struct segment_module *)segment_allocate(
        &process.segment, SHARE_core, BLOCK_MODULE, sizeof *module + strlen(path) + 1);
    if (!module)
        return 0;
    stpcpy(module->path, path);
    block_commit(&module->block);
    return segment_offset(&process.segment, module);
}

/* Two threads may add the same module; the merge unites them. */
const struct segment_module *module_of(const struct object *object)
{
    struct build_id id = find_build_id(object);
    const char *name = object->map->l_name;
    uint64_t hash = hash_bytes(hash_bytes(1, name, strlen(name)), id.bytes, id.size) >> 32;
    uint32_t used = MIN(LOAD(slots_used), MODULE_SLOTS);
    for (uint32_t i = 0; i < used; i++) {
        uint64_t slot = LOAD(slots[i]);
        if (slot && slot >> 32 == hash)
            return segment_at(&process.segment, (uint32_t)slot);
    }
    struct segment_module *module = used < MODULE_SLOTS ? add_module(object, id) : NULL;
    if (!module)
        return NULL;
    uint32_t place = FETCH_ADD(slots_used, 1);
    if (place < MODULE_SLOTS)
        STORE(slots[place], hash << 32 | segment_offset(&process.segment, module));
    return module;
}

void modules_forget(void)
{
    memset(slots, 0, MIN(slots_used, MODULE_SLOTS) * sizeof slots[0]);
    slots_used = 0;
}
