/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the inlined calls in Maglev's code, which in most releases has no table of positions.
 *
 * Each of its exits has a translation instead: a little program that rebuilds the interpreter's
 * frames, from the outermost on. A call leads to its exit through the table of safepoints. Any
 * other instruction lies between two that have exits, and is inside the calls on which those two
 * agree.
 */
#pragma once

#include "bpf/runtime/v8/deopt.h"
#include "bpf/runtime/v8/function.h"

#define V8_SAFEPOINTS_HEADER 16
#define V8_MAX_SAFEPOINTS 65536
#define V8_MAX_OPERATIONS 8192
#define V8_MAX_OPERANDS 6
#define V8_INTERPRETER_BYTECODE 8
#define V8_CHECK_REACH 256 /* how far from an instruction a check is sought */

/*
 * The first opcodes each start a frame of JavaScript: two that of a function, and two that of an
 * inlined built-in. Maglev does not say which built-in.
 */
#define V8_FIRST_BUILTIN_OPCODE 2
#define V8_FIRST_OTHER_OPCODE 4

/* The header of the safepoints gives the size of each of their fields in three bits. */
#define v8_registers_size(sizes) ((sizes) >> 1 & 7)
#define v8_pc_size(sizes) ((sizes) >> 4 & 7)
#define v8_exit_size(sizes) ((sizes) >> 7 & 7)

/* In place of the number of an inlined call: a frame of an exit. Its outermost is just 0. */
#define V8_TRANSLATED (1U << 31)
#define v8_translated(exit, depth)                                                                 \
	((depth) ? (__u64)(V8_TRANSLATED | (exit)*V8_MAX_INLINED | (depth)) << V8_INLINING_SHIFT : \
		   0)
#define v8_exit_of(inlining) (((inlining) & ~V8_TRANSLATED) / V8_MAX_INLINED)
#define v8_depth_of(inlining) ((inlining) % V8_MAX_INLINED)

/* Takes the operation at *@at. Returns its opcode, and leaves its operands in v->translation. */
static __always_inline __u32 v8_take_operation(struct interp_walker *w, __u64 *at)
{
	__u32 opcode, count;

	w->v8.table.at = *at;
	opcode = v8_take_bytes(w, 1);
	count = opcode < V8_MAX_OPCODES ? w->layout.v8.nr_operands[opcode % V8_MAX_OPCODES] : 0;
	for (__u32 i = 0; i < V8_MAX_OPERANDS && i < count; i++)
		w->v8.translation.operands[i] = v8_take_number(w);
	*at = w->v8.table.at;
	return opcode;
}

/*
 * The last opcode, and any byte beyond it, stand for so many operations of an earlier translation,
 * its basis. They are those at the same place, so every other operation skips one there.
 */
static long v8_run_operation(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct v8_translation *t = &w->v8.translation;
	__u32 repeat = w->layout.v8.nr_opcodes - 1, opcode;
	bool is_repeated = t->nr_repeated;

	opcode = v8_take_operation(w, is_repeated ? &t->basis : &t->at);
	if (is_repeated && t->nr_skipped) {
		t->nr_skipped--;
		return 0;
	}
	if (opcode >= repeat) {
		t->nr_repeated = opcode == repeat ? t->operands[0] : opcode - repeat - 1;
		return is_repeated;
	}
	t->nr_repeated -= is_repeated;
	t->nr_skipped += !is_repeated;
	/* A signed operand has its sign in its lowest bit. */
	if (opcode < V8_FIRST_BUILTIN_OPCODE)
		t->frames[t->nr_frames++ % V8_MAX_INLINED] = (struct v8_translated){
			t->operands[0] & 1 ? -1 : (__s32)(t->operands[0] >> 1), t->operands[1] >> 1
		};
	t->nr_wanted -= opcode < V8_FIRST_OTHER_OPCODE;
	return !t->nr_wanted;
}

/* Fills in the frames of v->translation, and returns their number, or 0. */
__noinline int v8_translate(struct interp_walker *w, __u32 exit)
{
	struct interp_walker *context = w;
	struct v8_translation *t;
	__u64 start;

	if (!w || !v8_open_array(w, v8_word(w, w->v8.code.data, V8_DEOPT_TRANSLATIONS)))
		return 0;
	t = &w->v8.translation;
	start = t->at = w->v8.table.at + v8_exit_field(w, exit, V8_EXIT_TRANSLATION);
	/* It begins with the distance to its basis, and how many frames and functions it has. */
	v8_take_operation(w, &t->at);
	t->basis = start - t->operands[0];
	t->nr_wanted = t->operands[2] >> 1;
	t->nr_frames = t->nr_repeated = 0;
	t->nr_skipped = 1;
	if (!t->nr_wanted || t->nr_wanted > V8_MAX_INLINED)
		return 0;
	bpf_loop(V8_MAX_OPERATIONS, v8_run_operation, &context, 0);
	return t->nr_wanted || w->v8.table.has_failed ? 0 : t->nr_frames;
}

/* Sets v->position for a frame of the translation that has been made for @exit. */
__noinline int v8_find_translated_position(struct interp_walker *w, __u32 exit, __u32 depth)
{
	const struct v8_translated *frame;
	__u64 bytecode;

	if (!w)
		return 0;
	frame = &w->v8.translation.frames[depth % V8_MAX_INLINED];
	w->v8.position = 0;
	if (settings.lines) {
		bytecode = v8_word(w, v8_literal(w, frame->literal), V8_SHARED_DATA);
		/* It may be in baseline code, and beside a copy of the interpreter for perf. */
		if (v8_read_as(w, bytecode, w->layout.v8.code_type))
			bytecode = v8_field(__u64, w, w->layout.v8.code_data);
		if (!v8_read_as(w, bytecode, w->layout.v8.bytecode_type))
			bytecode = v8_field(__u64, w, V8_INTERPRETER_BYTECODE);
		v8_find_bytecode_position(w, bytecode, frame->offset);
	}
	w->v8.position |= v8_translated(exit, depth);
	return 0;
}

