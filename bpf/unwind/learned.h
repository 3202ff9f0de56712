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

static __always_inline bool keeps_frame_pointers(const struct unwinder *u)
{
	const struct learned_rule *entry = find_learned(learned_default_tag(&u->code.image));

	return entry && entry->rule.kind == LEARNED_GUESS;
}

/*
 * Replaces the guess in u->rule if a better rule has been learned. Returns false if the sample must
 * take the cold path. An address that cannot be read is no code, and there is nothing to learn.
 *
 * For the verifier: a global function is checked only once, but must test its pointers for NULL.
 */
__noinline int find_learned_rule(struct unwinder *u)
{
	const struct learned_rule *entry;
	__u64 pc;

	if (!u || !is_in_generated_code(u))
		return true;
	pc = u->state.regs.pc;
	entry = find_learned(learned_tag(&u->code.image, pc, u->state.interrupted));
	if (entry && entry->code == learned_code_hash(unwind_read_code(u, pc)))
		u->found = entry->rule;
	else if (keeps_frame_pointers(u) || !unwind_read_code(u, pc))
		u->found.kind = LEARNED_GUESS;
	else
		u->found.kind = LEARNED_ASK;

	if (u->found.kind == LEARNED_ASK) {
		u->state.lacks_rule = true;
		return false;
	}
	if (u->found.kind == LEARNED_GUESS)
		unwind_allow_stack_switch(&u->rule);
	else
		u->rule = u->found;
	return true;
}
