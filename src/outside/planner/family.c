#include "planner/family.h"

#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#include "base/macros.h"
#include "events/plan.h"

#define MOST_RANGES 5

/* x86's family numbers, which do not collide between vendors; and then Arm's implementers. */
enum {
    INTEL = 6,
    AMD_17 = 0x17,
    AMD_19 = 0x19,
    AMD_1A = 0x1a,
    IMPLEMENTERS = 0x1000,
    ARM = IMPLEMENTERS + 0x41,
    BROADCOM = IMPLEMENTERS + 0x42,
    CAVIUM = IMPLEMENTERS + 0x43,
    FUJITSU = IMPLEMENTERS + 0x46,
    HISILICON = IMPLEMENTERS + 0x48,
    APPLE = IMPLEMENTERS + 0x61,
    AMPERE = IMPLEMENTERS + 0xc0
};

#define ALL      \
    {            \
        0, 0xfff \
    }
#define ON_INTEL "intel", "any"
#define ON_AMD "amd", "any"
#define ON_ARM "arm_64b", "arm", "any" /* with cache lines of 64 bytes */
#define LIBPFM_ZEN4 "amd64_fam19h_zen4"

/* The first that fits holds. The numbers are those of Linux's tools/perf/pmu-events/arch, and of
 * Intel's and Arm's own lists. */
static const struct {
    unsigned number;
    /* Ranges of models, or on Arm of part numbers. One that stands alone has no second. */
    unsigned models[MOST_RANGES][2];
    struct family family;
} families[] = {
    {INTEL,
     {{0x3c}, {0x45, 0x46}},
     {"Intel Core Haswell processor", .names = {"haswell", ON_INTEL}}},
    {INTEL,
     {{0x3f}},
     {"Intel Xeon Haswell EN/EP/EX processor", .names = {"haswellEP", "haswell", ON_INTEL}}},
    {INTEL, {{0x3d}, {0x47}}, {"Intel Core Broadwell processor", .names = {"broadwell", ON_INTEL}}},
    {INTEL,
     {{0x56}},
     {"Intel Xeon D Broadwell processor", .names = {"broadwellD", "broadwell", ON_INTEL}}},
    {INTEL,
     {{0x4f}},
     {"Intel Xeon Broadwell EN/EP/EX processor", .names = {"broadwellEP", "broadwell", ON_INTEL}}},
    {INTEL,
     {{0x4e}, {0x5e}, {0x8e}, {0x9e}, {0xa5, 0xa6}},
     {"Intel Skylake processor", .names = {"skylake", ON_INTEL}}},
    {INTEL,
     {{0x55}},
     {"Intel Skylake SP processor", .names = {"skylakeX", "CLX", "skylake", ON_INTEL}}},
    /* Only its stepping tells it from that, so only FAMILY_VARIABLE chooses it. */
    {INTEL,
     {{0x55}},
     {"Intel Cascadelake SP processor", .names = {"CLX", "skylakeX", "skylake", ON_INTEL}}},
    {INTEL, {{0x7d, 0x7e}}, {"Intel Icelake processor", .names = {"ICL", ON_INTEL}}},
    {INTEL, {{0x8c, 0x8d}}, {"Intel Tigerlake processor", .names = {"TGL", "ICL", ON_INTEL}}},
    {INTEL, {{0xa7}}, {"Intel Rocketlake processor", .names = {"RKL", "ICL", ON_INTEL}}},
    {INTEL, {{0x6a}, {0x6c}}, {"Intel Icelake SP processor", .names = {"ICX", "ICL", ON_INTEL}}},
    {INTEL,
     {{0x97}, {0x9a}, {0xb7}, {0xba}, {0xbf}},
     {"Intel Alderlake or Raptorlake processor", .names = {"ADL", "golden_cove", ON_INTEL}}},
    {INTEL,
     {{0xaa}, {0xac}, {0xb5}},
     {"Intel Meteorlake processor", .names = {"MTL", "golden_cove", ON_INTEL}}},
    {INTEL,
     {{0xbd}, {0xc5, 0xc6}, {0xcc}, {0xd5}, {0xe5}},
     {"Intel Arrowlake, Lunarlake or Pantherlake processor",
      .names = {"ARL", "golden_cove", ON_INTEL}}},
    {INTEL,
     {{0x8f}},
     {"Intel SapphireRapids processor", .names = {"SPR", "golden_cove", ON_INTEL}}},
    {INTEL,
     {{0xcf}},
     {"Intel EmeraldRapids processor", .names = {"EMR", "SPR", "golden_cove", ON_INTEL},
      .twin = "spr"}},
    {INTEL,
     {{0xad, 0xae}},
     {"Intel GraniteRapids processor", .names = {"GNR", "SPR", "golden_cove", ON_INTEL}}},
    {INTEL, {{0xaf}}, {"Intel SierraForrest processor", .names = {"SRF", ON_INTEL}}},
    {INTEL, {{0xb6}}, {"Intel GrandRidge processor", .names = {"GRR", "SRF", ON_INTEL}}},
    {INTEL, {{0xdd}}, {"Intel ClearwaterForest processor", .names = {"CWF", "SRF", ON_INTEL}}},
    {INTEL, {ALL}, {"Intel processor", .names = {ON_INTEL}}},

    {AMD_17, {{0, 0x2f}, {0x50, 0x5f}}, {"AMD K17 (Zen) architecture", .names = {"zen", ON_AMD}}},
    {AMD_17, {ALL}, {"AMD K17 (Zen2) architecture", .names = {"zen2", ON_AMD}}},
    {AMD_19, {{0, 0x0f}, {0x20, 0x5f}}, {"AMD K19 (Zen3) architecture", .names = {"zen3", ON_AMD}}},
    {AMD_19,
     {{0x90, 0x9f}},
     {"AMD K19 (Zen4, MI300) architecture", .names = {"MI300", "zen4", ON_AMD}, LIBPFM_ZEN4}},
    {AMD_19,
     {{0xa0, 0xaf}},
     {"AMD K19 (Zen4c) architecture", .names = {"zen4c", "zen4", ON_AMD}, LIBPFM_ZEN4}},
    {AMD_19, {ALL}, {"AMD K19 (Zen4) architecture", .names = {"zen4", ON_AMD}, LIBPFM_ZEN4}},
    {AMD_1A,
     {{0, 0x2f}, {0x40, 0x4f}, {0x60, 0x7f}, {0xd0, 0xd7}},
     {"AMD K1A (Zen5) architecture", .names = {"zen5", ON_AMD}}},
    {AMD_1A, {ALL}, {"AMD processor", .names = {ON_AMD}}},

    {ARM, {{0xd0c}}, {"ARM Neoverse N1", .names = {"arm8_n1", "neoverse", ON_ARM}}},
    {ARM, {{0xd40}}, {"ARM Neoverse V1", .names = {"arm8_v1", "arm_sve", "neoverse", ON_ARM}}},
    {ARM, {{0xd49}}, {"ARM Neoverse N2", .names = {"arm9_n2", "arm_sve", "neoverse", ON_ARM}}},
    {ARM, {{0xd4f}}, {"ARM Neoverse V2", .names = {"nvidia_grace", "arm_sve", "neoverse", ON_ARM}}},
    {ARM,
     {{0xd8e}},
     {"ARM Neoverse N3", .names = {"arm9_n3", "arm9_n2", "arm_sve", "neoverse", ON_ARM}}},
    {ARM,
     {{0xd84}},
     {"ARM Neoverse V3", .names = {"arm9_v3", "arm9_n2", "arm_sve", "neoverse", ON_ARM}}},
    {ARM, {ALL}, {"ARM processor", .names = {"arm8", ON_ARM}}},
    {HISILICON, {ALL}, {"ARM processor", .names = {"arm8", ON_ARM}}},
    {AMPERE, {ALL}, {"AmpereOne", .names = {"ampere", ON_ARM}}},
    {BROADCOM, {{0x516}}, {"Cavium Thunder X2 (ARMv8)", .names = {"arm8_tx2", ON_ARM}}},
    {CAVIUM, {{0x0af}}, {"Cavium Thunder X2 (ARMv8)", .names = {"arm8_tx2", ON_ARM}}},
    {FUJITSU, {{0x001}}, {"Fujitsu A64FX", .names = {"arm64fx", "arm_sve", "arm", "any"}}},
    /* Its events are not those of the architecture. */
    {APPLE, {ALL}, {"Apple processor", .names = {"apple_m1", "any"}}},
};

