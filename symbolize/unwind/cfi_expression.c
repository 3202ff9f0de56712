// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/cfi_expression.h"

#include <dwarf.h>

#include "frame.h"

#define MAX_DEPTH 8
#define PLT_SLOT_SIZE 16

static const struct cfi_formula unknown;

static struct cfi_formula constant(u64 value)
{
	return (struct cfi_formula){ .kind = FORMULA_CONSTANT, .offset = value };
}

struct cfi_formula cfi_register_formula(u64 number, u64 offset)
{
	u8 reg = arch_reg_from_dwarf(number);

	if (reg == UNWIND_NO_REG)
		return unknown;
	return (struct cfi_formula){ FORMULA_REGISTER, reg, UNWIND_NO_REG, offset, 0 };
}

static struct cfi_formula read_register(struct cursor *code, u64 number, u64 ra_column)
{
	u64 offset = cursor_sleb128(code);
	struct cfi_formula value = cfi_register_formula(number, offset);

	if (value.kind == FORMULA_UNKNOWN && number == ra_column && !offset)
		value.kind = FORMULA_PC;
	return value;
}

static struct cfi_formula add_constant(struct cfi_formula a, u64 value)
{
	switch (a.kind) {
	case FORMULA_LOADED:
	case FORMULA_CHASED:
		a.addend += value;
		return a;
	case FORMULA_PC:
	case FORMULA_SLOT:
	case FORMULA_PAST_PUSH:
		return unknown;
	default:
		a.offset += value;
		return a;
	}
}

static struct cfi_formula add(struct cfi_formula a, struct cfi_formula b)
{
	if (b.kind == FORMULA_CONSTANT)
		return add_constant(a, b.offset);
	if (a.kind != FORMULA_REGISTER || (b.kind != FORMULA_SCALED && b.kind != FORMULA_PUSHED))
		return unknown;
	b.kind = b.kind == FORMULA_SCALED ? FORMULA_INDEXED : FORMULA_PLT;
	b.reg = a.reg;
	b.offset += a.offset;
	return b;
}

static struct cfi_formula multiply(struct cfi_formula a, u64 factor)
{
	if (a.kind == FORMULA_CONSTANT)
		return constant(a.offset * factor);
	if (factor == 8 && a.kind == FORMULA_REGISTER)
		return (struct cfi_formula){ FORMULA_SCALED, .index = a.reg,
					     .offset = a.offset * 8 };
	if (factor == 8 && a.kind == FORMULA_PAST_PUSH)
		return (struct cfi_formula){ FORMULA_PUSHED, .addend = a.addend };
	return unknown;
}

static struct cfi_formula past_push(struct cfi_formula a, u64 threshold)
{
	if (a.kind != FORMULA_SLOT || threshold >= PLT_SLOT_SIZE)
		return unknown;
	return (struct cfi_formula){ FORMULA_PAST_PUSH, .addend = threshold };
}

static struct cfi_formula apply(u8 op, struct cfi_formula a, struct cfi_formula b)
{
	if (op == DW_OP_plus)
		return add(a, b);
	if (b.kind != FORMULA_CONSTANT)
		return unknown;
	switch (op) {
	case DW_OP_minus:
		return add_constant(a, -b.offset);
	case DW_OP_mul:
		return multiply(a, b.offset);
	case DW_OP_shl:
		return b.offset < 64 ? multiply(a, 1ULL << b.offset) : unknown;
	case DW_OP_and:
		if (a.kind != FORMULA_PC || b.offset != PLT_SLOT_SIZE - 1)
			return unknown;
		return (struct cfi_formula){ .kind = FORMULA_SLOT };
	case DW_OP_ge:
		return past_push(a, b.offset);
	case DW_OP_gt:
		return past_push(a, b.offset + 1);
	default:
		return unknown;
	}
}

static struct cfi_formula apply_in_either_order(u8 op, struct cfi_formula a, struct cfi_formula b)
{
	struct cfi_formula result = apply(op, a, b);
	bool commutes = op == DW_OP_plus || op == DW_OP_mul || op == DW_OP_and;

	return result.kind == FORMULA_UNKNOWN && commutes ? apply(op, b, a) : result;
}

static struct cfi_formula load(struct cfi_formula a)
{
	if (a.kind == FORMULA_LOADED && a.index == UNWIND_NO_REG && !a.addend) {
		a.kind = FORMULA_CHASED;
		return a;
	}
	if (a.kind != FORMULA_REGISTER && a.kind != FORMULA_INDEXED)
		return unknown;
	a.kind = FORMULA_LOADED;
	return a;
}

struct stack {
	struct cfi_formula values[MAX_DEPTH];
	unsigned int depth;
};

static struct cfi_formula pop(struct stack *stack)
{
	return stack->depth ? stack->values[--stack->depth] : unknown;
}

/* Evaluates one operation, with operands from @code and @stack. Returns the value to push. */
static struct cfi_formula operate(struct cursor *code, struct stack *stack, u64 ra_column)
{
	u8 op = cursor_u8(code);
	struct cfi_formula top;

	switch (op) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return constant(op - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_const8s: {
		/* These opcodes come in pairs, unsigned then signed, for 1, 2, 4 and 8 bytes. */
		size_t rank = op - DW_OP_const1u, size = 1U << rank / 2;

		return constant(rank % 2 ? (u64)cursor_signed(code, size) :
					   cursor_unsigned(code, size));
	}
	case DW_OP_constu:
		return constant(cursor_uleb128(code));
	case DW_OP_consts:
		return constant(cursor_sleb128(code));
	case DW_OP_breg0 ... DW_OP_breg31:
		return read_register(code, op - DW_OP_breg0, ra_column);
	case DW_OP_bregx:
		return read_register(code, cursor_uleb128(code), ra_column);
	case DW_OP_plus_uconst:
		return add_constant(pop(stack), cursor_uleb128(code));
	case DW_OP_deref:
		return load(pop(stack));
	default:
		top = pop(stack);
		return apply_in_either_order(op, pop(stack), top);
	}
}

struct cfi_formula cfi_evaluate(struct cursor expression, u64 ra_column)
{
	struct stack stack = {};
	struct cfi_formula value;

	while (cursor_left(&expression)) {
		value = operate(&expression, &stack, ra_column);
		if (value.kind == FORMULA_UNKNOWN || expression.error || stack.depth == MAX_DEPTH)
			return unknown;
		stack.values[stack.depth++] = value;
	}
	value = pop(&stack);
	return value.kind < FORMULA_CONSTANT ? value : unknown;
}
