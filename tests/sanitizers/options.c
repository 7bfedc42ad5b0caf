/* Built in, because launchers and tests clear the environment. The command ends without freeing
 * everything. */
#ifdef REPORTS
#define OPTIONS(function, more)                                       \
    __attribute__((visibility("default"))) const char *function(void) \
    {                                                                 \
        return "log_path=" REPORTS more;                              \
    }

OPTIONS(__asan_default_options, ":detect_leaks=0")
OPTIONS(__ubsan_default_options, ":print_stacktrace=1")
#endif
