/* Types of DLB 3.7 that TALP's users need, for eaves's stand-in. */
#ifndef DLB_TYPES_H
#define DLB_TYPES_H

#include <stdbool.h>

#define DLB_VERSION 0x30700

typedef void *dlb_cpu_set_t;
typedef const void *const_dlb_cpu_set_t;

#endif
