#include "runtime/file_names.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "base/pages.h"
#include "runtime/blocking.h"

#define NAME_SLOTS 4096
#define MOST_NAMES 1024
#define MOST_PATTERNS 512
#define MOST_FOLDERS 256
#define MOST_ALIKE 64 /* names with one pattern */
#define LONGEST_NAME 511
#define DESCRIPTOR_SLOTS 4096

/* All atomic. In one mapping, so that the child of a fork can start anew. */
static struct names {
    uint32_t count;
    uint64_t texts[NAME_SLOTS]; /* subjects, by their hash */
    uint8_t alike[NAME_SLOTS];  /* by the hash of a pattern */
    /* The descriptor plus one, above the slot of its name plus one. */
    uint64_t descriptors[DESCRIPTOR_SLOTS];
} * known;

static struct names *names_of_process(void)
{
    struct names *new = LOAD(known) ? NULL : pages_new(sizeof *new);
    if (new && !COMPARE_EXCHANGE(known, NULL, new))
        pages_free(new, sizeof *new);
    return LOAD(known);
}

void file_names_forget(void)
{
    if (known)
        pages_free(known, sizeof *known);
    known = NULL;
}

/* Not with memcpy: ThreadSanitizer would see that, but not how the text came to this thread. */
static void copy_name(char name[LONGEST_NAME + 1], union blocked_on text)
{
    const volatile char *stored = segment_at(&process.segment, text.file.offset);
    size_t length = MIN(text.file.length, LONGEST_NAME);
    for (size_t i = 0; i < length; i++)
        name[i] = stored[i];
    name[length] = '\0';
}

static bool is_name(const char *name, size_t length, union blocked_on text)
{
    const volatile char *stored = segment_at(&process.segment, text.file.offset);
    bool is_same = text.file.length == length;
    while (is_same && length--)
        is_same = name[length] == stored[length];
    return is_same;
}

static size_t slot_of(const char *name)
{
    return hash_word(hash_bytes(1, name, strlen(name))) >> 40 & (NAME_SLOTS - 1);
}

/* The slot of a name, plus one. It is added only while there are fewer than `most`; else 0. Two
 * threads may add the same name, and the merge unites them. */
static uint32_t intern(struct thread *thread, struct names *names, const char *name, uint32_t most)
{
    size_t length = strlen(name), slot = slot_of(name);
    for (union blocked_on at; (at.bits = LOAD(names->texts[slot])); slot = (slot + 1) % NAME_SLOTS)
        if (is_name(name, length, at))
            return (uint32_t)slot + 1;
    if (LOAD(names->count) >= most)
        return 0;
    union blocked_on text = {storage_text(&thread->blocking.storage, SHARE_io, name)};
    if (!text.bits || FETCH_ADD(names->count, 1) >= NAME_SLOTS / 2)
        return 0;
    while (!COMPARE_EXCHANGE(names->texts[slot], 0, text.bits))
        slot = (slot + 1) % NAME_SLOTS;
    return (uint32_t)slot + 1;
}

/* In the last part of the path that has any, but not those of ".h5". */
static void mask_digits(char *name)
{
    char *at = name + strlen(name), *suffix = strrchr(name, '.');
    if (suffix && !strchr(suffix, '/') && isalpha((unsigned char)suffix[1]))
        at = suffix;
    for (bool found = false; at-- > name && !(found && *at == '/');)
        if (*at >= '0' && *at <= '9')
            found = (*at = '#');
}

static bool is_python_module(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && (!strcmp(suffix, ".py") || !strcmp(suffix, ".pyc"));
}

/* It may change the name, which has room for two more bytes. */
static uint32_t enter(struct thread *thread, struct names *names, char *name)
{
    if (is_python_module(name))
        return intern(thread, names, "[Python modules]", UINT32_MAX);
    uint32_t slot = intern(thread, names, name, 0);
    if (slot)
        return slot;
    char pattern[LONGEST_NAME + 3];
    mask_digits(strcpy(pattern, name)); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    uint8_t *alike = &names->alike[slot_of(pattern)];
    if (LOAD(*alike) < MOST_ALIKE && (slot = intern(thread, names, name, MOST_NAMES)))
        FETCH_ADD(*alike, 1);
    if (!slot)
        slot = intern(thread, names, pattern, MOST_NAMES + MOST_PATTERNS);
    char *last = strrchr(pattern, '/');
    if (!slot && last) {
        memcpy(last, "/*", sizeof "/*");
        slot = intern(thread, names, pattern, MOST_NAMES + MOST_PATTERNS + MOST_FOLDERS);
    }
    return slot ? slot : intern(thread, names, "[other files]", UINT32_MAX);
}

