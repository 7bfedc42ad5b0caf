#include "runtime/cfi.h"

#include <dwarf.h>
#include <string.h>

#include "base/macros.h"
#include "runtime/arch/arch.h"

#define REMEMBERED_RULES 4

struct bytes {
    const uint8_t *at, *end;
};

/* A common information entry. */
struct common {
    uint64_t code_factor, return_register;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
    struct bytes program;
};

struct machine {
    const struct common *common;
    uintptr_t location, pc;
    struct frame_rule rule, initial, remembered[REMEMBERED_RULES];
    unsigned depth;
};

/* Past the end, every read gives 0. Both supported CPUs are little-endian. */
static uint64_t take(struct bytes *bytes, size_t size)
{
    uint64_t value = 0;
    if (size > (size_t)(bytes->end - bytes->at)) {
        bytes->at = bytes->end;
        return 0;
    }
    memcpy(&value, bytes->at, size);
    bytes->at += size;
    return value;
}

static uint64_t take_leb128(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take(bytes, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | ~UINT64_C(0) << shift : value;
}

static uint64_t take_unsigned(struct bytes *bytes)
{
    return take_leb128(bytes, false);
}

static uint64_t take_signed(struct bytes *bytes)
{
    return take_leb128(bytes, true);
}

static struct bytes take_block(struct bytes *bytes)
{
    uint64_t size = take_unsigned(bytes);
    struct bytes block = {bytes->at, bytes->at + MIN(size, (size_t)(bytes->end - bytes->at))};
    bytes->at = block.end;
    return block;
}

static uint64_t take_encoded(struct bytes *bytes, uint8_t encoding)
{
    uintptr_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)bytes->at : 0;
    switch (encoding & 0x0f) {
    case DW_EH_PE_uleb128:
        return base + take_unsigned(bytes);
    case DW_EH_PE_sleb128:
        return base + take_signed(bytes);
    case DW_EH_PE_udata2:
        return base + take(bytes, 2);
    case DW_EH_PE_sdata2:
        return base + (uint64_t)(int16_t)take(bytes, 2);
    case DW_EH_PE_udata4:
        return base + take(bytes, 4);
    case DW_EH_PE_sdata4:
        return base + (uint64_t)(int32_t)take(bytes, 4);
    default:
        return base + take(bytes, 8);
    }
}

/* An entry's bytes after its length. Linkers do not index the 64-bit form. */
static struct bytes entry_at(const uint8_t *start)
{
    uint32_t length;
    memcpy(&length, start, sizeof length);
    return (struct bytes){start + 4, start + 4 + (length == UINT32_MAX ? 0 : length)};
}

static void read_augmentation(struct common *common, const char *letters, struct bytes data)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            common->pointer_encoding = (uint8_t)take(&data, 1);
        else if (*letters == 'P')
            take_encoded(&data, (uint8_t)take(&data, 1));
        else if (*letters == 'L')
            take(&data, 1);
        else if (*letters == 'S')
            common->is_signal_frame = true;
    }
}

static bool read_common(struct bytes bytes, struct common *common)
{
    if (take(&bytes, 4))
        return false;
    uint64_t version = take(&bytes, 1);
    const char *letters = (const char *)bytes.at;
    while (take(&bytes, 1))
        continue;
    if (bytes.at == bytes.end || (letters[0] && letters[0] != 'z'))
        return false;
    *common = (struct common){.has_augmentation_data = letters[0] == 'z'};
    common->code_factor = take_unsigned(&bytes);
    common->data_factor = (int64_t)take_signed(&bytes);
    common->return_register = version == 1 ? take(&bytes, 1) : take_unsigned(&bytes);
    if (common->has_augmentation_data)
        read_augmentation(common, letters, take_block(&bytes));
    common->program = bytes;
    return true;
}

static struct saved *followed(const struct machine *machine, struct frame_rule *rule,
                              uint64_t number)
{
    if (number == machine->common->return_register)
        return &rule->return_address;
    if (number == DWARF_ANCHOR)
        return &rule->anchor;
    return number == DWARF_FP ? &rule->fp : NULL;
}

static void save(struct machine *machine, uint64_t number, enum saved_how how, uint64_t offset)
{
    struct saved *saved = followed(machine, &machine->rule, number);
    if (!saved)
        return;
    *saved = (struct saved){.offset = (int32_t)offset, .how = how};
    if (saved->offset != (int64_t)offset)
        saved->how = SAVED_UNKNOWN;
}

