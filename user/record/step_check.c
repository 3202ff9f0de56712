// SPDX-License-Identifier: BSD-2-Clause
#include "record/step_check.h"

#include "decode.h"
#include "effects.h"
#include "record/live_code.h"
#include "symbolize/binary.h"

struct check {
	struct walk *walk;
	struct process *process;
	const struct sample *sample;
	struct learner *learner;
};

enum verdict {
	CONFIRMED,
	REFUTED,
	UNDECIDED,
};

static struct check check_for(struct learner *learner, struct walk *walk)
{
	return (struct check){ walk, learner->process, learner->sample, learner };
}

static struct inference *code_of(const struct check *check)
{
	return live_code_at(check->process, check->sample->header.time, INFER_STRICT);
}

/* NULL for generated code, and for a file that cannot be read. */
static const struct mapping *file_mapping_of(const struct check *check,
					     const struct native_frame *frame)
{
	const struct mapping *mapping = mapping_at(&check->process->mappings, frame->pc);

	return mapping && !mapping_is_generated(mapping) ? mapping : NULL;
}

static bool is_generated(const struct check *check, const struct native_frame *frame)
{
	const struct mapping *mapping = mapping_at(&check->process->mappings, frame->pc);

	return HAS_JIT_RULES && mapping && mapping_is_generated(mapping);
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

/* The same for any code. */
static u64 live_code_before_return(const struct check *check, const struct native_frame *frame)
{
	const struct mapping *mapping = file_mapping_of(check, frame);

	return mapping ? code_before_return(mapping, frame) :
			 inference_code_at(code_of(check), frame->pc + 1 - sizeof(u64));
}

/* Whether a runtime has put this return address at the bottom of a stack of its own. */
static bool is_planted(const struct check *check, const struct native_frame *frame)
{
	return !frame->is_exact && is_off_thread_stack(check, frame) &&
	       is_generated(check, frame) &&
	       inference_code_at(code_of(check), resume_address(frame)) &&
	       !arch_ends_in_call(live_code_before_return(check, frame));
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

static bool switches_stacks(const struct native_frame *frame)
{
	return (u64)frame[1].sp - frame->sp > MAX_GUESSED_FRAME_SIZE;
}

/*
 * Code that never returns, such as an interpreter's, has only its use of the frame pointer to show.
 * That is no evidence for a leaf in a file: bytecode handlers may work in their caller's frame.
 */
static enum verdict judge_guess(const struct check *check, const struct native_frame *frame)
{
	struct inference *code;
	struct unwind_rule rule;

	if (is_bare_record(frame))
		return CONFIRMED;
	code = code_of(check);
	if (infer_distant_rule(code, resume_address(frame), &rule))
		return agrees_with(&rule, frame) || is_enlarged_by_callee(check, frame, &rule) ?
			       CONFIRMED :
			       REFUTED;
	if (frame->step == STEP_FRAME_POINTER &&
	    (!frame->is_exact || !file_mapping_of(check, frame)) &&
	    uses_frame_pointer(code, resume_address(frame)))
		return CONFIRMED;
	if (frame->step == STEP_FRAME_POINTER && is_generated(check, frame) &&
	    is_off_thread_stack(check, frame + 1) && pops_frame_record(code, resume_address(frame)))
		return CONFIRMED;
	return UNDECIDED;
}

bool is_guess_confirmed(struct learner *learner, const struct native_frame frames[2])
{
	const struct check check = check_for(learner, NULL);

	return mapping_at(&learner->process->mappings, frames[1].pc) &&
	       judge_guess(&check, frames) == CONFIRMED;
}

/* @code ends in a call. Where instructions differ in size, it may be read in two ways. */
static bool may_end_in_indirect_call(u64 code)
{
	return arch_ends_in_indirect_call(code) ||
	       !arch_call_target(code >> 8 * (sizeof(code) - ARCH_CALL_SIZE), 1);
}

/*
 * A direct call reaches generated code only by a tail call. If that code may have changed, a wrong
 * frame size is likelier, unless the same call has led to code that had not.
 */
static bool is_tail_call_credible(const struct check *check, const struct native_frame frames[2])
{
	if (live_code_is_unsettled(check->process, check->sample->header.time, frames->pc))
		return is_known_tail_caller(check->learner, &frames[1]);
	learn_tail_caller(check->learner, &frames[1]);
	return true;
}

/*
 * A rule that rests on an assumption must also lead to where a return address can be, and to a call
 * that can have entered generated code.
 */
bool is_step_credible(struct learner *learner, const struct native_frame frames[2],
		      enum rule_source source)
{
	const struct check check = check_for(learner, NULL);
	const struct native_frame *caller = &frames[1];
	u64 code = live_code_before_return(&check, caller);

	if (file_mapping_of(&check, caller) && !caller->is_exact && arch_ends_in_call(code) &&
	    !may_end_in_indirect_call(code))
		return source <= RULE_PUBLISHED && is_tail_call_credible(&check, frames);
	if (source <= RULE_PUBLISHED)
		return arch_ends_in_call(code) || is_planted(&check, caller) ||
		       arch_hint(inference_code_at(code_of(&check), resume_address(caller))) ==
			       HINT_SIGRETURN;
	if (is_generated(&check, caller))
		return arch_ends_in_call(code);
	return caller->sp % STACK_ALIGNMENT == 0 && arch_ends_in_call(code) &&
	       may_end_in_indirect_call(code);
}

static void mark_missing_callers(struct walk *walk, size_t index)
{
	struct native_frame gap = { .sp = walk->frames.items[index].sp, .step = STEP_MISSING };

	*vec_splice(&walk->frames, index + 1, 0, 1) = gap;
}

/* Whether @rule gives the step from @frame, as far as the stack pointers show. */
static bool explains_step(const struct unwind_rule *rule, const struct native_frame *frame)
{
	u8 kind = unwind_kind_of(rule);

	return rule->cfa_reg != ARCH_REG_SP || kind == UNWIND_CFA_LOADED ||
	       kind == UNWIND_CFA_CHASED || frame[1].sp == frame->sp + (u64)rule->cfa_offset;
}

/* Returns NR_RULE_SOURCES if the code, as it is now, does not bear out the step from @frame. */
static enum rule_source find_source(const struct check *check, const struct native_frame *frame)
{
	enum rule_source source;
	struct unwind_rule rule;

	for (source = 0; source < NR_RULE_SOURCES; source++)
		if (find_generated_rule(check->process, check->sample->header.time, frame, source,
					&rule) &&
		    explains_step(&rule, frame) && is_step_credible(check->learner, frame, source))
			break;
	return source;
}

/*
 * The source applies a learned rule to any code that starts with the same few bytes, so the rule is
 * derived again. If those bytes have changed, it was after the sample, and the rule stands.
 */
static void check_learned_step(const struct check *check, size_t index)
{
	const struct native_frame *frame = &check->walk->frames.items[index];
	enum rule_source source = find_source(check, frame);

	check->learner->has_rule = true;
	if (source == RULE_ASSUMING_SWITCHES) {
		mark_missing_callers(check->walk, index);
	} else if (source == NR_RULE_SOURCES && !has_changed_since_learned(check->learner, frame)) {
		unlearn_rule(check->learner, frame);
		walk_cut(check->walk, index + 1, WALK_NO_TABLE);
	}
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
	if (is_generated(check, frame) && verdict == CONFIRMED)
		check->learner->has_guess = true;
	else if (is_generated(check, frame))
		doubt_guess(check->learner, frame);

	if ((verdict == REFUTED && frame->step == STEP_GUESSED) ||
	    (verdict != CONFIRMED && switches_stacks(frame)))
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

/*
 * A walk that has failed in generated code may be at the root of a runtime's own stack, or in the
 * loop that schedules those stacks, if that has marked itself as the outermost frame.
 */
static void check_generated_end(const struct check *check)
{
	struct walk *walk = check->walk;
	struct native_frame *last = vec_last(&walk->frames);

	if ((walk->end != WALK_NO_TABLE && walk->end != WALK_NOT_CODE) ||
	    last->step < STEP_LEARNED || !is_generated(check, last))
		return;
	if (is_planted(check, last)) {
		last->pc++; /* there is no call to point into */
		last->is_exact = true;
		walk->end = WALK_ENTRY;
	} else if (last->step == STEP_LEARNED) {
		unlearn_rule(check->learner, last);
	} else if (is_scheduler_loop(code_of(check), resume_address(last))) {
		walk->end = WALK_ENTRY;
	} else {
		doubt_guess(check->learner, last);
	}
}

void check_steps(struct walk *walk, struct learner *learner)
{
	const struct check check = check_for(learner, walk);
	bool seeks_root;
	u64 last_sp;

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
	last_sp = vec_last(&walk->frames)->sp;
	/*
	 * From the root to the leaf, so that adding or cutting a frame moves none that is still to
	 * come.
	 */
	for (size_t i = walk->frames.count - 1; i--;) {
		if (walk->frames.items[i].step == STEP_LEARNED)
			check_learned_step(&check, i);
		else if (walk->frames.items[i].step >= STEP_FRAME_POINTER)
			check_guess(&check, i);
	}
	if (vec_last(&walk->frames)->sp == last_sp)
		check_generated_end(&check);
	walk->is_coroutine = is_off_thread_stack(&check, vec_last(&walk->frames));
}
