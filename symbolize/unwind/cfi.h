/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Compiles DWARF call frame information into an unwind table.
 *
 * The sections are indexed first, which reads only the head of each FDE. Then the instructions of
 * each FDE run once, in order of address, straight into the table. Those of a CIE run once too, so
 * the work is linear in the size of the sections, but for one sort.
 *
 * Where FDEs of one section overlap, the one that starts first ends where the next starts. An FDE
 * whose instructions are corrupt keeps its bounds, and is UNWIND_UNSUPPORTED.
 */
#pragma once

#include "base/cursor.h"
#include "symbolize/damage.h"
#include "symbolize/range.h"
#include "symbolize/unwind/table.h"

#define CFI_MAX_CIES (1U << 20)
#define CFI_MAX_FDES (1U << 23)
#define CFI_MAX_PLTS 8

struct elf_file;
struct go_module;

/* Each source fills only what those before it leave uncovered. Any of them may be empty. */
struct cfi_input {
	const struct go_module *go; /* or NULL */
	struct cursor eh_frame;	    /* each section is less than 4 GiB */
	u64 eh_frame_address;
	struct cursor debug_frame;
	struct range plts[CFI_MAX_PLTS]; /* stubs, which have no frame */
	struct range
		init_fini[2];  /* code that has no frame pointer, and is known only at its start */
	struct elf_file *file; /* for what only the instructions can tell; or NULL */
	struct range text;     /* where those are, within @code */
	struct range code;     /* less than 4 GiB; FDEs outside it were discarded */
};

/* False, with @table zeroed, if nothing is covered. */
bool cfi_compile(const struct cfi_input *input, struct unwind_table *table, struct damage *damage);
