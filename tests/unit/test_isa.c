#include "unit.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "isa/dataflow.h"
#include "isa/decode.h"
#include "isa/operations.h"
#include "isa/work.h"

#define BYTES(...) {__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

static struct work whole_work(const uint8_t *bytes, size_t size)
{
    struct instruction_work one = isa_work(bytes, size);
    work_add(&one.fixed, &one.per_unit, MAX(one.lanes, 1));
    return one.fixed;
}

TEST(instructions_do_what_the_manual_says)
{
    static const struct {
        const char *text;
        uint8_t bytes[LONGEST_INSTRUCTION];
        size_t size;
        int flops, int_ops, loaded, stored;
    } cases[] = {
        {"addsd (%rax),%xmm0", BYTES(0xf2, 0x0f, 0x58, 0x00), 1, 0, 8, 0},
        {"mulps %xmm1,%xmm0", BYTES(0x0f, 0x59, 0xc1), 4, 0, 0, 0},
        {"vfmadd231pd (%rax),%ymm1,%ymm0", BYTES(0xc4, 0xe2, 0xf5, 0xb8, 0x00), 8, 0, 32, 0},
        {"vfmadd231ss %xmm2,%xmm1,%xmm0", BYTES(0xc4, 0xe2, 0x71, 0xb9, 0xc2), 2, 0, 0, 0},
        {"vfmadd231ps (%rax){1to16},...", BYTES(0x62, 0xf2, 0x75, 0x58, 0xb8, 0x00), 32, 0, 4, 0},
        {"vaddph %zmm2,%zmm1,%zmm0", BYTES(0x62, 0xf5, 0x74, 0x48, 0x58, 0xc2), 32, 0, 0, 0},
        {"vdpbf16ps %zmm2,%zmm1,%zmm0", BYTES(0x62, 0xf2, 0x76, 0x48, 0x52, 0xc2), 64, 0, 0, 0},
        {"dpps $255,%xmm1,%xmm0", BYTES(0x66, 0x0f, 0x3a, 0x40, 0xc1, 0xff), 7, 0, 0, 0},
        {"tdpbf16ps %tmm2,%tmm1,%tmm0", BYTES(0xc4, 0xe2, 0x6a, 0x5c, 0xc1), 16384, 0, 0, 0},
        {"fmull (%rax)", BYTES(0xdc, 0x08), 1, 0, 8, 0},
        {"fstpt (%rax)", BYTES(0xdb, 0x38), 0, 0, 0, 10},
        {"ucomisd %xmm1,%xmm0", BYTES(0x66, 0x0f, 0x2e, 0xc1), 0, 0, 0, 0},
        {"vgatherdps 8 lanes", BYTES(0xc4, 0xe2, 0x6d, 0x92, 0x04, 0x88), 0, 0, 32, 0},
        {"vgatherqps 4 lanes", BYTES(0xc4, 0xe2, 0x6d, 0x93, 0x04, 0x88), 0, 0, 16, 0},
        {"vscatterqpd 8 lanes", BYTES(0x62, 0xf2, 0xfd, 0x49, 0xa3, 0x04, 0xc8), 0, 0, 0, 64},
        {"add %eax,(%rbx)", BYTES(0x01, 0x03), 0, 1, 4, 4},
        {"lea 8(%rax),%rax", BYTES(0x48, 0x8d, 0x40, 0x08), 0, 1, 0, 0},
        {"xor %eax,%eax", BYTES(0x31, 0xc0), 0, 0, 0, 0},
        {"xor %ebx,%eax", BYTES(0x31, 0xd8), 0, 1, 0, 0},
        {"cmp %ebx,%eax", BYTES(0x39, 0xd8), 0, 0, 0, 0},
        {"vpaddd %ymm2,%ymm1,%ymm0", BYTES(0xc5, 0xf5, 0xfe, 0xc2), 0, 8, 0, 0},
        {"pand %xmm1,%xmm0", BYTES(0x66, 0x0f, 0xdb, 0xc1), 0, 4, 0, 0},
        {"push (%rax)", BYTES(0xff, 0x30), 0, 0, 8, 8},
        {"call", BYTES(0xe8, 0, 0, 0, 0), 0, 0, 0, 8},
        {"movsq", BYTES(0x48, 0xa5), 0, 0, 8, 8},
        {"nopw (%rax,%rax)", BYTES(0x66, 0x0f, 0x1f, 0x04, 0x00), 0, 0, 0, 0},
        {"prefetcht0 (%rax)", BYTES(0x0f, 0x18, 0x08), 0, 0, 0, 0},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char found[128], expected[128];
        struct work work = whole_work(cases[i].bytes, cases[i].size);
        snprintf(found, sizeof found, "%s: %ld %ld %ld %ld %ld", cases[i].text,
                 work.of[WORK_INSTRUCTIONS], work_flops(&work), work.of[WORK_INT_OPS],
                 work.of[WORK_BYTES_LOADED], work.of[WORK_BYTES_STORED]);
        snprintf(expected, sizeof expected, "%s: 1 %d %d %d %d", cases[i].text, cases[i].flops,
                 cases[i].int_ops, cases[i].loaded, cases[i].stored);
        assert_string_equal(found, expected);
    }
}