/* Notes an exit that the instruction at @offset has, if that is nearer than the one so far. */
static __always_inline void v8_note_exit(struct interp_walker *w, __u64 offset, __u32 exit)
{
	__s64 distance = offset - w->v8.near.offset;
	struct v8_neighbor *neighbor = distance > 0 ? &w->v8.near.after : &w->v8.near.before;

	if (distance < 0)
		distance = -distance;
	if (distance < neighbor->distance)
		*neighbor = (struct v8_neighbor){ distance, exit };
}

/* A safepoint has a return address, its lazy exit's number and address plus one, and more. */
static long v8_take_safepoint(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	__u64 sizes = w->v8.near.field_sizes, pc, exit, exit_pc;

	if (!v8_has_bytes(w))
		return 1;
	pc = v8_take_bytes(w, v8_pc_size(sizes));
	exit = v8_take_bytes(w, v8_exit_size(sizes));
	exit_pc = v8_take_bytes(w, v8_pc_size(sizes)) - 1;
	w->v8.table.at += 1 + v8_registers_size(sizes);
	if (exit)
		v8_note_exit(w, (exit_pc - 1 == (__u64)w->v8.near.offset ? exit_pc : pc) - 1,
			     exit - 1);
	return !w->v8.near.before.distance;
}

/* The safepoints follow the instructions. Their header has a count, and the sizes of the fields. */
static __always_inline void v8_find_near_calls(struct interp_walker *w)
{
	__u64 table = w->v8.code.start + w->v8.code.size;
	__u64 header = read_word(w, table + w->layout.v8.safepoints_count), sizes = header >> 32;
	__u64 entry_size =
		2 * v8_pc_size(sizes) + v8_exit_size(sizes) + 1 + v8_registers_size(sizes);
	struct interp_walker *context = w;

	v8_open_bytes(w, table + V8_SAFEPOINTS_HEADER, (__u32)header * entry_size);
	w->v8.near.field_sizes = sizes;
	bpf_loop(V8_MAX_SAFEPOINTS, v8_take_safepoint, &context, 0);
}

/* Tries the next offset on one side and then on the other, for a jump to an eager exit. */
static long v8_try_check(__u32 round, struct interp_walker **context)
{
	struct interp_walker *w = *context;
	struct v8_walk *v = &w->v8;
	__u64 step = v->near.step++, distance = (step + 1) / 2 * ARCH_INSN_ALIGNMENT;
	__u64 offset = (v->near.offset & -ARCH_INSN_ALIGNMENT) + (step % 2 ? distance : -distance);
	__u64 exit;

	if (distance >= v->near.before.distance && distance >= v->near.after.distance)
		return 1;
	if (offset >= v->code.size)
		return 0;
	v->table.at = v->code.start + offset;
	v8_peek(w);
	exit = arch_v8_branch_target(w->word, offset) - v->near.exits;
	if (exit % V8_DEOPT_EXIT_SIZE == 0 && exit / V8_DEOPT_EXIT_SIZE < v->near.nr_eager)
		v8_note_exit(w, offset, exit / V8_DEOPT_EXIT_SIZE);
	return 0;
}

static __always_inline void v8_find_near_checks(struct interp_walker *w, __u32 offset)
{
	struct interp_walker *context = w;

	v8_open_bytes(w, w->v8.code.start, w->v8.code.size);
	w->v8.table.at += offset > V8_CHECK_REACH ? offset - V8_CHECK_REACH : 0;
	v8_peek(w);
	w->v8.near.step = 0;
	w->v8.near.exits = v8_deopt_number(w, V8_DEOPT_EXITS);
	w->v8.near.nr_eager = v8_deopt_number(w, V8_DEOPT_NR_EAGER);
	bpf_loop(2 * V8_CHECK_REACH / ARCH_INSN_ALIGNMENT, v8_try_check, &context, 0);
}

/* Returns the depth of the innermost frame that the exits on both sides have. */
static __always_inline __u32 v8_find_common_depth(struct interp_walker *w)
{
	struct v8_translation *t = &w->v8.translation;
	__u32 count, depth = 0;

	if (w->v8.near.before.distance == ~0U || w->v8.near.after.distance == ~0U)
		return 0;
	count = v8_translate(w, w->v8.near.after.exit);
	__builtin_memcpy(t->other, t->frames, sizeof(t->other));
	if (count < 2 || !v8_translate(w, w->v8.near.before.exit))
		return 0;
	while (depth + 1 < V8_MAX_INLINED && depth + 1 < count && depth + 1 < t->nr_frames &&
	       t->frames[depth].offset == t->other[depth].offset &&
	       t->frames[depth + 1].literal == t->other[depth + 1].literal)
		depth++;
	return depth;
}

/*
 * Finds the frame of v->near.before that the instruction with a byte at @offset is in. Returns
 * false if that instruction has an exit which cannot be translated.
 */
__noinline int v8_find_exit(struct interp_walker *w, __u32 offset)
{
	struct v8_walk *v;
	__u32 count;

	if (!w)
		return false;
	v = &w->v8;
	v->near.before.distance = v->near.after.distance = ~0U;
	v->near.offset = offset;
	v8_find_near_calls(w);
	if (!v->near.before.distance) {
		count = v8_translate(w, v->near.before.exit);
		v->translation.depth = count - 1;
		return count != 0;
	}
	v8_find_near_checks(w, offset);
	v->translation.depth = v8_find_common_depth(w);
	return true;
}
