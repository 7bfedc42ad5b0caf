#include "result/known_code.h"

#include <string.h>

#include "base/text.h"

static const char *module_name(const struct result *result, int64_t function)
{
    return path_base(result->modules.items[result->functions.items[function].module].path);
}

bool module_matches(const struct result *result, int64_t function, const char *pattern)
{
    return text_matches(module_name(result, function), pattern, 0);
}

/* These are asked of every context, and patterns would be slow. */
static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && (**prefixes != *text || !text_starts_with(text, *prefixes)))
        prefixes++;
    return *prefixes;
}
#define STARTS_WITH(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* The rules ask these of each frame of each path, so an answer is kept where there is room. */
enum question { IS_SYSTEM, IS_SCRIPT, IS_LIBRARY, IS_INSTALLED };
#define QUESTION(name, question, answer)                     \
    bool name(const struct result *result, int64_t function) \
    {                                                        \
        return recall(result, function, question, answer);   \
    }

static inline bool recall(const struct result *result, int64_t function, enum question question,
                          bool (*answer)(const struct result *result, int64_t function))
{
    if (!result->known_code)
        return answer(result, function);
    int asked = 1 << 2 * question, yes = 2 * asked;
    if (!(result->known_code[function] & asked)) {
        bool is_so = answer(result, function);
        result->known_code[function] |= asked | (is_so ? yes : 0);
    }
    return result->known_code[function] & yes;
}

void remember_known_code(struct result *result)
{
    result->known_code = NEW(uint8_t, result->functions.count);
}

static bool lies_in_system_library(const struct result *result, int64_t function)
{
    return STARTS_WITH(module_name(result, function), "libc.", "libc-", "libm.", "libm-", "libmvec",
                       "linux-vdso", "libpthread", "ld-", "libstdc++", "libgfortran", "libgomp",
                       "libomp", "libcublas", "libcufft", "libcudnn", "libcusparse", "libcusolver",
                       "librocblas", "librocfft");
}
QUESTION(is_system_library, IS_SYSTEM, lies_in_system_library)

static const char *file_of(const struct result *result, int64_t function)
{
    int64_t file = result->functions.items[function].file;
    return file == NONE ? "" : result->files.items[file].path;
}

static bool lies_in_script(const struct result *result, int64_t function)
{
    return !strcmp(module_name(result, function), PYTHON_NAME);
}
QUESTION(is_script, IS_SCRIPT, lies_in_script)

bool is_import(const struct result *result, int64_t function)
{
    return result->functions.items[function].file == NONE && is_script(result, function);
}

bool is_file_of_julia(const char *file)
{
    return text_ends_with(file, ".jl") &&
           (file[0] != '/' || strstr(file, "/julia/stdlib/") || strstr(file, "/julia/base/"));
}

/* The standard libraries of Python and Julia, and what Numba compiles of its own. */
static bool comes_with_language(const struct result *result, int64_t function)
{
    const struct result_function *stored = &result->functions.items[function];
    const char *file = file_of(result, function),
               *module = result->modules.items[stored->module].path;
    if (!strcmp(module, PYTHON_NAME))
        return !*file || text_starts_with(file, "<frozen ") ||
               ((strstr(file, "/lib/python3") || strstr(file, "/lib64/python3")) &&
                !strstr(file, "-packages/"));
    if (!strcmp(module, GENERATED_NAME))
        return STARTS_WITH(stored->name, "numba.", "__numba", "NRT_") || is_file_of_julia(file);
    return strstr(module, "/lib-dynload/") || !strcmp(path_base(module), "python") ||
           STARTS_WITH(path_base(module), "python2", "python3", "libpython", "libffi");
}

static bool lies_in_library(const struct result *result, int64_t function)
{
    const struct result_function *stored = &result->functions.items[function];
    const char *file = file_of(result, function);
    if (is_script(result, function))
        return comes_with_language(result, function);
    return stored->kind != FUNCTION_CODE || is_system_library(result, function) ||
           comes_with_language(result, function) ||
           STARTS_WITH(module_name(result, function), "libc++", "libgcc_s", "libiomp", "libifcore",
                       "libquadmath", "libhdf5", "libnetcdf", "libpnetcdf", "libadios", "libcgns",
                       "libsilo", "libcfitsio", "libz.", "libsz.", "libaec", "libtbb",
                       "libopenblas", "libscipy_openblas", "libblas", "liblapack", "libblis",
                       "libmkl", "libsci_", "libfftw", "libjemalloc", "libtcmalloc", "libmimalloc",
                       "libmpi.", "libmpi_", "libmpich", "libmpifort", "libmpicxx", "libcraymp",
                       "libnvomp", "libjulia", "julia", "sys.so", "libLLVM", "libuv") ||
           STARTS_WITH(file, "/usr/include/", "/usr/lib/gcc/", "/usr/lib/llvm", "/rustc/") ||
           STARTS_WITH(stored->name, "std::", "__gnu_cxx::", "__gthread_",
                       "tbb::", "Kokkos::", "RAJA::", "_gfortran_", "H5F", "H5D", "H5S", "H5VL",
                       "ncmpi", "[PLT]");
}
QUESTION(is_library_code, IS_LIBRARY, lies_in_library)