static const struct family unknown = {"Unknown processor", .names = {"any"}};
static const struct family unknown_arm = {"ARM processor", .names = {"arm", "any"}};

static bool has_model(const unsigned ranges[MOST_RANGES][2], unsigned model)
{
    for (size_t i = 0; i < MOST_RANGES && (ranges[i][0] || ranges[i][1]); i++)
        if (model == ranges[i][0] || (model > ranges[i][0] && model <= ranges[i][1]))
            return true;
    return false;
}

static const struct family *family_of(unsigned number, unsigned model,
                                      const struct family *otherwise)
{
    for (size_t i = 0; i < LENGTH(families); i++)
        if (number == families[i].number && has_model(families[i].models, model))
            return &families[i].family;
    return otherwise;
}

const struct family *family_of_cpuid(uint64_t signature)
{
    return family_of((signature >> 8 & 0xf) + (signature >> 20 & 0xff),
                     (signature >> 4 & 0xf) | (signature >> 12 & 0xf0), &unknown);
}

const struct family *family_of_midr(uint64_t midr)
{
    return family_of(IMPLEMENTERS + (midr >> 24 & 0xff), midr >> 4 & 0xfff, &unknown_arm);
}

static const struct family *family_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(families); i++)
        if (!strcasecmp(name, families[i].family.names[0]))
            return &families[i].family;
    return strcasecmp(name, unknown_arm.names[0]) ? &unknown : &unknown_arm;
}

const struct family *family_of_this_cpu(void)
{
    const char *chosen = getenv(FAMILY_VARIABLE);
#if defined(__x86_64__)
    return chosen ? family_named(chosen) : family_of_cpuid(plan_this_cpu());
#else
    return chosen ? family_named(chosen) : family_of_midr(plan_this_cpu());
#endif
}

const struct family *family_for_counting(void)
{
#if defined(__x86_64__)
    return family_named("skylakeX");
#else
    return family_of_this_cpu();
#endif
}
