/* A small caller of ITT's collector, in place of Intel's static library, which Debian lacks. With
 * REAL_ITT it is Intel's. */
#pragma once

#ifdef REAL_ITT
#include <ittnotify.h>
#define ITT(name) __itt_##name
#define ITT_IF_THERE(name, ...) __itt_##name(__VA_ARGS__)
typedef __itt_id itt_id;
typedef __itt_domain itt_domain;

static inline void itt_start(void)
{
}
#else
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    unsigned long long words[3];
} itt_id;
typedef void itt_domain;

/* Until it has looked for a collector, the hook makes them itself. */
static void *own_domain(const char *name)
{
    const void **domain = calloc(6, sizeof *domain);
    if (domain)
        domain[1] = name;
    return domain;
}

static void *no_handle(const char *name)
{
    (void)name;
    return NULL;
}

static struct {
    void *(*domain_create)(const char *), *(*string_handle_create)(const char *);
    void (*task_begin)(void *, itt_id, itt_id, void *), (*task_end)(void *);
    void (*task_begin_fn)(void *, itt_id, itt_id, void *);
    void (*task_begin_overlapped)(void *, itt_id, itt_id, void *);
    void (*task_end_overlapped)(void *, itt_id);
    void (*frame_begin_v3)(void *, itt_id *), (*frame_end_v3)(void *, itt_id *);
    void (*pause)(void), (*resume)(void);
} itt = {.domain_create = own_domain, .string_handle_create = no_handle};

#define ITT(name) itt.name
#define ITT_IF_THERE(name, ...) (itt.name ? itt.name(__VA_ARGS__) : (void)0)
#define ITT_SLOT(function)                                \
    {                                                     \
        .name = "__itt_" #function, .slot = &itt.function \
    }

static inline void itt_start(void)
{
    static struct {
        const char *name;
        void *slot, *starter, *without_collector;
        int groups;
    } slots[] = {ITT_SLOT(domain_create),
                 ITT_SLOT(string_handle_create),
                 ITT_SLOT(task_begin),
                 ITT_SLOT(task_end),
                 ITT_SLOT(task_begin_fn),
                 ITT_SLOT(task_begin_overlapped),
                 ITT_SLOT(task_end_overlapped),
                 ITT_SLOT(frame_begin_v3),
                 ITT_SLOT(frame_end_v3),
                 ITT_SLOT(pause),
                 ITT_SLOT(resume),
                 {0}};
    static struct {
        long magic, major, minor, build, states[3];
        pthread_mutex_t mutex;
        void *library, *error_handler, *paths, *slots;
    } hook = {.build = 20230630, .slots = slots};
    const char *name = getenv("INTEL_LIBITTNOTIFY64");
    void *library = name ? dlopen(name, RTLD_LAZY) : NULL;
    void (*fill)(void *, int) = library ? dlsym(library, "__itt_api_init") : NULL;
    if (fill)
        fill(&hook, -1);
}
#endif
