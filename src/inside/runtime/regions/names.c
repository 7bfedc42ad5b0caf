/* Regions by name. They outlive a fork; their records do not. */
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "eaves.h"
#include "runtime/regions/registry.h"

#define NAME_BUCKET_BITS 17
#define ARENA_SIZE ((size_t)256 << 10)

static struct {
    struct eaves_region *buckets[1 << NAME_BUCKET_BITS]; /* read without the lock */
    char *arena;
    size_t arena_left, count;
} names;

/* Whether a list such as "io, solve*" holds the name. */
static bool list_has(const char *list, const char *name)
{
    for (const char *item = list; *item; item += *item == ',') {
        item += strspn(item, " \t");
        size_t span = strcspn(item, ","), length = span;
        while (length && strchr(" \t\r\n", item[length - 1]))
            length--;
        bool is_prefix = length && item[length - 1] == '*';
        if (length && !strncmp(item, name, length - is_prefix) && (is_prefix || !name[length]))
            return true;
        item += span;
    }
    return false;
}

static bool is_excluded(const char *name)
{
    const char *include = getenv(INCLUDE_VARIABLE), *exclude = getenv(EXCLUDE_VARIABLE);
    return (include && *include && !list_has(include, name)) ||
           (exclude && list_has(exclude, name));
}

static struct eaves_region *new_region(const char *name, size_t length)
{
    size_t size = roundup(sizeof(struct eaves_region) + length + sizeof(uint64_t), 64);
    if (names.arena_left < size) {
        names.arena = pages_new(ARENA_SIZE);
        names.arena_left = names.arena ? ARENA_SIZE : 0;
    }
    if (!names.arena)
        return NULL;
    struct eaves_region *region = (struct eaves_region *)names.arena;
    names.arena += size;
    names.arena_left -= size;
    region->length = (uint32_t)length;
    memcpy(region->name, name, length);
    return region;
}

static struct eaves_region *find_in(struct eaves_region *region, const char *name, size_t length)
{
    while (region && (region->length != length || memcmp(region->name, name, length) != 0))
        region = region->next;
    return region;
}

static __attribute__((noinline)) struct eaves_region *add_region(struct eaves_region **bucket,
                                                                 const char *name, size_t length)
{
    KEEP_ERRNO;
    regions_lock();
    struct eaves_region *region = find_in(*bucket, name, length);
    if (!region && names.count < EAVES_MAX_REGIONS && (region = new_region(name, length))) {
        region->is_global = !strcmp(region->name, GLOBAL_NAME);
        region->is_excluded = !region->is_global && is_excluded(region->name);
        region->next = *bucket;
        names.count++;
        STORE(*bucket, region);
    }
    regions_unlock();
    return region;
}

static uint64_t hash_name(const char *name, size_t length)
{
    uint64_t hash = length, piece;
    for (; length >= sizeof piece; name += sizeof piece, length -= sizeof piece)
        hash = hash_combine(hash, *(uint64_t *)memcpy(&piece, name, sizeof piece));
    for (piece = 0; length; length--)
        piece = piece << 8 | (unsigned char)*name++;
    return hash_word(hash_combine(hash, piece));
}

struct eaves_region *region_named(const char *name, int *status)
{
    size_t length = name ? strnlen(name, EAVES_MAX_NAME + 1) : 0;
    if (UNLIKELY(!length || length > EAVES_MAX_NAME)) {
        process_count_loss(LOSS_REGION_NAME);
        *status = EAVES_ERROR_NAME;
        return NULL;
    }
    return region_of_length(name, length, status);
}

struct eaves_region *region_of_length(const char *name, size_t length, int *status)
{
    struct eaves_region **bucket =
        &names.buckets[hash_name(name, length) >> (64 - NAME_BUCKET_BITS)];
    struct eaves_region *region = find_in(LOAD(*bucket), name, length);
    if (UNLIKELY(!region) && !(region = add_region(bucket, name, length))) {
        process_count_loss(LOSS_REGION_COUNT);
        *status = EAVES_ERROR_LIMIT;
    }
    return region;
}

struct eaves_region *region_internal(const char *name)
{
    KEEP_ERRNO;
    regions_lock();
    struct eaves_region *region = new_region(name, strlen(name));
    if (region)
        region->is_internal = true;
    regions_unlock();
    return region;
}