static void restore(struct machine *machine, uint64_t number)
{
    struct saved *saved = followed(machine, &machine->rule, number);
    if (saved)
        *saved = *followed(machine, &machine->initial, number);
}

/* Signal frames and realigned stacks save registers at "register + offset". */
static void save_by_expression(struct machine *machine, uint64_t number, struct bytes expression)
{
    uint64_t base = take(&expression, 1) - DW_OP_breg0, offset = take_signed(&expression);
    enum saved_how how = SAVED_UNKNOWN;
    if (expression.at == expression.end && (base == DWARF_SP || base == DWARF_FP))
        how = base == DWARF_SP ? SAVED_AT_SP : SAVED_AT_FP;
    save(machine, number, how, offset);
}

static void set_cfa(struct machine *machine, uint64_t number, uint64_t offset)
{
    machine->rule.cfa_register = (uint8_t)number;
    machine->rule.cfa_offset = (int32_t)offset;
    machine->rule.cfa_is_indirect = false;
    machine->rule.is_known = number < 32 && machine->rule.cfa_offset == (int64_t)offset;
}

/* Compilers and linkers write two forms: a CFA stored on the stack, and the x86-64 PLT's, where a
 * word has been pushed from some byte of each 16-byte entry on. */
static void set_cfa_by_expression(struct machine *machine, struct bytes expression)
{
    static const uint8_t plt[] = {DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and};
    uint64_t base = take(&expression, 1) - DW_OP_breg0, offset = take_signed(&expression);
    size_t left = (size_t)(expression.end - expression.at);
    if (left == 9 && !memcmp(expression.at, plt, sizeof plt)) {
        bool pushed = machine->pc % 16 >= (uintptr_t)expression.at[sizeof plt] - DW_OP_lit0;
        set_cfa(machine, base, offset + (pushed ? 8 : 0));
        return;
    }
    set_cfa(machine, base, offset);
    machine->rule.cfa_is_indirect = left == 1 && *expression.at == DW_OP_deref;
    machine->rule.is_known &= !left || machine->rule.cfa_is_indirect;
}

/* The instructions whose first operand is a register. */
static bool run_register_instruction(struct machine *machine, uint8_t operation, struct bytes *code)
{
    uint64_t number = take_unsigned(code), factor = (uint64_t)machine->common->data_factor;
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        save(machine, number, SAVED_AT_CFA,
             take_leb128(code, operation == DW_CFA_offset_extended_sf) * factor);
        return true;
    case DW_CFA_restore_extended:
        restore(machine, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        save(machine, number, operation == DW_CFA_undefined ? SAVED_UNDEFINED : SAVED_UNCHANGED, 0);
        return true;
    case DW_CFA_register:
        save(machine, number, SAVED_IN_REGISTER, take_unsigned(code));
        return true;
    case DW_CFA_expression:
        save_by_expression(machine, number, take_block(code));
        return true;
    case DW_CFA_val_expression:
        take_block(code);
        save(machine, number, SAVED_UNKNOWN, 0);
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        save(machine, number, SAVED_UNKNOWN, take_unsigned(code));
        return true;
    case DW_CFA_def_cfa:
        set_cfa(machine, number, take_unsigned(code));
        return true;
    case DW_CFA_def_cfa_sf:
        set_cfa(machine, number, take_signed(code) * factor);
        return true;
    case DW_CFA_def_cfa_register:
        set_cfa(machine, number, (uint64_t)machine->rule.cfa_offset);
        return true;
    default:
        return false;
    }
}

static bool run_extended_instruction(struct machine *machine, uint8_t operation, struct bytes *code)
{
    const struct common *common = machine->common;
    switch (operation) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on aarch64: the return address is signed */
        return true;
    case DW_CFA_GNU_args_size:
        take_unsigned(code);
        return true;
    case DW_CFA_set_loc:
        machine->location = take_encoded(code, common->pointer_encoding);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location +=
            take(code, 1U << (operation - DW_CFA_advance_loc1)) * common->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (machine->depth == REMEMBERED_RULES)
            return false;
        machine->remembered[machine->depth++] = machine->rule;
        return true;
    case DW_CFA_restore_state:
        if (!machine->depth)
            return false;
        machine->rule = machine->remembered[--machine->depth];
        return true;
    case DW_CFA_def_cfa_offset:
        set_cfa(machine, machine->rule.cfa_register, take_unsigned(code));
        return true;
    case DW_CFA_def_cfa_offset_sf:
        set_cfa(machine, machine->rule.cfa_register, take_signed(code) * common->data_factor);
        return true;
    case DW_CFA_def_cfa_expression:
        set_cfa_by_expression(machine, take_block(code));
        return true;
    default:
        return run_register_instruction(machine, operation, code);
    }
}

