/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the call frame instructions of a CIE or an FDE. An invalid one sets the cursor's error. */
#pragma once

#include "symbolize/unwind/builder.h"
#include "symbolize/unwind/cfi_row.h"
#include "symbolize/unwind/eh_return.h"

/* The bits of a DW_EH_PE encoding that give a pointer's size and sign, but not its base. */
#define CFI_POINTER_FORMAT 0x0f

/* What the instructions change, and what DW_CFA_remember_state keeps. */
struct cfi_state {
	struct cfi_row row;
	/*
	 * The CFA's register and offset survive a CFA expression, as in libgcc, because
	 * hand-written assembly goes back to them.
	 */
	u64 cfa_register;
	u64 cfa_offset;
	bool cfa_is_expression;
};

/* A common information entry: the settings and initial rules that several FDEs share. */
struct cie {
	u64 section_address; /* the base of relative pointers */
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

/* Runs the CIE's initial instructions, and stores the result in @cie->initial. */
void cfi_run_cie(struct cie *cie, struct cursor *code);

/*
 * Runs an FDE that starts at @start, and adds its rules to the builder's current function. In the
 * ranges of @unsafe, the FDE's rules are replaced as eh_return.h describes. Returns whether the FDE
 * saves the register in which a handler receives its exception.
 */
bool cfi_run_fde(const struct cie *cie, struct cursor *code, u64 start,
		 const struct eh_return_code *unsafe, struct unwind_builder *builder);
