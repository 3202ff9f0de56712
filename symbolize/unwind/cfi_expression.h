/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Works out what a DWARF expression computes, in terms of registers whose values are not known yet.
 * So it does not matter how a toolchain spells one of the few formulas that a rule can hold.
 */
#pragma once

#include "base/cursor.h"

enum cfi_formula_kind {
	FORMULA_UNKNOWN,
	FORMULA_REGISTER, /* reg + offset */
	FORMULA_LOADED,	  /* *(reg + offset + 8 * index) + addend */
	FORMULA_CHASED,	  /* **(reg + offset) + addend */
	FORMULA_PLT,	  /* reg + offset + 8 * ((pc & 15) >= addend) */

	/* The steps on the way to those, which are never a result. */
	FORMULA_CONSTANT,  /* offset */
	FORMULA_SCALED,	   /* 8 * index + offset */
	FORMULA_INDEXED,   /* reg + offset + 8 * index */
	FORMULA_PC,	   /* pc */
	FORMULA_SLOT,	   /* pc & 15 */
	FORMULA_PAST_PUSH, /* (pc & 15) >= addend */
	FORMULA_PUSHED,	   /* 8 * ((pc & 15) >= addend) + offset */
};

/* Registers are the slots of frame.h. Numbers wrap around, as they do in an expression. */
struct cfi_formula {
	u8 kind; /* enum cfi_formula_kind */
	u8 reg;
	u8 index; /* or UNWIND_NO_REG */
	u64 offset;
	u64 addend;
};

/* The formula for DWARF register @number plus @offset. */
struct cfi_formula cfi_register_formula(u64 number, u64 offset);

/* @ra_column stands for the program counter, if it is not a real register. */
struct cfi_formula cfi_evaluate(struct cursor expression, u64 ra_column);
