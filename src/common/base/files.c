#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

text_list folder_names(const char *folder, const char *prefix)
{
    text_list names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.' && text_starts_with(entries[i]->d_name, prefix))
            *LIST_ADD(names) = text_copy(entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

char *file_read_text(const char *path, size_t most)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NEW(char, most + 2);
    size_t length = fread(text, 1, most + 1, file);
    int failure = ferror(file) ? errno : length > most ? EFBIG : strlen(text) < length ? EILSEQ : 0;
    size_t mark = text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    char *copy = failure ? NULL : text_copy(text + mark);
    fclose(file);
    free(text);
    errno = failure;
    return copy;
}

bool file_first_line(const char *path, char *line, size_t size)
{
    FILE *file = fopen(path, "re");
    bool has_line = file && fgets(line, (int)size, file);
    line[has_line ? strcspn(line, "\n") : 0] = '\0';
    if (file)
        fclose(file);
    return has_line;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool descriptor_is_spare(int descriptor)
{
    return descriptor < sysconf(_SC_OPEN_MAX) / 2;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] == '/' && !access(folder, W_OK) ? folder : "/tmp";
}

static bool copy_contents(FILE *from, FILE *to)
{
    char buffer[1 << 16];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, from));)
        if (fwrite(buffer, 1, size, to) != size)
            return false;
    return !ferror(from) && !fflush(to) && !fsync(fileno(to));
}

bool file_create(const char *path, mode_t mode)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file >= 0 && !close(file);
}

bool file_copy(const char *from, const char *to, mode_t mode)
{
    FILE *source = fopen(from, "re");
    FILE *copy = source && file_create(to, mode) ? fopen(to, "we") : NULL;
    bool copied = copy && copy_contents(source, copy);
    int cause = errno;
    if (source)
        fclose(source);
    if (copy)
        fclose(copy);
    if (copy && !copied)
        unlink(to);
    errno = cause;
    return copied;
}

void folder_create_for(const char *path)
{
    char *folder = text_copy(path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0755);
    }
    free(folder);
}

/* Who lacks a right, given as the others' bit of it, among others and the members of a group. */
static mode_t classes_without(const char *path, mode_t right, gid_t group)
{
    struct stat status;
    if (stat(path, &status))
        return S_IRWXG | S_IRWXO;
    bool group_may = status.st_mode & right << 3, others_may = status.st_mode & right;
    if (group_may && others_may)
        return 0;
    return S_IRWXO | (group_may && status.st_gid == group ? 0 : S_IRWXG);
}

/* A closed folder that holds both files closes both. */
mode_t file_withheld_mode(const char *original, const char *copy)
{
    char *named_folder = path_folder(copy), *folder = realpath(named_folder, NULL);
    char *path = realpath(original, NULL), *inside = text_format("%s/", folder ? folder : "");
    struct stat status;
    gid_t group = !stat(inside, &status) && status.st_mode & S_ISGID ? status.st_gid : getegid();
    mode_t withheld = classes_without(path ? path : "", S_IROTH, group);
    for (char *slash; path && (slash = strrchr(path, '/')); *slash = '\0') {
        slash[1] = '\0';
        if (!text_starts_with(inside, path))
            withheld |= classes_without(path, S_IXOTH, group);
    }
    free(inside);
    free(path);
    free(folder);
    free(named_folder);
    return withheld;
}