static bool is_listed(ZydisMnemonic mnemonic)
{
    if (isa_operations(mnemonic).arithmetic == ARITHMETIC_UNLISTED)
        print_error("no rule for %s\n", ZydisMnemonicGetString(mnemonic));
    return isa_operations(mnemonic).arithmetic != ARITHMETIC_UNLISTED;
}

/* Integer mnemonics start with p, and a few system ones end by chance as if they had a precision.
 */
static bool looks_floating(const char *name)
{
    static const char others[] =
        " incsspd insd lodsd outsd rdsspd scasd stosd wrssd wrussd seamops ";
    const char *stem = name + (name[0] == 'v'), *suffix = name + strlen(name) - 2;
    char word[32];
    snprintf(word, sizeof word, " %s ", name);
    if (name[0] == 'f' || !strncmp(name, "pf", 2))
        return true;
    return stem[0] != 'p' && !strstr(others, word) && !strstr(name, "push") &&
           strchr("ps", suffix[0]) && strchr("sdh", suffix[1]) && !strstr(name, "flush") &&
           strlen(name) > 4 && !strstr(name, "tdpbss") && !strstr(name, "tdpbus");
}

TEST(every_floating_point_name_has_a_rule)
{
    int checked = 0, listed = 0;
    for (int mnemonic = 1; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++) {
        if (looks_floating(ZydisMnemonicGetString(mnemonic))) {
            checked++;
            listed += is_listed(mnemonic);
        }
    }
    assert_true(checked > 600);
    assert_int_equal(listed, checked);
}

static bool has_floating_operand(const struct decoded *decoded)
{
    for (int i = 0; i < decoded->instruction.operand_count; i++)
        if (decoded->operands[i].element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
            decoded->operands[i].element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80)
            return true;
    return false;
}

