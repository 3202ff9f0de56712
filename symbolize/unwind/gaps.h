/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Infers unwind rules from the machine code in the gaps between the functions that have call frame
 * information. Such code is assembly without CFI directives, or C built without unwind tables.
 */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/unwind/builder.h"
#include "symbolize/unwind/infer_rule.h"

/* Gaps beyond this many bytes in one file get no rules. */
#define MAX_GAP_BYTES (8 * MiB)

struct gap {
	struct range range;
	size_t position; /* of its code in unwind_gaps.code */
};

/* Set the first four members, and zero the rest. */
struct unwind_gaps {
	struct elf_file *file;
	struct range text;
	/* Returns whether a jump to @address, which is in no gap, is a tail call. */
	bool (*is_entry)(void *context, u64 address);
	void *context;

	VEC(struct gap) list;
	VEC(u8) code;
	size_t next; /* the first gap that has yet to be compiled */
	struct inference inference;
	struct range window;
	u8 window_bytes[16 * KiB];
};

void unwind_gaps_deinit(struct unwind_gaps *gaps);

/* Reads the code of a gap, as far as it lies in the text. Add gaps in order of address. */
void unwind_gaps_add(struct unwind_gaps *gaps, struct range range);

/*
 * Adds to @builder the rules of the remaining gaps that start below @address. Call this only after
 * all gaps have been added.
 */
void unwind_gaps_compile(struct unwind_gaps *gaps, u64 address, struct unwind_builder *builder);
