/* The ranges of memory that hold the program's code. Translated code leads straight to other code
 * only within an area, so dropping one needs no unlinking. An area's struct is never reused. Hold
 * the lock unless noted. */
#pragma once

#include "count/area.h"
#include "count/arena.h"

bool areas_start(void);

enum area_failure { AREA_NOT_CODE, AREA_UNREADABLE, AREA_NO_ROOM };

/* The area around an address, added on first use; or NULL. */
struct area *area_at(uintptr_t address, enum area_failure *failure);

/* Added on first use; or NULL. */
struct area *area_twin(struct area *area);

struct address_range area_function_around(const struct area *area, uintptr_t address);

/* Needs no lock. */
bool areas_overlap(struct address_range range);
/* The memory is about to be unmapped or replaced, or to become writable. */
void areas_drop(struct address_range range);
void areas_make_writable(struct address_range range);
/* Whether blocks there must compare their bytes before they run. */
bool area_may_change(const struct area *area, struct address_range range);
/* Drops the files whose code is no longer what was translated. */
void areas_verify(void);
/* Has the area's code translated again, with care. */
void area_take_care(const struct area *area);
/* In the child of a fork, whose segment has new records. */
void areas_find_modules_again(void);
