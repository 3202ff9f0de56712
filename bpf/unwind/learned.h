/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The kernel's half of unwinding code that an unknown compiler has generated. The first sample at
 * an address takes the cold path. User space works out the rule, and leaves it in a cache for the
 * later samples: see user/record/learner.h.
 */
#pragma once

#include "bpf/abi/learned.h"
#include "bpf/unwind/live.h"
#include "bpf/unwind/step.h"

static __always_inline const struct learned_rule *find_learned(__u64 tag)
{
	__u32 cache = globals.learned_rules;
	const struct learned_set *set =
		cache ? heap_at(cache + learned_set_offset(tag), sizeof(*set)) : NULL;

	for (int i = 0; set && i < LEARNED_WAYS; i++)
		if (set->ways[i].tag == tag)
			return &set->ways[i];
	return NULL;
}

static __always_inline bool is_in_generated_code(struct unwinder *u)
{
	const struct code_mapping *mapping = find_mapping(u, unwind_address(&u->state));

	return !mapping || mapping->table == TABLE_GENERATED;
}

/* Call this at the start of each walk. */
static __always_inline void forget_learned(struct unwinder *u)
{
	u->learned.last_tag = 0;
}

static __always_inline bool keeps_frame_pointers(const struct unwinder *u)
{
	const struct learned_rule *entry = find_learned(learned_default_tag(&u->code.image));

	return entry && entry->rule.kind == LEARNED_GUESS;
}

/*
 * Reading the code costs more than the rest, and is skipped if the answer is to guess either way.
 * An address that cannot be read is no code, and there is nothing to learn.
 */
static __always_inline void look_up_learned(struct unwinder *u, __u64 tag)
{
	const struct learned_rule *entry = find_learned(tag);
	struct learned_lookup *lookup = &u->learned;
	__u64 code;

	if (!lookup->last_tag)
		lookup->keeps_frame_pointers = keeps_frame_pointers(u);
	lookup->last_tag = tag;
	lookup->rule.kind = LEARNED_GUESS;
	if (lookup->keeps_frame_pointers && (!entry || entry->rule.kind == LEARNED_GUESS))
		return;
	code = unwind_read_code(u, u->state.regs.pc);
	if (entry && entry->code == learned_code_hash(code))
		lookup->rule = entry->rule;
	else if (code && !lookup->keeps_frame_pointers)
		lookup->rule.kind = LEARNED_ASK;
}

/*
 * Replaces the guess in u->rule if a better rule has been learned. Returns false if the sample must
 * take the cold path.
 *
 * For the verifier: a global function is checked only once, but must test its pointers for NULL.
 */
__noinline int find_learned_rule(struct unwinder *u)
{
	__u64 tag;

	if (!u || !is_in_generated_code(u))
		return true;
	tag = learned_tag(&u->code.image, u->state.regs.pc, u->state.interrupted);
	if (tag != u->learned.last_tag)
		look_up_learned(u, tag);

	if (u->learned.rule.kind == LEARNED_ASK) {
		u->state.lacks_rule = true;
		return false;
	}
	if (u->learned.rule.kind == LEARNED_GUESS)
		unwind_allow_stack_switch(&u->rule);
	else
		u->rule = u->learned.rule;
	return true;
}
