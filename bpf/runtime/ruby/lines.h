/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the source line of a Ruby frame. An iseq's insns_info has an entry for each position at
 * which the line changes. Its succ_index_table gives the number of entries up to any position: the
 * first positions have packed 7-bit counts, and the rest have one bit each, in blocks of 512.
 */
#pragma once

#include "bpf/runtime/ruby/code.h"

#define RUBY_LINE_ENTRY_SIZE 12
#define RUBY_PACKED_POSITIONS 54
#define RUBY_COUNTS_PER_WORD 9

/* succ_dict_block */
struct ruby_line_block {
	__u32 before; /* the number of entries before the block */
	/* 9 bits each: the block's entries before @bits[1], @bits[2] and so on. */
	__u64 before_word;
	__u64 bits[8];
};

static __always_inline __u32 ruby_entries_up_to(struct interp_walker *w, __u64 index,
						__u32 position)
{
	const struct ruby_line_block *block = (void *)w->text;
	__u32 word;

	if (position < RUBY_PACKED_POSITIONS)
		return read_word(w, index + position / RUBY_COUNTS_PER_WORD * sizeof(__u64)) >>
			       position % RUBY_COUNTS_PER_WORD * 7 &
		       0x7f;
	position -= RUBY_PACKED_POSITIONS;
	index += RUBY_PACKED_POSITIONS / RUBY_COUNTS_PER_WORD * sizeof(__u64);
	if (bpf_probe_read_user(w->text, sizeof(*block),
				(void *)(index + position / 512 * sizeof(*block))))
		return 0;
	word = position / 64 % 8;
	return block->before + (word ? block->before_word >> (word - 1) * 9 & 0x1ff : 0) +
	       __builtin_popcountll(block->bits[word] << (63 - position % 64));
}

__noinline int ruby_read_line(struct interp_walker *w, __u32 position)
{
	struct ruby_cached_code *code;
	__u32 count = 1;
	__s32 line = 0;

	if (!w)
		return false;
	code = ruby_code(w);
	if (code->nr_lines > 1)
		count = ruby_entries_up_to(w, code->line_index, position);
	if (count && count <= code->nr_lines)
		line = read_word(w, code->lines + (count - 1ULL) * RUBY_LINE_ENTRY_SIZE);
	code->last_position = position + 1;
	code->last_line = line > 0 ? line : 0;
	return true;
}

/* Returns the current frame's line, or 0 if it is unknown. */
static __always_inline __u32 ruby_line(struct interp_walker *w, const struct ruby_cached_code *code)
{
	__u64 position = (w->ruby.pc - code->start) / sizeof(__u64);

	if (!settings.lines || !w->ruby.iseq || position > code->size)
		return 0;
	position -= position != 0; /* the pc points past the running instruction */
	if (code->last_position != position + 1)
		ruby_read_line(w, position);
	return code->last_line;
}
