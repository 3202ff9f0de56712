// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/cfi_program.h"

#include <dwarf.h>

#include "frame.h"

/* Compilers nest DW_CFA_remember_state one deep. */
#define MAX_REMEMBERED 64

/* Three instructions keep an operand in the low bits of their opcode. */
#define INLINE_OPERAND 0x3f

/* For arm64's -mbranch-protection=pac-ret+pc. Older copies of dwarf.h lack them. */
#define CFA_AARCH64_SET_RA_STATE 0x2b
#define CFA_AARCH64_NEGATE_RA_STATE_WITH_PC 0x2c

struct machine {
	const struct cie *cie;
	struct cursor *code;
	struct unwind_builder *builder; /* NULL in a CIE */
	const struct eh_return_code *unsafe;
	bool saves_exception;
	u64 location;
	struct cfi_state state;
	struct cfi_state *remembered;
	unsigned int nr_remembered;
};

static u64 read_pointer_value(struct cursor *cursor, u8 format)
{
	switch (format) {
	case DW_EH_PE_absptr:
		return cursor_u64(cursor);
	case DW_EH_PE_uleb128:
		return cursor_uleb128(cursor);
	case DW_EH_PE_udata2 ... DW_EH_PE_udata8:
		return cursor_unsigned(cursor, 2U << (format - DW_EH_PE_udata2));
	case DW_EH_PE_sleb128:
		return cursor_sleb128(cursor);
	case DW_EH_PE_sdata2 ... DW_EH_PE_sdata8:
		return cursor_signed(cursor, 2U << (format - DW_EH_PE_sdata2));
	default:
		cursor_fail(cursor, "unknown pointer format");
		return 0;
	}
}

u64 cfi_read_pointer(struct cursor *cursor, u8 encoding, u64 section_address)
{
	u64 here = section_address + cursor->position;
	u64 value = read_pointer_value(cursor, encoding & CFI_POINTER_FORMAT);

	switch (encoding & ~CFI_POINTER_FORMAT) {
	case DW_EH_PE_absptr:
		return value;
	case DW_EH_PE_pcrel:
		return value ? here + value : 0; /* a null pointer is 0 in every encoding */
	default:
		cursor_fail(cursor, "unsupported pointer encoding");
		return 0;
	}
}

/*
 * Returns the rule that replaces @rule in the range of struct eh_return_code that starts at @start:
 * UNWIND_HANDOVER if libgcc's copy of the return address can be used, and otherwise
 * UNWIND_UNSUPPORTED.
 */
static struct unwind_rule unsafe_rule(const struct machine *m, u64 start, struct unwind_rule rule)
{
	const struct frame_address *copy = &m->unsafe->copy;
	s64 offset = copy->offset - rule.cfa_offset;

	if (start != m->unsafe->handover || rule.kind != UNWIND_CFA || !copy->is_known ||
	    copy->base != rule.cfa_reg || offset >= 0 || offset < INT16_MIN)
		return (struct unwind_rule){ .kind = UNWIND_UNSUPPORTED };
	rule.kind = UNWIND_HANDOVER;
	rule.save[UNWIND_FP] = rule.save[UNWIND_AUX] = (struct unwind_save){ .where = UNWIND_LOST };
	rule.save[UNWIND_RA] = (struct unwind_save){ UNWIND_AT_CFA, (s32)offset };
	return rule;
}

static void add_row(struct machine *m, struct range row, const struct unwind_rule *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(m->unsafe->ranges); i++) {
		struct range unsafe = m->unsafe->ranges[i];
		struct unwind_rule left;

		if (!ranges_overlap(unsafe, row))
			continue;
		left = unsafe_rule(m, unsafe.start, *rule);
		unwind_builder_add(m->builder, (struct range){ row.start, unsafe.start }, rule);
		unwind_builder_add(m->builder,
				   (struct range){ max(row.start, unsafe.start), row.end }, &left);
		row.start = unsafe.end;
	}
	unwind_builder_add(m->builder, row, rule);
}

/* Ends the current row. */
static void move_to(struct machine *m, u64 location)
{
	struct unwind_rule rule;

	if (!m->builder || location < m->location) {
		cursor_fail(m->code, "the location moves backwards, or in a CIE");
		return;
	}
	rule = cfi_row_to_rule(&m->state.row, arch_reg_from_dwarf(m->cie->ra_column));
	add_row(m, (struct range){ m->location, location }, &rule);
	m->location = location;
}

static void advance(struct machine *m, u64 delta)
{
	move_to(m, m->location + delta * m->cie->code_align);
}

/* Returns the column of a DWARF register, or -1 if the unwinder does not track that register. */
static int column_of(const struct machine *m, u64 number)
{
	u8 reg = arch_reg_from_dwarf(number);

	if (number == m->cie->ra_column)
		return UNWIND_RA;
	if (reg == UNWIND_NO_REG)
		return -1;
	if (reg == ARCH_REG_FP)
		return UNWIND_FP;
	if (reg == ARCH_REG_AUX)
		return UNWIND_AUX;
	return reg == ARCH_REG_SP ? CFI_SP : -1;
}

static struct cfi_column with_offset(enum cfi_how how, u64 offset)
{
	return (struct cfi_column){ (s64)offset == (s32)offset ? how : CFI_UNKNOWN, 0,
				    (s32)offset };
}

static struct cfi_column with_formula(enum cfi_how how, struct cfi_formula formula)
{
	struct cfi_column column = with_offset(how, formula.offset);

