#include "planner/family.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/macros.h"
#include "events/plan.h"

/* The vendors' family numbers do not collide. On Arm the model is the part number. */
enum { ARM = 0, INTEL = 6, ANY_MODEL = 0xfff };

static const struct {
    unsigned number, first_model, last_model;
    struct family family;
} families[] = {
    {INTEL, 0x55, 0x55, {"Intel Skylake SP processor", {"skylakeX", "CLX", "intel", "any"}}},
    {INTEL, 0x6a, 0x6c, {"Intel Icelake SP processor", {"ICX", "intel", "any"}}},
    {INTEL, 0x8f, 0x8f, {"Intel SapphireRapids processor", {"SPR", "intel", "any"}}},
    {INTEL, 0xcf, 0xcf, {"Intel EmeraldRapids processor", {"EMR", "SPR", "intel", "any"}}},
    {INTEL, 0xad, 0xae, {"Intel GraniteRapids processor", {"GNR", "intel", "any"}}},
    {INTEL, 0, ANY_MODEL, {"Intel processor", {"intel", "any"}}},
    {0x17, 0x30, ANY_MODEL, {"AMD K17 (Zen2) architecture", {"zen2", "amd", "any"}}},
    {0x19, 0x00, 0x0f, {"AMD K19 (Zen3) architecture", {"zen3", "amd", "any"}}},
    {0x19, 0x20, 0x5f, {"AMD K19 (Zen3) architecture", {"zen3", "amd", "any"}}},
    {0x19, 0xa0, 0xaf, {"AMD K19 (Zen4c) architecture", {"zen4c", "zen4", "amd", "any"}}},
    {0x19, 0, ANY_MODEL, {"AMD K19 (Zen4) architecture", {"zen4", "amd", "any"}}},
    {0x1a, 0, ANY_MODEL, {"AMD K1A (Zen5) architecture", {"zen5", "amd", "any"}}},
    {ARM, 0xd0c, 0xd0c, {"ARM Neoverse N1", {"arm8_n1", "arm", "any"}}},
    {ARM, 0xd40, 0xd40, {"ARM Neoverse V1", {"arm8_v1", "arm_sve", "arm", "any"}}},
    {ARM, 0xd49, 0xd49, {"ARM Neoverse N2", {"arm9_n2", "arm_sve", "arm", "any"}}},
    {ARM, 0xd4f, 0xd4f, {"ARM Neoverse V2", {"nvidia_grace", "arm_sve", "arm", "any"}}},
    {ARM, 0, ANY_MODEL, {"ARM processor", {"arm", "any"}}},
};

const struct family *family_of_this_cpu(void)
{
    static const struct family unknown = {"Unknown processor", {"any"}};
    const char *chosen = getenv(FAMILY_VARIABLE);
    uint64_t cpu = plan_this_cpu();
#if defined(__x86_64__)
    unsigned number = (cpu >> 8 & 0xf) + (cpu >> 20 & 0xff);
    unsigned model = (cpu >> 4 & 0xf) | (cpu >> 12 & 0xf0);
#else
    unsigned number = ARM, model = cpu >> 4 & 0xfff;
#endif
    for (size_t i = 0; i < LENGTH(families); i++)
        if (chosen ? !strcasecmp(chosen, families[i].family.names[0])
                   : number == families[i].number && model >= families[i].first_model &&
                         model <= families[i].last_model)
            return &families[i].family;
    return &unknown;
}

const struct family *family_for_counting(void)
{
#if defined(__x86_64__)
    return &families[0].family;
#else
    return family_of_this_cpu();
#endif
}
