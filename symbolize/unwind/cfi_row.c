// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/cfi_row.h"

#include "frame.h"

/* The range of the offset in a struct unwind_save. */
#define SAVE_OFFSET_LIMIT (1 << 27)

static const struct unwind_save lost = { .where = UNWIND_LOST };

static bool convert_cfa(const struct cfi_formula *cfa, struct unwind_rule *rule)
{
	if ((s64)cfa->offset != (s32)cfa->offset || cfa->addend != (u8)cfa->addend)
		return false;
	rule->cfa_reg = cfa->reg;
	rule->cfa_offset = (s32)cfa->offset;
	rule->cfa_addend = cfa->addend;
	switch (cfa->kind) {
	case FORMULA_REGISTER:
		rule->kind = UNWIND_CFA;
		return true;
	case FORMULA_LOADED:
	case FORMULA_CHASED:
		rule->kind = cfa->kind == FORMULA_LOADED ? UNWIND_CFA_LOADED : UNWIND_CFA_CHASED;
		rule->cfa_index = cfa->index;
		return true;
	case FORMULA_PLT:
		rule->kind = UNWIND_CFA_PLT;
		return true;
	default:
		return false;
	}
}

static bool cfa_rests_on(const struct unwind_rule *rule, u8 reg)
{
	return rule->kind == UNWIND_CFA && rule->cfa_reg == reg;
}

/*
 * A rule can only say that the caller's stack pointer is the CFA. longjmp() and setcontext() define
 * the CFA as their argument instead, and on arm64 they do not say that the stack pointer is
 * elsewhere.
 */
static bool sp_is_cfa(const struct cfi_column *sp, const struct unwind_rule *rule)
{
	switch (sp->how) {
	case CFI_NO_RULE:
		return !cfa_rests_on(rule, ARCH_REG_ARGUMENT) || rule->cfa_offset;
	case CFI_IS_CFA:
		return !sp->offset;
	case CFI_SAME:
		return cfa_rests_on(rule, ARCH_REG_SP) && !rule->cfa_offset;
	case CFI_IS_REGISTER:
		return cfa_rests_on(rule, sp->reg) && rule->cfa_offset == sp->offset;
	default:
		return false;
	}
}

static struct unwind_save in_memory(enum unwind_where where, s64 offset)
{
	if (offset < -SAVE_OFFSET_LIMIT || offset >= SAVE_OFFSET_LIMIT)
		return lost;
	return (struct unwind_save){ where, (s32)offset };
}

static struct unwind_save in_register(u8 reg, u8 home)
{
	if (reg == UNWIND_NO_REG)
		return lost;
	if (reg == home)
		return (struct unwind_save){ .where = UNWIND_SAME };
	return (struct unwind_save){ UNWIND_IN_REG, reg };
}

/* @own is the register that the column describes. @home is the register that UNWIND_SAME means. */
static struct unwind_save convert_column(const struct cfi_column *column,
					 const struct unwind_rule *rule, u8 own, u8 home)
{
	switch (column->how) {
	case CFI_NO_RULE:
	case CFI_SAME:
		return in_register(own, home);
	case CFI_AT_CFA:
		return in_memory(UNWIND_AT_CFA, column->offset);
	case CFI_AT_REGISTER:
		if (column->reg == ARCH_REG_FP)
			return in_memory(UNWIND_AT_FP, column->offset);
		if (cfa_rests_on(rule, column->reg))
			return in_memory(UNWIND_AT_CFA, (s64)column->offset - rule->cfa_offset);
		return lost;
	case CFI_IS_REGISTER:
		return column->offset ? lost : in_register(column->reg, home);
	default:
		return lost;
	}
}

struct unwind_rule cfi_row_to_rule(const struct cfi_row *row, u8 ra_reg)
{
	const struct cfi_column *columns = row->columns;
	struct unwind_rule rule = {};

	if (columns[UNWIND_RA].how == CFI_UNDEFINED)
		return (struct unwind_rule){ .kind = UNWIND_OUTERMOST };
	if (!convert_cfa(&row->cfa, &rule) || !sp_is_cfa(&columns[CFI_SP], &rule))
		return (struct unwind_rule){ .kind = UNWIND_UNSUPPORTED };

	rule.save[UNWIND_RA] = convert_column(&columns[UNWIND_RA], &rule, ra_reg, ARCH_REG_LR);
	if (rule.save[UNWIND_RA].where == UNWIND_LOST)
		return (struct unwind_rule){ .kind = UNWIND_UNSUPPORTED };
	rule.save[UNWIND_FP] = convert_column(&columns[UNWIND_FP], &rule, ARCH_REG_FP, ARCH_REG_FP);
	if (ARCH_REG_AUX != UNWIND_NO_REG)
		rule.save[UNWIND_AUX] =
			convert_column(&columns[UNWIND_AUX], &rule, ARCH_REG_AUX, ARCH_REG_AUX);
	return rule;
}
