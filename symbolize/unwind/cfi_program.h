/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the instructions of a CIE or an FDE. What is wrong with them becomes the cursor's error. */
#pragma once

#include "symbolize/unwind/builder.h"
#include "symbolize/unwind/cfi_row.h"
#include "symbolize/unwind/eh_return.h"

/* The bits of a DW_EH_PE encoding that give a pointer's size and sign, but not its base. */
#define CFI_POINTER_FORMAT 0x0f

/* What the instructions change, and what DW_CFA_remember_state keeps. */
struct cfi_state {
	struct cfi_row row;
	/* These outlast a CFA expression, as in libgcc: hand-written code comes back to them. */
	u64 cfa_register;
	u64 cfa_offset;
	bool cfa_is_expression;
};

/* A common information entry: what a number of functions share. */
struct cie {
	u64 section_address; /* from which relative pointers count */
	u64 code_align;
	u64 data_align;
	u64 ra_column;
	u8 pointer_encoding;
	bool has_augmentation_data;
	bool is_signal_frame;
	struct cfi_state initial;
};

/* Reads a pointer in a DW_EH_PE encoding, from data that is loaded at @section_address. */
u64 cfi_read_pointer(struct cursor *cursor, u8 encoding, u64 section_address);

/* Sets @cie->initial. */
void cfi_run_cie(struct cie *cie, struct cursor *code);

/*
 * Gives the builder's current function the rules of an FDE that starts at @start, but none in
 * @unsafe. Returns whether it saves the register in which a handler gets its exception.
 */
bool cfi_run_fde(const struct cie *cie, struct cursor *code, u64 start,
		 const struct eh_return_code *unsafe, struct unwind_builder *builder);
