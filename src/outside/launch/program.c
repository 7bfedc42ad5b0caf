#include "launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "segment/launchers.h"

extern const ElfW(Ehdr) __ehdr_start; // NOLINT: the linker's name for our own header

static bool is_runnable(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_runnable(name) ? text_copy(name) : NULL;
    const char *folder = getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = text_format("%.*s%s%s", length, folder, length ? "/" : "./", name);
        if (is_runnable(path))
            return path;
        free(path);
        folder += length;
        if (!*folder)
            return NULL;
    }
}

static bool explain_absence(const char *name, struct error *error)
{
    struct stat status;
    if (!strchr(name, '/') && is_runnable(name))
        return fail(error,
                    "program %s was not found on PATH; write ./%s for the one in this folder", name,
                    name);
    if (!strchr(name, '/'))
        return fail(error, "program %s was not found on PATH; check its name, or give its path",
                    name);
    if (stat(name, &status))
        return errno == ENOENT
                   ? fail(error, "program %s was not found; check its path, or build it first",
                          name)
                   : fail(error, "cannot run %s: %s; check its path", name, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a file; name a program", name);
    return fail(error, "%s is not executable; run `chmod +x` on it", name);
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_INTERP)
            return true;
    return false;
}

/* Scripts, and programs that may be run but not read, pass. */
static bool check_format(const char *path, struct error *error)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool fit = true;
    if (!elf || !gelf_getehdr(elf, &header))
        fit = true;
    else if (header.e_machine != __ehdr_start.e_machine || gelf_getclass(elf) != ELFCLASS64)
        fit = fail(error,
                   "%s was built for another architecture than eaves; rebuild it as a 64-bit "
                   "program for this machine",
                   path);
    else if (!has_interpreter(elf) && !text_starts_with(path_base(path), "ld-"))
        fit = fail(error,
                   "%s is statically linked, so eaves cannot be preloaded into it; relink it "
                   "without -static",
                   path);
    elf_end(elf);
    if (file >= 0)
        close(file);
    return fit;
}

static bool check_privilege(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) || !(status.st_mode & (S_ISUID | S_ISGID)))
        return true;
    return fail(error,
                "%s is %s, so the loader will not preload eaves into it; profile a plain "
                "copy of it",
                path, status.st_mode & S_ISUID ? "setuid" : "setgid");
}

bool program_check(const char *name, struct error *error)
{
    char *path = program_find(name);
    if (!path)
        return explain_absence(name, error);
    bool fit =
        is_launcher(path_base(path)) || (check_privilege(path, error) && check_format(path, error));
    free(path);
    return fit;
}