	column.reg = formula.reg;
	if (formula.kind != FORMULA_REGISTER)
		column.how = CFI_UNKNOWN;
	return column;
}

static struct cfi_formula read_expression(struct machine *m)
{
	return cfi_evaluate(cursor_sub(m->code, cursor_uleb128(m->code)), m->cie->ra_column);
}

static u64 read_factored(struct machine *m, bool is_signed)
{
	u64 factored = is_signed ? (u64)cursor_sleb128(m->code) : cursor_uleb128(m->code);

	return factored * m->cie->data_align;
}

static struct cfi_column read_column(struct machine *m, u8 op, int column)
{
	switch (op) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return with_offset(CFI_AT_CFA, read_factored(m, op == DW_CFA_offset_extended_sf));
	case DW_CFA_GNU_negative_offset_extended:
		return with_offset(CFI_AT_CFA, -read_factored(m, false));
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return with_offset(CFI_IS_CFA, read_factored(m, op == DW_CFA_val_offset_sf));
	case DW_CFA_register:
		return with_formula(CFI_IS_REGISTER,
				    cfi_register_formula(cursor_uleb128(m->code), 0));
	case DW_CFA_expression:
		return with_formula(CFI_AT_REGISTER, read_expression(m));
	case DW_CFA_val_expression:
		return with_formula(CFI_IS_REGISTER, read_expression(m));
	case DW_CFA_undefined:
		return with_offset(CFI_UNDEFINED, 0);
	case DW_CFA_same_value:
		return with_offset(CFI_SAME, 0);
	case DW_CFA_restore_extended:
		return m->cie->initial.row.columns[max(column, 0)];
	default:
		cursor_fail(m->code, "unknown call frame instruction");
		return with_offset(CFI_UNKNOWN, 0);
	}
}

static void define_register(struct machine *m, u8 op, u64 number)
{
	int column = column_of(m, number);
	struct cfi_column rule = read_column(m, op, column);

	if (column >= 0)
		m->state.row.columns[column] = rule;
	/*
	 * On all our architectures, the register that passes an exception to its handler is also
	 * the register for a system call's result.
	 */
	else if (rule.how == CFI_AT_CFA && arch_reg_from_dwarf(number) == ARCH_REG_SYSCALL_RESULT)
		m->saves_exception = true;
}

static void define_cfa(struct machine *m, u8 op)
{
	struct cfi_state *state = &m->state;

	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_register) {
		state->cfa_register = cursor_uleb128(m->code);
		state->cfa_is_expression = false;
	}
	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset)
		state->cfa_offset = cursor_uleb128(m->code);
	else if (op != DW_CFA_def_cfa_register)
		state->cfa_offset = read_factored(m, true);
	if (!state->cfa_is_expression)
		state->row.cfa = cfi_register_formula(state->cfa_register, state->cfa_offset);
}

static void execute(struct machine *m, u8 op)
{
	switch (op) {
	case DW_CFA_advance_loc ... DW_CFA_advance_loc + INLINE_OPERAND:
		advance(m, op & INLINE_OPERAND);
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance(m, cursor_unsigned(m->code, 1U << (op - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_set_loc:
		move_to(m, cfi_read_pointer(m->code, m->cie->pointer_encoding,
					    m->cie->section_address));
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		define_cfa(m, op);
		break;
	case DW_CFA_def_cfa_expression:
		m->state.row.cfa = read_expression(m);
		m->state.cfa_is_expression = true;
		break;
	case DW_CFA_remember_state:
		if (m->nr_remembered < MAX_REMEMBERED)
			m->remembered[m->nr_remembered++] = m->state;
		else
			cursor_fail(m->code, "too many states are remembered");
		break;
	case DW_CFA_restore_state:
		if (m->nr_remembered)
			m->state = m->remembered[--m->nr_remembered];
		else
			cursor_fail(m->code, "no state was remembered");
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb128(m->code);
		break;
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* the unwinder always strips the signature */
	case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
		break;
	case CFA_AARCH64_SET_RA_STATE:
		cursor_uleb128(m->code);
		cursor_sleb128(m->code);
		break;
	case DW_CFA_offset ... DW_CFA_offset + INLINE_OPERAND:
		define_register(m, DW_CFA_offset_extended, op & INLINE_OPERAND);
		break;
	case DW_CFA_restore ... DW_CFA_restore + INLINE_OPERAND:
		define_register(m, DW_CFA_restore_extended, op & INLINE_OPERAND);
		break;
	default:
		define_register(m, op, cursor_uleb128(m->code));
	}
}

static void run(struct machine *m)
{
	struct cfi_state remembered[MAX_REMEMBERED];

	m->state = m->cie->initial;
	m->remembered = remembered;
	while (cursor_left(m->code))
		execute(m, cursor_u8(m->code));
	m->remembered = NULL;
}

void cfi_run_cie(struct cie *cie, struct cursor *code)
{
	struct machine m = { .cie = cie, .code = code };

	cie->initial = (struct cfi_state){ .cfa_register = ~0ULL };
	run(&m);
	cie->initial = m.state;
}

bool cfi_run_fde(const struct cie *cie, struct cursor *code, u64 start,
		 const struct eh_return_code *unsafe, struct unwind_builder *builder)
{
	struct machine m = {
		.cie = cie, .code = code, .builder = builder, .unsafe = unsafe, .location = start
	};

	run(&m);
	move_to(&m, ~0ULL);
	return m.saves_exception;
}
