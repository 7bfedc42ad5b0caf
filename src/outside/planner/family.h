/* Which groups and event codes suit a CPU. The families are static, and safe from any thread. */
#pragma once

#include <stdint.h>

/* Names a family in place of the one that is detected. */
#define FAMILY_VARIABLE "EAVES_CPU"
#define MOST_FAMILY_NAMES 8

struct family {
    const char *title;
    /* Of folders of groups and of columns in events.txt, the most special first, up to a NULL. The
     * first is LIKWID's, if it has one. */
    const char *names[MOST_FAMILY_NAMES];
    /* libpfm4's name for a CPU with the same core, if it may not know this model; else NULL. */
    const char *twin;
};

/* From EAX of CPUID's leaf 1, and from Arm's MIDR_EL1. Never NULL. */
const struct family *family_of_cpuid(uint64_t signature);
const struct family *family_of_midr(uint64_t midr);

const struct family *family_of_this_cpu(void);

/* The family whose groups ask for the most that counting knows. */
const struct family *family_for_counting(void);