static bool run_program(struct machine *machine, struct bytes code)
{
    while (code.at < code.end && machine->location <= machine->pc) {
        uint8_t operation = *code.at++, kind = operation & 0xc0, operand = operation & 0x3f;
        if (kind == DW_CFA_advance_loc)
            machine->location += operand * machine->common->code_factor;
        else if (kind == DW_CFA_offset)
            save(machine, operand, SAVED_AT_CFA,
                 take_unsigned(&code) * machine->common->data_factor);
        else if (kind == DW_CFA_restore)
            restore(machine, operand);
        else if (!run_extended_instruction(machine, operation, &code))
            return false;
    }
    return true;
}

/* The last frame description that starts at or before `pc`, and where the next one starts. */
static const uint8_t *search_table(const uint8_t *table, uintptr_t pc, uintptr_t *next)
{
    if (table[0] != 1 || table[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    struct bytes header = {table + 4, table + 20};
    take_encoded(&header, table[1]);
    size_t count = take_encoded(&header, table[2]), low = 0, high = count;
    const struct {
        int32_t start, description;
    } *entries = (const void *)header.at;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)table + (uintptr_t)entries[middle].start <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count)
        *next = (uintptr_t)table + (uintptr_t)entries[low].start;
    return low ? table + entries[low - 1].description : NULL;
}

struct description {
    struct address_range range;
    struct common common;
    struct bytes rest;
};

static bool read_description(const uint8_t *at, struct description *description)
{
    struct bytes bytes = entry_at(at);
    uint64_t back_to_common = take(&bytes, 4);
    if (!back_to_common || !read_common(entry_at(at + 4 - back_to_common), &description->common))
        return false;
    uint8_t encoding = description->common.pointer_encoding;
    description->range.low = take_encoded(&bytes, encoding);
    description->range.high = description->range.low + take_encoded(&bytes, encoding & 0x0f);
    description->rest = bytes;
    return true;
}

/* False in a gap, which is then the range. */
static bool find_description(const uint8_t *table, uintptr_t pc, struct description *description)
{
    struct address_range gap = {0, UINTPTR_MAX};
    const uint8_t *at = table ? search_table(table, pc, &gap.high) : NULL;
    if (at && read_description(at, description)) {
        if (pc < description->range.high)
            return true;
        gap.low = description->range.high;
    }
    description->range = gap;
    return false;
}

struct address_range cfi_find_range(const uint8_t *table, uintptr_t pc)
{
    struct description description;
    find_description(table, pc, &description);
    return description.range;
}

static struct frame_rule rule_at(const struct description *description, uintptr_t pc)
{
    const struct common *common = &description->common;
    struct bytes bytes = description->rest;
    if (common->has_augmentation_data)
        take_block(&bytes);
    struct machine machine = {.common = common, .location = description->range.low, .pc = pc};
    save(&machine, common->return_register, SAVED_IN_REGISTER, common->return_register);
    bool understood = run_program(&machine, common->program);
    machine.initial = machine.rule;
    if (!understood || !run_program(&machine, bytes))
        return (struct frame_rule){0};
    machine.rule.is_signal_frame = common->is_signal_frame;
    machine.rule.has_no_rows = take(&(struct bytes){bytes.at, bytes.end}, 1) == DW_CFA_nop;
    return machine.rule;
}

uintptr_t cfi_find_rule(const uint8_t *table, uintptr_t pc, struct frame_rule *rule)
{
    struct description description;
    *rule = find_description(table, pc, &description) ? rule_at(&description, pc)
                                                      : (struct frame_rule){0};
    return description.range.low;
}

static bool entry_fits(const uint8_t *at, struct address_range section)
{
    return (uintptr_t)at >= section.low && (uintptr_t)at + 8 <= section.high &&
           (uintptr_t)entry_at(at).end <= section.high;
}

uintptr_t cfi_search_section(struct address_range section, uintptr_t pc, struct frame_rule *rule)
{
    struct description description;
    for (const uint8_t *at = (const uint8_t *)section.low; entry_fits(at, section);
         at = entry_at(at).end) {
        struct bytes bytes = entry_at(at);
        if (entry_fits(at + 4 - take(&bytes, 4), section) && read_description(at, &description) &&
            range_holds(description.range, pc)) {
            *rule = rule_at(&description, pc);
            return description.range.low;
        }
    }
    return 0;
}