static bool lies_in_package(const struct result *result, int64_t function)
{
    const char *path = result->modules.items[result->functions.items[function].module].path;
    if (path[0] != '/')
        path = file_of(result, function);
    return STARTS_WITH(path, "/usr/bin/", "/usr/sbin/", "/usr/lib", "/usr/local/bin/",
                       "/usr/local/lib", "/usr/share/", "/bin/", "/lib/", "/lib64/") ||
           strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
           strstr(path, "/.julia/") || strstr(path, "/opt/spack/") ||
           ((strstr(path, "conda") || strstr(path, "mamba") || strstr(path, "forge") ||
             is_script(result, function)) &&
            !text_ends_with(path, ".py") && (strstr(path, "/bin/") || strstr(path, "/lib/")));
}
QUESTION(is_installed, IS_INSTALLED, lies_in_package)

bool is_own_code(const struct result *result, int64_t function)
{
    return !is_library_code(result, function) && !is_installed(result, function);
}

/* Python's special methods have two underscores at both ends. */
bool is_public(const struct result *result, int64_t function)
{
    const char *name = result->functions.items[function].name, *last = strrchr(name, '.');
    if (!is_script(result, function))
        return (name[0] != '_' || text_starts_with(name, "_gfortran_")) && name[0] != '[' &&
               !strstr(name, "+0x") && !strstr(name, "::_");
    last = last ? last + 1 : name;
    return (last[0] != '_' || text_ends_with(last, "__")) && !strstr(name, "<locals>") &&
           !strstr(last, "wrap") && (last[0] != '<' || text_starts_with(last, "<module"));
}

bool is_interpreter(const struct result *result, int64_t function)
{
    return STARTS_WITH(module_name(result, function), "python", "libpython", "libjvm", "libR.",
                       "perl", "libperl", "ruby", "libruby", "node", "libnode");
}

int64_t code_context(const struct result *result, int64_t context)
{
    while (context != NONE &&
           result->functions.items[result->contexts.items[context].function].kind != FUNCTION_CODE)
        context = result->contexts.items[context].parent;
    return context;
}

/* A helper that only reads the clock is not where its caller's time goes. */
static bool is_inlined_clock(const struct result *result, int64_t context, int64_t callee)
{
    return result->contexts.items[context].inlined && callee != NONE &&
           text_ends_with(context_name(result, callee), "clock_gettime");
}

int64_t editable_context(const struct result *result, int64_t leaf)
{
    int64_t first = code_context(result, leaf), installed = NONE, outside_system = NONE;
    for (int64_t at = first, callee = NONE; at != NONE;
         callee = at, at = code_context(result, result->contexts.items[at].parent)) {
        int64_t function = result->contexts.items[at].function;
        bool is_candidate =
            !is_library_code(result, function) && !is_inlined_clock(result, at, callee);
        if (is_candidate && !is_installed(result, function))
            return at;
        if (is_candidate && installed == NONE)
            installed = at;
        if (outside_system == NONE && !is_system_library(result, function))
            outside_system = at;
    }
    return installed != NONE ? installed : outside_system != NONE ? outside_system : first;
}

int64_t called_context(const struct result *result, int64_t leaf)
{
    const struct result_context *contexts = result->contexts.items;
    int64_t caller = editable_context(result, leaf), entry = leaf, named = NONE;
    if (caller == NONE || is_library_code(result, contexts[caller].function))
        return leaf;
    bool is_in_script = is_script(result, contexts[caller].function), is_inlined = true;
    for (int64_t at = leaf; at != caller; entry = at, at = contexts[at].parent) {
        int64_t function = contexts[at].function;
        is_inlined &= contexts[at].inlined != 0;
        /* A library that imports on first use is not slow at what it was called for. */
        bool is_importing = named != NONE && is_import(result, contexts[named].function);
        if (is_importing
                ? is_import(result, function)
                : is_public(result, function) && (!is_in_script || is_script(result, function)))
            named = at;
    }
    return is_inlined ? caller : named != NONE ? named : is_in_script ? caller : entry;
}

int64_t entry_function(const struct result *result, int64_t leaf)
{
    int64_t entry = NONE;
    for (int64_t at = leaf; at != NONE; at = result->contexts.items[at].parent)
        if (!is_library_code(result, result->contexts.items[at].function))
            entry = result->contexts.items[at].function;
    return entry;
}

bool is_under_call(const struct result *result, int64_t leaf, const char *pattern)
{
    for (int64_t at = leaf; at != NONE; at = result->contexts.items[at].parent) {
        if (text_matches(context_name(result, at), pattern, 0))
            return true;
        if (!is_library_code(result, result->contexts.items[at].function))
            break;
    }
    return false;
}
