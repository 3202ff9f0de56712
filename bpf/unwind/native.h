/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The walk of the native user stack, in BPF. Each CPU caches unwind rules by address, so the tables
 * are seldom searched. A frame whose rule is cached and of the commonest kind, called plain, takes
 * a fast path that bypasses the general step.
 */
#pragma once

#include "bpf/unwind/choose.h"
#include "bpf/unwind/go_step.h"
#include "bpf/unwind/go_thread.h"
#include "bpf/unwind/jit.h"
#include "bpf/unwind/live.h"

/*
 * With mitigations against return speculation, returning from a bpf_loop() callback costs as much
 * as ten steps. So each iteration takes several plain frames.
 */
#define PLAIN_FRAMES_PER_ROUND 16

static __always_inline struct cached_rule *slot_at(struct scratch *scratch, __u32 number)
{
	return within_reach(&scratch->rules.slots[number % RULE_CACHE_SIZE]);
}

static __always_inline struct cached_rule *current_slot(struct scratch *scratch)
{
	return slot_at(scratch, scratch->unwinder.slot);
}

static __always_inline bool slot_has_rule(struct unwinder *u, const struct cached_rule *slot)
{
	return slot->address == unwind_address(&u->state) && slot->version == u->code.version;
}

static __always_inline __u16 *slot_index(struct scratch *scratch, __u64 address)
{
	__u32 version = scratch->unwinder.code.version;

	return &scratch->rules.index[hash_bits(address + version, RULE_INDEX_BITS)];
}

static __always_inline bool is_plain(const struct unwind_rule *rule)
{
	return rule->kind == UNWIND_CFA &&
	       (rule->cfa_reg == ARCH_REG_SP || rule->cfa_reg == ARCH_REG_FP) &&
	       rule->save[UNWIND_RA].where == UNWIND_AT_CFA &&
	       rule->save[UNWIND_FP].where <= UNWIND_AT_CFA &&
	       rule->save[UNWIND_AUX].where <= UNWIND_AT_CFA;
}

/*
 * Points u->slot at the current frame's rule, which is chosen and cached on a miss. Returns false
 * if the table is not loaded.
 *
 * For the verifier: this and the next three are global functions. Each is checked only once, but
 * must test its pointers for NULL.
 */
__noinline int find_slot(struct scratch *scratch)
{
	struct cached_rule *slot;
	struct unwinder *u;
	__u64 address;
	__u16 *index;

	if (!scratch)
		return false;
	u = &scratch->unwinder;
	address = unwind_address(&u->state);
	index = slot_index(scratch, address);
	u->slot = *index;
	if (slot_has_rule(u, current_slot(scratch)))
		return true;

	*index = u->slot = ++u->newest_slot;
	slot = current_slot(scratch);
	slot->version = 0;
	if (!unwind_choose_rule(u, &slot->rule))
		return false;
	if (is_plain(&slot->rule))
		slot->rule.kind |= UNWIND_PLAIN;
	slot->address = address;
	if (!u->state.interrupted || !(slot->rule.kind & UNWIND_GUESSED))
		slot->version = u->code.version;
	return true;
}

__noinline int renew_jit_rule(struct scratch *scratch)
{
	if (scratch)
		unwind_jit_rule(&scratch->unwinder, &scratch->unwinder.code.jits,
				&current_slot(scratch)->rule);
	return 0;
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
	if (go_role_needs_thread(current_slot(scratch)->rule.cfa_addend))
		find_go_thread(scratch);
	return unwind_go_step(&scratch->unwinder, &current_slot(scratch)->rule, frame);
}

static __always_inline enum walk_end walk_frame(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct native_frame *frame = sample_room(scratch, WORDS(*frame));

	if (!frame || scratch->sample.nr_native >= u->code.jits.max_frames)
		return WALK_DEPTH;
	if (u->state.probed.count)
		undo_return_probe(u);
	u->slot++;
	if (!slot_has_rule(u, current_slot(scratch)) && !find_slot(scratch))
		return WALK_COLD;
	if (HAS_JIT_RULES && current_slot(scratch)->rule.kind & UNWIND_GENERATED)
		renew_jit_rule(scratch);
	scratch->nr_words += WORDS(*frame);
	scratch->sample.nr_native++;
	if (current_slot(scratch)->rule.kind == UNWIND_GO)
		return walk_go_frame(scratch, frame);
	return unwind_step(u, &current_slot(scratch)->rule, frame);
}

/*
 * The fast path, which does the work of walk_frame() in a fifth of the instructions. It applies to
 * nearly every caller: the rule is cached and plain, and the words that the rule needs are in the
 * window. Otherwise this returns false and changes nothing.
 */
static __always_inline bool walk_plain_frame(struct scratch *scratch, struct native_frame *frame)
{
	struct unwinder *u = &scratch->unwinder;
	struct unwind_state *state = &u->state;
	__u64 pc = state->regs.pc - 1, sp = state->regs.r[ARCH_REG_SP], cfa = sp, address;
	__u32 number = u->slot + 1;
	const struct cached_rule *slot = slot_at(scratch, number);
	const struct unwind_save *save;

	if (slot->address != pc) {
		number = *slot_index(scratch, pc);
		slot = slot_at(scratch, number);
	}
	if (slot->address != pc || slot->version != u->code.version ||
	    !(slot->rule.kind & UNWIND_PLAIN))
		return false;
	if (slot->rule.cfa_reg != ARCH_REG_SP && !read_window(u, state->saved_at[UNWIND_FP], &cfa))
		return false;
	cfa += slot->rule.cfa_offset;
	save = slot->rule.save;
	if (cfa <= sp || !read_window(u, cfa + save[UNWIND_RA].offset, &address))
		return false;
	address = code_address(state, address);
	if (!address)
		return false;

	if (save[UNWIND_FP].where)
		state->saved_at[UNWIND_FP] = cfa + save[UNWIND_FP].offset;
	if (ARCH_REG_AUX != UNWIND_NO_REG && save[UNWIND_AUX].where)
		state->saved_at[UNWIND_AUX] = cfa + save[UNWIND_AUX].offset;
	*frame = (struct native_frame){ .pc = pc, .sp = sp };
	state->regs.pc = address;
	state->regs.r[ARCH_REG_SP] = cfa;
	u->slot = number;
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

/* Adds frames to the sample, starting from the unwinder's state, and sets sample->end. */
static __always_inline void walk_native(struct scratch *scratch)
{
	struct unwinder *u = &scratch->unwinder;
	struct sample *sample = &scratch->sample;

	u->window_size = 0;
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
	if (u->has_new_code && !u->code.jits.count)
		return;

	sample->as_of = u->code.as_of;
	bpf_loop(u->code.jits.max_frames + 1, walk_frames, &scratch, 0);
}
