/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives rules to the code that lies between the functions that have call frame information:
 * assembly without directives, or C built without tables. They are inferred from the instructions.
 */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/unwind/builder.h"
#include "symbolize/unwind/infer_rule.h"

/* The rest of a file's gaps get no rules. */
#define MAX_GAP_BYTES (8 * MiB)

struct gap {
	struct range range;
	size_t position; /* of its code in unwind_gaps.code */
};

/* Set the first four members, and zero the rest. */
struct unwind_gaps {
	struct elf_file *file;
	struct range text;
	/* Whether a jump to @address, which is in no gap, is a tail call. */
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

/* Reads the code of a gap, as far as it is in the text. Gaps are added in order of address. */
void unwind_gaps_add(struct unwind_gaps *gaps, struct range range);

/* Once all are added: puts those that start below @address, and are not yet in it, in the table. */
void unwind_gaps_compile(struct unwind_gaps *gaps, u64 address, struct unwind_builder *builder);
