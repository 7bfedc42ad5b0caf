/* The C API of eaves. Link with -leaves. A linked program runs normally outside `eaves run`.
 * Every function is safe from any thread. */
#ifndef EAVES_H
#define EAVES_H

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library, such as "0.1.0". The string is static. */
const char *eaves_version(void);

/* 1 if this process is being measured, else 0. */
int eaves_is_profiling(void);

#ifdef __cplusplus
}
#endif

#endif
