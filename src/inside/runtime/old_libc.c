/* The headers of glibc 2.38 and later turn calls of these into calls of names that an older one
 * lacks. See cmake/any_libc.cmake. */

#define KEEP_PLAIN(type, name)                                    \
    type plain_##name(const char *, char **, int) __asm__(#name); \
    type __isoc23_##name(const char *text, char **end, int base)  \
    {                                                             \
        return plain_##name(text, end, base);                     \
    }

KEEP_PLAIN(long, strtol)
KEEP_PLAIN(long long, strtoll)
KEEP_PLAIN(unsigned long, strtoul)
KEEP_PLAIN(unsigned long long, strtoull)