static union blocked_on subject_in(const struct names *names, uint32_t slot)
{
    return (union blocked_on){.bits = slot ? LOAD(names->texts[slot - 1]) : 0};
}

/* Its length, which is 0 if the kernel does not tell. */
static size_t path_of_descriptor(int descriptor, char name[LONGEST_NAME + 1])
{
    char link[40] = "/proc/self/fd/", digits[12], *first = digits + sizeof digits;
    for (*--first = '\0'; descriptor || !*first; descriptor /= 10)
        *--first = (char)('0' + descriptor % 10);
    memcpy(link + strlen(link), first, strlen(first) + 1);
    long length = MAX(syscall(SYS_readlinkat, AT_FDCWD, link, name, LONGEST_NAME), 0);
    name[length] = '\0';
    return (size_t)length;
}

/* A handler must not add names in the middle of this, nor the child of a vfork, whose descriptors
 * and folder are its own. */
static struct names *begin_naming(struct thread *thread)
{
    struct names *names = process_is_measured() ? names_of_process() : NULL;
    blocking_set_busy(thread, names);
    return names;
}

/* A file is what can seek. fstat would say so too, but asks a cluster's servers for the size. */
static bool can_seek(int descriptor)
{
    return syscall(SYS_lseek, descriptor, 0, SEEK_CUR) != -1 || errno != ESPIPE;
}

static void remember(struct names *names, int descriptor, uint32_t slot)
{
    STORE(names->descriptors[descriptor % DESCRIPTOR_SLOTS],
          (uint64_t)(descriptor + 1U) << 32 | slot);
}

union blocked_on file_named(struct thread *thread, int folder, const char *name, size_t length,
                            int descriptor)
{
    KEEP_ERRNO;
    char path[LONGEST_NAME + 1];
    union blocked_on base = {.bits = 0};
    if (name[0] != '/' && folder != AT_FDCWD)
        base = file_of_descriptor(thread, folder);
    struct names *names = begin_naming(thread);
    if (!names)
        return (union blocked_on){.bits = 0};
    copy_name(path, base);
    length = path[0] == '[' ? 0 : strnlen(name, length);
    if (name[0] != '/' && folder == AT_FDCWD && syscall(SYS_getcwd, path, sizeof path) < 0)
        path[0] = '\0';
    for (; length >= 2 && name[0] == '.' && name[1] == '/'; length -= 2)
        name += 2;
    size_t used = strlen(path);
    if (used && length && used < LONGEST_NAME && path[used - 1] != '/')
        path[used++] = '/';
    memcpy(path + used, name, MIN(length, LONGEST_NAME - used));
    path[MIN(used + length, LONGEST_NAME)] = '\0';
    uint32_t slot = path[0] ? enter(thread, names, path) : 0;
    if (descriptor >= 0)
        remember(names, descriptor, can_seek(descriptor) ? slot : 0);
    blocking_set_busy(thread, false);
    return subject_in(names, slot);
}

static __attribute__((noinline)) union blocked_on look_up(struct thread *thread, int descriptor)
{
    KEEP_ERRNO;
    char path[LONGEST_NAME + 1];
    struct names *names = descriptor < 0 ? NULL : begin_naming(thread);
    if (!names)
        return (union blocked_on){.bits = 0};
    bool is_file = can_seek(descriptor), is_open = !is_file || path_of_descriptor(descriptor, path);
    uint32_t slot = is_file && path[0] == '/' ? enter(thread, names, path) : 0;
    if (is_open)
        remember(names, descriptor, slot);
    blocking_set_busy(thread, false);
    return subject_in(names, slot);
}

/* Its entry, or 0. */
static ALWAYS_INLINE uint64_t remembered(const struct names *names, int descriptor)
{
    uint64_t entry = names ? LOAD(names->descriptors[(unsigned)descriptor % DESCRIPTOR_SLOTS]) : 0;
    return entry >> 32 == descriptor + 1U ? entry : 0;
}

inline union blocked_on file_of_descriptor(struct thread *thread, int descriptor)
{
    const struct names *names = LOAD(known);
    uint64_t entry = remembered(names, descriptor);
    return LIKELY(entry) ? subject_in(names, (uint32_t)entry) : look_up(thread, descriptor);
}

bool file_is_known(int descriptor)
{
    return (uint32_t)remembered(LOAD(known), descriptor);
}

void files_forget(unsigned first, unsigned last)
{
    struct names *names = LOAD(known);
    for (unsigned i = 0; names && first <= last && i <= MIN(last - first, DESCRIPTOR_SLOTS - 1);
         i++)
        if (LOAD(names->descriptors[(first + i) % DESCRIPTOR_SLOTS]))
            STORE(names->descriptors[(first + i) % DESCRIPTOR_SLOTS], 0);
}
