// SPDX-License-Identifier: BSD-2-Clause
#include "record/step_check.h"

#include "effects.h"
#include "symbolize/binary.h"

struct check {
	struct walk *walk;
	struct process *process;
	const struct sample *sample;
};

enum verdict {
	CONFIRMED,
	REFUTED,
	UNDECIDED,
};

/* The next instruction that the frame will run. */
static u64 resume_address(const struct native_frame *frame)
{
	return frame->pc + !frame->is_exact;
}

static struct inference *code_of(const struct check *check)
{
	return live_code_at(check->process, check->sample->header.time);
}

/* NULL for generated code, and for a file that cannot be read. */
static const struct mapping *file_mapping_of(const struct check *check,
					     const struct native_frame *frame)
{
	const struct mapping *mapping = mapping_at(&check->process->mappings, frame->pc);

	return mapping && mapping->file && mapping->file->binary ? mapping : NULL;
}

static bool is_off_thread_stack(const struct check *check, const struct native_frame *frame)
{
	return frame->sp < check->sample->stack_bottom || frame->sp > check->sample->stack_top;
}

/*
 * Whether a bad return address, which the walk took for that of @frame on its way to @caller_sp,
 * may mean that @frame is a coroutine's root, which was never called. It does not if the
 * instructions show that the address was sought in the wrong place, as when a table omits pushes.
 * Nor does it in Go, whose tables mark every goroutine's root.
 */
static bool may_be_unmarked_root(const struct check *check, const struct native_frame *frame,
				 u64 caller_sp)
{
	const struct mapping *mapping = file_mapping_of(check, frame);
	struct unwind_rule rule;

	if (!is_off_thread_stack(check, frame) || (mapping && binary_is_go(mapping->file->binary)))
		return false;
	return !infer_rule(code_of(check), resume_address(frame), &rule) ||
	       rule.cfa_reg != ARCH_REG_SP || frame->sp + (u64)rule.cfa_offset == caller_sp;
}

/* The eight bytes that end at the return address of @frame, or 0. */
static u64 code_before_return(const struct mapping *mapping, const struct native_frame *frame)
{
	return binary_code_at(mapping->file->binary,
			      mapping_file_offset(mapping, frame->pc + 1 - sizeof(u64)));
}

/* Generated code is exempt: a JVM's interpreter, for one, pushes its return addresses itself. */
static bool follows_no_call(const struct check *check, const struct native_frame *frame)
{
	const struct mapping *mapping = frame->is_exact ? NULL : file_mapping_of(check, frame);
	u64 code = mapping ? code_before_return(mapping, frame) : 0;

	return code && !arch_ends_in_call(code);
}

/*
 * Exception handling relies on a table being right at calls. Between calls, a hand-written table
 * may be wrong.
 */
static bool is_beyond_doubt(const struct native_frame *frame)
{
	return frame->step == STEP_TABLE && !frame->is_exact;
}

/* Whether a guess took the return address from where @rule, which the code bears out, has it. */
static bool agrees_with(const struct unwind_rule *rule, const struct native_frame *frame)
{
	const struct unwind_save ra = rule->save[UNWIND_RA];
	const s32 guessed_offset = ARCH_RULE_NO_TABLE.save[UNWIND_RA].offset;

	if (ra.where != UNWIND_AT_CFA)
		return frame[1].sp == frame->sp + (u64)rule->cfa_offset;
	if (rule->cfa_reg == ARCH_REG_SP)
		return frame[1].sp + (u64)guessed_offset ==
		       frame->sp + (u64)rule->cfa_offset + (u64)ra.offset;
	return frame->step == STEP_FRAME_POINTER &&
	       (ARCH_HAS_BACK_CHAIN ||
		rule->cfa_offset + ra.offset == ARCH_RULE_NO_TABLE.cfa_offset + guessed_offset);
}

/*
 * A JVM's interpreter keeps its variables in a caller's frame, which it enlarges. That caller
 * then seems to have more of a frame than @rule says, just as if its own caller had been skipped.
 */
static bool is_enlarged_by_callee(const struct check *check, const struct native_frame *frame,
				  const struct unwind_rule *rule)
{
	return !frame->is_exact && frame->step == STEP_FRAME_POINTER &&
	       rule->cfa_reg == ARCH_REG_SP && frame[1].sp > frame->sp + (u64)rule->cfa_offset &&
	       sets_frame_pointer(code_of(check), resume_address(frame), rule);
}

/* A frame that holds nothing but its frame record has no room for a caller to hide in. */
static bool is_bare_record(const struct native_frame *frame)
{
	return !frame->is_exact && frame->step == STEP_FRAME_POINTER &&
	       frame[1].sp == frame->sp + (u64)ARCH_RULE_NO_TABLE.cfa_offset;
}

