/* SPDX-License-Identifier: BSD-2-Clause */
/* One row of call frame information, for the registers that we track, and its unwind rule. */
#pragma once

#include "arch/unwind.h"
#include "symbolize/unwind/cfi_expression.h"

/* A row has the columns of a rule, and one more for the stack pointer. */
#define CFI_SP UNWIND_NR_COLUMNS
#define CFI_NR_COLUMNS (CFI_SP + 1)

enum cfi_how {
	CFI_NO_RULE,
	CFI_SAME,
	CFI_UNDEFINED,
	CFI_AT_CFA,	 /* saved at CFA + offset */
	CFI_IS_CFA,	 /* equal to CFA + offset */
	CFI_AT_REGISTER, /* saved at reg + offset */
	CFI_IS_REGISTER, /* equal to reg + offset */
	CFI_UNKNOWN,
};

struct cfi_column {
	u8 how; /* enum cfi_how */
	u8 reg; /* numbered as in frame.h */
	s32 offset;
};

struct cfi_row {
	struct cfi_formula cfa;
	struct cfi_column columns[CFI_NR_COLUMNS];
};

/* @ra_reg is the return address column's register, numbered as in frame.h, or UNWIND_NO_REG. */
struct unwind_rule cfi_row_to_rule(const struct cfi_row *row, u8 ra_reg);
