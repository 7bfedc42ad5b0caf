#include "result/known_code.h"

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
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}
#define STARTS_WITH(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

bool is_system_library(const struct result *result, int64_t function)
{
    return STARTS_WITH(module_name(result, function), "libc.", "libc-", "libm.", "libm-", "libmvec",
                       "linux-vdso", "libpthread", "ld-", "libstdc++", "libgfortran", "libgomp",
                       "libomp", "libcublas", "libcufft", "libcudnn", "libcusparse", "libcusolver",
                       "librocblas", "librocfft");
}

bool is_library_code(const struct result *result, int64_t function)
{
    const struct result_function *stored = &result->functions.items[function];
    const char *file = stored->file == NONE ? "" : result->files.items[stored->file].path;
    return stored->kind != FUNCTION_CODE || is_system_library(result, function) ||
           STARTS_WITH(module_name(result, function), "libc++", "libgcc_s", "libiomp", "libifcore",
                       "libquadmath", "libhdf5", "libnetcdf", "libpnetcdf", "libadios", "libcgns",
                       "libsilo", "libcfitsio", "libz.", "libsz.", "libaec", "libtbb",
                       "libopenblas", "libscipy_openblas", "libblas", "liblapack", "libblis",
                       "libmkl", "libfftw", "libjemalloc", "libtcmalloc", "libmimalloc", "libmpi.",
                       "libmpi_", "libmpich", "libjulia", "julia", "sys.so", "libLLVM", "libuv") ||
           STARTS_WITH(file, "/usr/include/", "/usr/lib/gcc/", "/usr/lib/llvm", "/rustc/") ||
           STARTS_WITH(stored->name, "std::", "__gnu_cxx::", "__gthread_", "tbb::", "_gfortran_",
                       "H5F", "H5D", "H5S", "H5VL", "ncmpi", "[PLT]");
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
    int64_t first = code_context(result, leaf), outside_system = NONE;
    for (int64_t at = first, callee = NONE; at != NONE;
         callee = at, at = code_context(result, result->contexts.items[at].parent)) {
        int64_t function = result->contexts.items[at].function;
        if (!is_library_code(result, function) && !is_inlined_clock(result, at, callee))
            return at;
        if (outside_system == NONE && !is_system_library(result, function))
            outside_system = at;
    }
    return outside_system == NONE ? first : outside_system;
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