/*
 * Code that never returns, such as an interpreter's, has only its use of the frame pointer to show.
 * That is no evidence for a leaf in a file: V8's bytecode handlers work in their caller's frame.
 */
static enum verdict judge_guess(const struct check *check, const struct native_frame *frame)
{
	struct inference *code;
	struct unwind_rule rule;

	if (is_bare_record(frame))
		return CONFIRMED;
	code = code_of(check);
	if (infer_rule(code, resume_address(frame), &rule))
		return agrees_with(&rule, frame) || is_enlarged_by_callee(check, frame, &rule) ?
			       CONFIRMED :
			       REFUTED;
	if (frame->step == STEP_FRAME_POINTER &&
	    (!frame->is_exact || !file_mapping_of(check, frame)) &&
	    uses_frame_pointer(code, resume_address(frame)))
		return CONFIRMED;
	return UNDECIDED;
}

static void mark_missing_callers(struct walk *walk, size_t index)
{
	struct native_frame gap = { .sp = walk->frames.items[index].sp, .step = STEP_MISSING };

	*vec_splice(&walk->frames, index + 1, 0, 1) = gap;
}

/*
 * With a back chain, only a leaf function can skip a frame, so only an interrupted one is checked.
 */
static void check_guess(const struct check *check, size_t index)
{
	const struct native_frame *frame = &check->walk->frames.items[index];
	enum verdict verdict;

	if (ARCH_HAS_BACK_CHAIN && !frame->is_exact)
		return;
	verdict = judge_guess(check, frame);
	if (verdict == REFUTED && frame->step == STEP_GUESSED)
		walk_cut(check->walk, index + 1, WALK_NO_TABLE);
	else if (verdict == REFUTED || (verdict == UNDECIDED && frame->step == STEP_FRAME_POINTER &&
					!ARCH_HAS_BACK_CHAIN))
		mark_missing_callers(check->walk, index);
}

/*
 * A return address that follows no call was either never one, or was planted by whoever made a
 * coroutine. Go and makecontext() plant one that their tables mark as outermost.
 */
static void check_return_address(const struct check *check, size_t index)
{
	struct walk *walk = check->walk;
	const struct native_frame *frame = &walk->frames.items[index];
	bool is_marked_root = frame == vec_last(&walk->frames) && walk->end == WALK_ENTRY &&
			      frame->step == STEP_TABLE;

	if (is_marked_root || !follows_no_call(check, frame))
		return;
	if (frame[-1].step <= STEP_INFERRED && may_be_unmarked_root(check, frame - 1, frame->sp))
		walk_cut(walk, index, WALK_ENTRY);
	else
		walk_cut(walk, index, frame[-1].step == STEP_TABLE ? WALK_BAD_RULE : WALK_NO_TABLE);
}

/* Some libraries start a coroutine in a few instructions that call it, and trap after. */
static bool is_trampoline(const struct check *check, const struct native_frame *frame)
{
	return frame->step == STEP_FRAME_POINTER && !frame->is_exact &&
	       is_off_thread_stack(check, frame) && file_mapping_of(check, frame) &&
	       runs_into_trap(code_of(check), resume_address(frame));
}

/*
 * Other coroutine libraries leave any value where the root's return address would be. But a table
 * that shows no frame at all may merely omit the function's pushes.
 */
static bool ends_at_uncalled_root(const struct check *check)
{
	const struct walk *walk = check->walk;
	const struct native_frame *last = vec_last(&walk->frames);

	return walk->end == WALK_NOT_CODE && last->pc && last->step == STEP_TABLE &&
	       may_be_unmarked_root(check, last, walk->end_sp) &&
	       (!last->is_exact || walk->end_sp - last->sp > (u64)ARCH_RULE_NO_FRAME.cfa_offset);
}

void check_steps(struct walk *walk, struct process *process, const struct sample *sample)
{
	const struct check check = { walk, process, sample };
	bool seeks_root;

	if (!walk->frames.count)
		return;
	seeks_root =
		walk->end != WALK_ENTRY && is_off_thread_stack(&check, vec_last(&walk->frames));
	for (size_t i = 1; i < walk->frames.count; i++) {
		const struct native_frame *frame = &walk->frames.items[i];

		if (seeks_root || !is_beyond_doubt(frame - 1) || frame->step != STEP_TABLE)
			check_return_address(&check, i);
		if (i < walk->frames.count && is_trampoline(&check, frame))
			walk_cut(walk, i + 1, WALK_ENTRY);
	}
	if (ends_at_uncalled_root(&check))
		walk->end = WALK_ENTRY;
	walk->is_coroutine = is_off_thread_stack(&check, vec_last(&walk->frames));
	/*
	 * From the root to the leaf, so that adding or cutting a frame moves none that is still to
	 * come.
	 */
	for (size_t i = walk->frames.count - 1; i--;)
		if (walk->frames.items[i].step >= STEP_FRAME_POINTER)
			check_guess(&check, i);
}
