/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Evaluates a DWARF expression symbolically, into a formula over registers. An unwind rule can hold
 * only a few kinds of formula, and this recognises them however a toolchain spells them.
 */
#pragma once

#include "base/cursor.h"

enum cfi_formula_kind {
	FORMULA_UNKNOWN,
	FORMULA_REGISTER, /* reg + offset */
	FORMULA_LOADED,	  /* *(reg + offset + 8 * index) + addend */
	FORMULA_CHASED,	  /* **(reg + offset) + addend */
	FORMULA_PLT,	  /* reg + offset + 8 * ((pc & 15) >= addend) */

	/* Intermediate values, which cfi_evaluate() never returns. */
	FORMULA_CONSTANT,  /* offset */
	FORMULA_SCALED,	   /* 8 * index + offset */
	FORMULA_INDEXED,   /* reg + offset + 8 * index */
	FORMULA_PC,	   /* pc */
	FORMULA_SLOT,	   /* pc & 15 */
	FORMULA_PAST_PUSH, /* (pc & 15) >= addend */
	FORMULA_PUSHED,	   /* 8 * ((pc & 15) >= addend) + offset */
};

/* Registers are numbered as in frame.h. Arithmetic wraps around, as it does in an expression. */
struct cfi_formula {
	u8 kind; /* enum cfi_formula_kind */
	u8 reg;
	u8 index; /* or UNWIND_NO_REG */
	u64 offset;
	u64 addend;
};

/* Returns the formula for DWARF register @number plus @offset. */
struct cfi_formula cfi_register_formula(u64 number, u64 offset);

/* In @expression, @ra_column stands for the program counter, unless it is a real register. */
struct cfi_formula cfi_evaluate(struct cursor expression, u64 ra_column);
