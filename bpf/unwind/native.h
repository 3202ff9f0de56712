/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The walk of the native user stack, in BPF. A caller whose rule is cached and plain takes a fast
 * path that bypasses the general step.
 */
#pragma once

#include "bpf/unwind/bridge.h"
#include "bpf/unwind/go_step.h"
#include "bpf/unwind/go_thread.h"
#include "bpf/unwind/jit.h"
#include "bpf/unwind/learned.h"
#include "bpf/unwind/rule_cache.h"

/*
 * With mitigations against return speculation, returning from a bpf_loop() callback costs as much
 * as ten steps. So each iteration takes several plain frames.
 */
#define PLAIN_FRAMES_PER_ROUND 16

/*
 * For the verifier: this and the next three are global functions. Each is checked only once, but
 * must test its pointers for NULL.
 */
__noinline int find_jit_rule(struct unwinder *u)
{
	return u && unwind_jit_rule(u, &u->code.jits, &u->rule);
}

/* Returns false if the walkers have yet to list the bridges. */
__noinline int find_bridge_rule(struct scratch *scratch)
{
	if (!scratch || !scratch->bridges.are_known)
		return false;
	unwind_bridge_rule(&scratch->unwinder, &scratch->bridges, &scratch->unwinder.rule);
	return true;
}

__noinline int undo_return_probe(struct unwinder *u)
{
	if (u)
		unwind_undo_return_probe(&u->state);
	return 0;
}

/* Steps out of a function in which Go's runtime changes stacks or fakes a call. */
__noinline int walk_go_frame(struct scratch *scratch, struct native_frame *frame)
{
	if (!scratch || !frame)
		return WALK_BAD_RULE;
	if (go_role_needs_thread(scratch->unwinder.rule.cfa_addend))
		find_go_thread(scratch);
	return unwind_go_step(&scratch->unwinder, &scratch->unwinder.rule, frame);
}

static __always_inline enum walk_end walk_frame(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct native_frame *frame = sample_room(scratch, WORDS(*frame));
	bool is_claimed = false;

	if (!frame || scratch->sample.nr_native >= u->code.jits.max_frames)
		return WALK_DEPTH;
	if (u->state.probed.count)
		undo_return_probe(u);
	if (!find_rule(scratch))
		return WALK_COLD;
	if (HAS_JIT_RULES && u->rule.kind & UNWIND_GENERATED)
		is_claimed = find_jit_rule(u);
	if (settings.bridges && unwind_kind_of(&u->rule) == UNWIND_BRIDGE) {
		if (!find_bridge_rule(scratch))
			return WALK_PAUSED;
		is_claimed = false;
	}
	if (HAS_JIT_RULES && !is_claimed && is_mere_guess(&u->rule) && !find_learned_rule(u))
		return WALK_COLD;
	scratch->nr_words += WORDS(*frame);
	scratch->sample.nr_native++;
	if (u->rule.kind == UNWIND_GO)
		return walk_go_frame(scratch, frame);
	return unwind_step(u, &u->rule, frame);
}

/*
 * The fast path, which does the work of walk_frame() in a fifth of the instructions. It applies to
 * nearly every caller. Otherwise it returns false, and leaves the unwinder's state as it was.
 */
static __always_inline bool walk_plain_frame(struct scratch *scratch, struct native_frame *frame)
{
	struct unwinder *u = &scratch->unwinder;
	struct unwind_state *state = &u->state;
	__u64 pc = state->regs.pc - 1, sp = state->regs.r[ARCH_REG_SP], base = sp, cfa, address;
	const struct plain_rule *rule = find_plain_rule(scratch, pc, sp);

	if (!rule || (rule->is_on_fp && !read_window(u, state->saved_at[UNWIND_FP], &base)))
		return false;
	cfa = base + rule->cfa;
	if (cfa <= sp || (!read_window(u, base + rule->ra, &address) &&
			  !unwind_read(u, base + rule->ra, &address)))
		return false;
	address = code_address(state, address);
	if (!address)
		return false;

	if (rule->fp)
		state->saved_at[UNWIND_FP] = cfa - rule->fp;
	if (ARCH_REG_AUX != UNWIND_NO_REG && rule->aux)
		state->saved_at[UNWIND_AUX] = cfa - rule->aux;
	*frame = (struct native_frame){ .pc = pc, .sp = sp };
	extend_trail(&u->trail, rule, sp);
	state->regs.pc = address;
	state->regs.r[ARCH_REG_SP] = cfa;
	return true;
}

/* Returns true if it has walked all PLAIN_FRAMES_PER_ROUND frames. */
static __always_inline bool walk_plain_frames(struct scratch *scratch)
{
	struct native_frame *frames = sample_room(scratch, PLAIN_FRAMES_PER_ROUND * WORDS(*frames));
	struct unwinder *u = &scratch->unwinder;
	__u32 count = 0;

	if (!frames || u->state.interrupted || u->state.sp_is_lost ||
	    scratch->sample.nr_native + PLAIN_FRAMES_PER_ROUND > u->code.jits.max_frames)
		return false;
	if (scratch->sample.nr_native == 1)
		start_trail(u);
#pragma nounroll
	while (count < PLAIN_FRAMES_PER_ROUND && walk_plain_frame(scratch, &frames[count]))
		count++;
	scratch->nr_words += count * WORDS(*frames);
	scratch->sample.nr_native += count;
	return count == PLAIN_FRAMES_PER_ROUND;
}

static long walk_frames(__u32 round, struct scratch **context)
{
	struct scratch *scratch = *context;

	scratch->sample.end = walk_plain_frames(scratch) ? WALK_ON : walk_frame(scratch);
	return scratch->sample.end != WALK_ON;
}

static __always_inline bool same_program(const struct image_id *a, const struct image_id *b)
{
	return !((a->start_time ^ b->start_time) | (a->exec_count ^ b->exec_count) |
		 (a->initial_sp ^ b->initial_sp));
}

static __always_inline void resume_native(struct scratch *scratch)
{
	bpf_loop(scratch->unwinder.code.jits.max_frames + 1, walk_frames, &scratch, 0);
}

/* Adds frames to the sample, starting from the unwinder's state, and sets sample->end. */
static __always_inline void walk_native(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct sample *sample = &scratch->sample;

	u->window_size = 0;
	if (settings.bridges)
		scratch->bridges.are_known = false;
	u->state.go.search = GO_NOT_SOUGHT;
	sample->end = WALK_COLD;
	if (!u->code.version || !same_program(&u->code.image, &sample->image) ||
	    unwind_lacks_step(&u->code.jits))
		return;
	/*
	 * A JIT compiler may switch pages between writable and executable, so the number of code
	 * pages seldom matches. Generated code is listed among the mappings too, so such a process
	 * can be walked until an unlisted address is met.
	 */
	u->has_new_code = u->code.image.code_pages != sample->image.code_pages;
	if (u->has_new_code && !u->code.lists_generated_code)
		return;

	sample->as_of = u->code.as_of;
	u->stack_top = sample->stack_top;
	salt_rule_tags(u);
	forget_learned(u);
	resume_native(scratch);
}
