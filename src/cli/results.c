#include "cli/results.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "result/result.h"

char *find_result(const char *name)
{
    struct stat status;
    char *with_suffix = result_name(name), *spools = text_format("%s.d", with_suffix);
    bool exists = !access(with_suffix, F_OK) || !access(spools, F_OK);
    free(spools);
    if (exists && (stat(name, &status) || !S_ISREG(status.st_mode) || status.st_mode & S_IXUSR))
        return with_suffix;
    free(with_suffix);
    return text_copy(name);
}

bool check_output(const char *output, const char *result, struct error *error)
{
    struct stat source, target;
    if (output && (text_ends_with(output, RESULT_SUFFIX) ||
                   (!stat(output, &target) && !stat(result, &source) &&
                    source.st_dev == target.st_dev && source.st_ino == target.st_ino)))
        return fail(error,
                    "%s names a result, and a report must not replace one; give -o another name",
                    output);
    return true;
}
