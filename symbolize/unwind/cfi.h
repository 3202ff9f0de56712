/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Compiles DWARF call frame information into an unwind table.
 *
 * The sections are indexed first, which reads only the header of each FDE. Then the instructions of
 * each FDE run once, in order of address, and write straight into the table. A CIE's instructions
 * also run only once, so apart from one sort the work is linear in the size of the sections.
 *
 * Where FDEs of one section overlap, the earlier FDE ends where the next starts. An FDE with
 * corrupt instructions keeps its bounds, and gets the rule UNWIND_UNSUPPORTED.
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

/*
 * The sources of rules, by priority: each fills only the addresses that those before it leave
 * uncovered. Any source may be empty.
 */
struct cfi_input {
	const struct go_module *go; /* or NULL */
	struct cursor eh_frame;	    /* each section is less than 4 GiB */
	u64 eh_frame_address;
	struct cursor debug_frame;
	struct range plts[CFI_MAX_PLTS]; /* stubs, which have no frame */
	/* .init and .fini have no frame pointer, and a rule only at their start. */
	struct range init_fini[2];
	struct elf_file *file; /* for reading machine code; may be NULL */
	struct range text;     /* the span of the machine code, within @code */
	struct range skipped;  /* a gap that is not worth inferring rules for */
	struct range code;     /* less than 4 GiB; FDEs outside it were discarded */
};

/* Returns false, with @table zeroed, if no address has a rule. */
bool cfi_compile(const struct cfi_input *input, struct unwind_table *table, struct damage *damage);

/* Returns the span of the FDEs in an .eh_frame that is loaded at @address. It may be empty. */
struct range cfi_span(struct cursor eh_frame, u64 address);
