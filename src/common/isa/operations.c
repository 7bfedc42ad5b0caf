#include "isa/operations.h"

#include <fnmatch.h>
#include <stddef.h>

#include "base/macros.h"

#define FLOATS "[ps][sdh]"
#define TILE (16 * 16)

/* The first pattern that matches decides. docs/counting.md gives the same rules in words. */
static const struct {
    const char *pattern;
    struct operations operations;
} rules[] = {
    {"?(v)@(add|sub|mul|div|sqrt|min|max|addsub|hadd|hsub)" FLOATS,
     {ARITHMETIC_FLOAT, 1, 0, false}},
    {"?(v)@(rcp|rsqrt|exp2|log2|scale|scalef|range|reduce)*([0-9])" FLOATS,
     {ARITHMETIC_FLOAT, 1, 0, false}},
    {"v@(addn|addsets|subr|gmin|gmax|gmaxabs|frcz)" FLOATS, {ARITHMETIC_FLOAT, 1, 0, false}},
    {"vf?(n)m@(add|sub|addsub|subadd)*([0-9])" FLOATS, {ARITHMETIC_FLOAT, 2, 0, true}},
    {"v4f?(n)madd" FLOATS, {ARITHMETIC_FLOAT, 8, 0, true}},
    {"vf?(c)maddcph", {ARITHMETIC_FLOAT, 4, 0, true}},
    {"vf?(c)maddcsh", {ARITHMETIC_FLOAT, 8, 0, true}},
    {"vf?(c)mulcph", {ARITHMETIC_FLOAT, 3, 0, false}},
    {"vf?(c)mulcsh", {ARITHMETIC_FLOAT, 6, 0, false}},
    {"?(v)dpps", {ARITHMETIC_FLOAT, 0, 7, false}},
    {"?(v)dppd", {ARITHMETIC_FLOAT, 0, 3, false}},
    {"vdpbf16ps", {ARITHMETIC_FLOAT, 4, 0, true}},
    {"tdpbf16ps", {ARITHMETIC_FLOAT, TILE * 32 * 2, 0, true}},
    {"pf@(add|sub|subr|mul|min|max|acc|nacc|pnacc|rcp|sqrt|cpit1|rcpit2|rsqit1)",
     {ARITHMETIC_SINGLE_PAIR, 1, 0, false}},
    {"f?(i)@(add|sub|subr|mul|div|divr)?(p)", {ARITHMETIC_X87, 1, 0, false}},
    {"f@(sqrt|prem|prem1|scale|sin|cos|ptan|patan|2xm1|yl2x|yl2xp1)",
     {ARITHMETIC_X87, 1, 0, false}},
    {"fsincos", {ARITHMETIC_X87, 2, 0, false}},

    /* Floating-point data that is only moved, compared, converted, rounded or taken apart. */
    {"?(v)@(mov|maskmov|blend|shuf|unpck|perm|insert|extract|broadcast|gather|scatter|compress|"
     "expand|loadunpack|packstore|and|or|xor|test|cmp|comi|ucomi|cvt|round|rnd|getexp|getmant|"
     "fixup|fpclass)*[ps][sdh]",
     {ARITHMETIC_NONE, 0, 0, false}},
    {"?(v)@(cvt|lddqu|movmsk|movddup|movs[hl]dup|broadcastf|insertf|extractf|shuff|perm2f|permf)*",
     {ARITHMETIC_NONE, 0, 0, false}},
    {"@(pf2i|pi2f|pfcmp|pswapd)*", {ARITHMETIC_NONE, 0, 0, false}},
    {"f@(abs|chs|rndint|xtract|tst|xam|xch|wait|emms|nop|[id][ne]cstp|disi*|eni*|setpm*)",
     {ARITHMETIC_NONE, 0, 0, false}},
    {"f@(ld|st|ild|ist|bld|bst|com|icom|ucom|cmov|free|nclex|ninit|nsave|nst|rstor|xsave|xrstor)*",
     {ARITHMETIC_NONE, 0, 0, false}},

    {"@(add|adc|adcx|adox|xadd|sub|sbb|inc|dec|neg|?(i)mul|mulx|?(i)div|lea|crc32)",
     {ARITHMETIC_INTEGER, 1, 0, false}},
    {"@(and|andn|or|xor|not|s[ah][lr]?([dx])|r[oc][lr]?(x)|bt[crs]|bswap)",
     {ARITHMETIC_INTEGER, 1, 0, false}},
    {"@(popcnt|[lt]zcnt|bs[fr]|bextr|bzhi|pdep|pext|bls@(i|r|msk))",
     {ARITHMETIC_INTEGER, 1, 0, false}},
    {"?(v)ps[lr]ldq", {ARITHMETIC_NONE, 0, 0, false}}, /* moves whole bytes */
    {"?(v)pmadd@(wd|ubsw)", {ARITHMETIC_INTEGER, 3, 0, false}},
    {"vp@(madd52|mac|madc)*", {ARITHMETIC_INTEGER, 2, 0, false}},
    {"vpdpwssd?(s)", {ARITHMETIC_INTEGER, 4, 0, false}},
    {"vpdpbusd?(s)", {ARITHMETIC_INTEGER, 8, 0, false}},
    {"vp4dpwssd?(s)", {ARITHMETIC_INTEGER, 16, 0, false}},
    {"?(v)psadbw", {ARITHMETIC_INTEGER, 0, 16 * 3, false}},
    {"tdpb[su][su]d", {ARITHMETIC_INTEGER, TILE * 64 * 2, 0, false}},
    {"?(v)p@(add|sub|hadd|hsub|mul[dhlu]|min|max|abs|avg|sign|clmul|and|or|xor|ternlog|s[lr]l|sra|"
     "ro[lrt]|sh[lra]|opcnt|lzcnt)*",
     {ARITHMETIC_INTEGER, 1, 0, false}},
};

struct operations isa_operations(ZydisMnemonic mnemonic)
{
    static uint8_t known[ZYDIS_MNEMONIC_MAX_VALUE + 1]; /* one more than the rule's position */
    if (!known[mnemonic]) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        size_t rule = 0;
        while (rule < LENGTH(rules) && fnmatch(rules[rule].pattern, name, FNM_EXTMATCH))
            rule++;
        known[mnemonic] = rule + 1;
    }
    return known[mnemonic] <= LENGTH(rules) ? rules[known[mnemonic] - 1].operations
                                            : (struct operations){0};
}
