/* Allocation and growing lists for code outside the profiled program. When memory runs out these
 * do not return, so the runtime must never use them. The caller frees. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The command ends with a message (base/error.c). A stand-in gives up its present call. */
void memory_exhausted(void) __attribute__((noreturn));

/* Returns its argument, which must come from an allocator. */
void *memory_check(void *allocated) __attribute__((returns_nonnull));

/* Zeroed; a count of 0 is allowed. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))

/* A list starts zeroed and is freed with free(list.items). Adding moves the items. */
#define LIST(type)    \
    struct {          \
        type *items;  \
        size_t count; \
    }

typedef LIST(int64_t) id_list;
typedef LIST(uint8_t) byte_list;

/* Appends a zeroed item and returns its address. */
#define LIST_ADD(list)                                                           \
    ((list).items = list_grow((list).items, (list).count, sizeof *(list).items), \
     &(list).items[(list).count++])

#define LIST_EACH(item, list)                                                                      \
    for (__typeof__((list).items + 0)(item) = (list).items; (item) != (list).items + (list).count; \
         (item)++)

#define LIST_SORT(list, compare) \
    list_sort((list).items, (list).count, sizeof *(list).items, compare)

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *list_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* In items sorted by a leading uint64_t: the last whose key is not above `key`, or NULL. */
#define LIST_FLOOR(list, key) \
    ((__typeof__((list).items))list_floor((list).items, (list).count, sizeof *(list).items, key))
void *list_floor(const void *items, size_t count, size_t size, unsigned long key);
int list_compare_keys(const void *a, const void *b);