struct survey {
    bool seen[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    int floating, listed;
    struct shape_memo *memo;
};

/* Also checks that the memo, which knows only heads, agrees with the decoder. */
static void survey_opcodes(struct survey *survey, const uint8_t *prefix, size_t size)
{
    static const uint8_t operands[] = {0x0c, 0xca, 0x05};
    for (size_t variant = 0; variant < 256 * LENGTH(operands); variant++) {
        uint8_t bytes[LONGEST_INSTRUCTION];
        struct decoded decoded;
        memset(bytes, 0x18 + (int)variant % 3, sizeof bytes);
        memcpy(bytes, prefix, size);
        bytes[size] = variant % 256;
        bytes[size + 1] = operands[variant / 256];
        if (!isa_decode(bytes, sizeof bytes, &decoded))
            continue;
        ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
        assert_int_equal(isa_shape(survey->memo, bytes, sizeof bytes)->length,
                         decoded.instruction.length);
        struct work work = whole_work(bytes, sizeof bytes);
        enum arithmetic arithmetic = isa_operations(mnemonic).arithmetic;
        assert_int_equal(work_flops(&work) > 0,
                         arithmetic > ARITHMETIC_NONE && arithmetic != ARITHMETIC_INTEGER);
        if (!survey->seen[mnemonic] && has_floating_operand(&decoded)) {
            survey->seen[mnemonic] = true;
            survey->floating++;
            survey->listed += is_listed(mnemonic);
        }
    }
}

TEST(every_encoding_with_a_floating_point_operand_has_a_rule)
{
    static const uint8_t legacy[] = {0x2e, 0x66, 0xf3, 0xf2};
    static struct shape_memo memo;
    static struct survey survey = {.memo = &memo};
    survey_opcodes(&survey, legacy, 1);
    for (int kind = 0; kind < 4; kind++) {
        survey_opcodes(&survey, (const uint8_t[]){legacy[kind], 0x0f}, 2);
        survey_opcodes(&survey, (const uint8_t[]){legacy[kind], 0x0f, 0x38}, 3);
        survey_opcodes(&survey, (const uint8_t[]){legacy[kind], 0x0f, 0x3a}, 3);
        for (int variant = 0; variant < 4 * 11; variant++) {
            uint8_t map = variant / 4, wide = variant & 1, is_long = variant >> 1 & 1;
            uint8_t vex = wide << 7 | 0x78 | is_long << 2 | kind;
            survey_opcodes(&survey, (const uint8_t[]){map < 8 ? 0xc4 : 0x8f, 0xe0 | map, vex}, 3);
            survey_opcodes(&survey,
                           (const uint8_t[]){0x62, 0xf0 | map % 8, vex | 4, is_long << 6 | 9}, 4);
        }
    }
    assert_true(survey.floating > 450);
    assert_int_equal(survey.listed, survey.floating);
}

#define R(name) REGISTER_BIT(name)
#define X(number) REGISTER_BIT(FIRST_VECTOR_REGISTER + (number))

TEST(values_flow_as_the_manual_says)
{
    static const struct {
        const char *text;
        uint8_t bytes[LONGEST_INSTRUCTION];
        size_t size;
        uint64_t reads, accumulators;
        enum effect effect;
    } cases[] = {
        {"xor %eax,%eax", BYTES(0x31, 0xc0), 0, 0, EFFECT_XOR},
        {"vpxor %xmm1,%xmm1,%xmm0", BYTES(0xc5, 0xf1, 0xef, 0xc1), 0, 0, EFFECT_XOR},
        {"cvtsi2sd %eax,%xmm0", BYTES(0xf2, 0x0f, 0x2a, 0xc0), R(RAX), R(RAX), EFFECT_MOVE},
        {"vsqrtsd %xmm2,%xmm1,%xmm0", BYTES(0xc5, 0xf3, 0x51, 0xc2), X(2), 0, EFFECT_OTHER},
        {"addsd %xmm0,%xmm0", BYTES(0xf2, 0x0f, 0x58, 0xc0), X(0), 0, EFFECT_ADD},
        {"subsd %xmm1,%xmm0", BYTES(0xf2, 0x0f, 0x5c, 0xc1), X(0) | X(1), X(0), EFFECT_ADD},
        {"vfmadd231sd %xmm2,%xmm1,%xmm0", BYTES(0xc4, 0xe2, 0xf1, 0xb9, 0xc2), X(0) | X(1) | X(2),
         X(0), EFFECT_ADD},
        {"vfmadd132sd %xmm2,%xmm1,%xmm0", BYTES(0xc4, 0xe2, 0xf1, 0x99, 0xc2), X(0) | X(1) | X(2),
         X(1), EFFECT_ADD},
        {"vfmadd213sd (%rax),%xmm1,%xmm0", BYTES(0xc4, 0xe2, 0xf1, 0xa9, 0x00),
         X(0) | X(1) | R(RAX), R(VIA_MEMORY), EFFECT_ADD},
        {"lea (%rax,%rcx,4),%rax", BYTES(0x48, 0x8d, 0x04, 0x88), R(RAX) | R(RCX), R(RAX),
         EFFECT_ADD},
        {"mov (%rax),%rax", BYTES(0x48, 0x8b, 0x00), R(RAX), R(VIA_MEMORY), EFFECT_MOVE},
        {"cmovl %ecx,%eax", BYTES(0x0f, 0x4c, 0xc1), R(RAX) | R(RCX) | R(OTHER_FLAGS),
         R(RAX) | R(RCX), EFFECT_SELECT},
        {"nopl (%rax)", BYTES(0x0f, 0x1f, 0x00), 0, 0, EFFECT_OTHER},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct dataflow flow = isa_dataflow(cases[i].bytes, cases[i].size);
        if (flow.reads != cases[i].reads || flow.accumulators != cases[i].accumulators ||
            flow.effect != cases[i].effect) {
            print_error("%s: %lx, %lx, %d\n", cases[i].text, flow.reads, flow.accumulators,
                        flow.effect);
            assert_true(false);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_do_what_the_manual_says),
        cmocka_unit_test(values_flow_as_the_manual_says),
        cmocka_unit_test(every_floating_point_name_has_a_rule),
        cmocka_unit_test(every_encoding_with_a_floating_point_operand_has_a_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
