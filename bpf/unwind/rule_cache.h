/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each CPU caches unwind rules by address, so that the tables are seldom searched.
 *
 * Nearly all callers have a rule of one kind, called plain, which fits in eight bytes. Plain rules
 * have a large cache of their own, for the walk's fast path. A smaller cache has whole rules, for
 * all other frames. Interrupted frames are among those: nearly every sample interrupts a new
 * address, and must not evict a caller for it.
 *
 * Consecutive samples of a thread share most of their callers, and a lookup by hash misses the
 * processor's caches at each of them. So the fast path also leaves a trail of the rules that it has
 * used. A later walk joins the trail by a frame's stack pointer, and then reads it sequentially.
 * The trail only predicts which rule comes next: each return address is still read from the stack,
 * and must match the rule's tag.
 *
 * Both caches are two-way associative, with the newer entry first. An entry's tag depends on the
 * version of the process's mappings, so a rule cannot outlive its mapping.
 */
#pragma once

#include "bpf/unwind/choose.h"
#include "bpf/unwind/live.h"

/* Spreads the versions over all 64 bits, so that the tags of two versions do not meet. */
static __always_inline void salt_rule_tags(struct unwinder *u)
{
	u->salt = u->code.version * 0xd6e8feb86659fd93ULL;
}

static __always_inline struct plain_rule *plain_pair(struct scratch *scratch, __u64 tag)
{
	return within_reach(&scratch->rules.plain[hash_bits(tag, PLAIN_CACHE_BITS)][0]);
}

static __always_inline struct plain_rule *trail_rule(struct rule_trail *trail, __u32 position)
{
	return &trail->rules[position % TRAIL_SIZE];
}

static __always_inline __u16 *trail_mark(struct rule_trail *trail, __u64 sp)
{
	return &trail->marks[sp / 16 % TRAIL_MARKS];
}

/*
 * Call this at a walk's first caller. If the last walk began with the same frame, the stack has
 * probably not changed. The walk then writes over the last one, and touches half as much memory.
 */
static __always_inline void start_trail(struct unwinder *u)
{
	struct rule_trail *trail = &u->trail;
	__u64 frame = u->state.regs.pc + (u->state.regs.r[ARCH_REG_SP] << 32);

	if (frame == trail->first_frame)
		trail->end = trail->start;
	trail->first_frame = frame;
	trail->start = trail->next = trail->end;
}

/* Returns the plain rule for the caller at @address, whose stack pointer is @sp, or NULL. */
static __always_inline const struct plain_rule *find_plain_rule(struct scratch *scratch,
								__u64 address, __u64 sp)
{
	struct rule_trail *trail = &scratch->unwinder.trail;
	const struct plain_rule *rule = trail_rule(trail, trail->next);
	__u64 tag = address + scratch->unwinder.salt;

	if (rule->tag == tag)
		return rule;
	trail->next = *trail_mark(trail, sp);
	rule = plain_pair(scratch, tag);
	if (rule->tag == tag)
		return rule;
	return rule[1].tag == tag ? rule + 1 : NULL;
}

static __always_inline void extend_trail(struct rule_trail *trail, const struct plain_rule *rule,
					 __u64 sp)
{
	*trail_mark(trail, sp) = trail->end;
	*trail_rule(trail, trail->end++) = *rule;
	trail->next++;
}

/* Returns 0 if the register is not saved, and a huge distance if it is not saved below the CFA. */
static __always_inline __u32 distance_below_cfa(struct unwind_save save)
{
	if (save.where == UNWIND_SAME)
		return 0;
	return save.where == UNWIND_AT_CFA && save.offset < 0 ? -save.offset : ~0U;
}

static __always_inline void cache_if_plain(struct scratch *scratch, const struct unwind_rule *rule,
					   __u64 tag)
{
	__u32 cfa = rule->cfa_offset, ra = cfa + rule->save[UNWIND_RA].offset;
	__u32 fp = distance_below_cfa(rule->save[UNWIND_FP]);
	__u32 aux = distance_below_cfa(rule->save[UNWIND_AUX]);
	struct plain_rule *pair = plain_pair(scratch, tag);

	if (rule->kind != UNWIND_CFA || rule->save[UNWIND_RA].where != UNWIND_AT_CFA ||
	    (rule->cfa_reg != ARCH_REG_SP && rule->cfa_reg != ARCH_REG_FP) ||
	    (cfa | ra | fp) >> 16 || aux >> 8 || pair[0].tag == tag)
		return;
	pair[1] = pair[0];
	pair[0] = (struct plain_rule){ tag, cfa, ra, fp, aux, rule->cfa_reg == ARCH_REG_FP };
}

/*
 * Puts the current frame's rule in u->rule, which is chosen and cached on a miss. Returns false if
 * the table is not loaded.
 *
 * For the verifier: a global function is checked only once, but must test its pointers for NULL.
 */
__noinline int find_rule(struct scratch *scratch)
{
	struct cached_rule *pair;
	struct unwinder *u;
	__u64 tag;

	if (!scratch)
		return false;
	u = &scratch->unwinder;
	tag = unwind_address(&u->state) + u->salt;
	pair = within_reach(&scratch->rules.rules[hash_bits(tag, RULE_CACHE_BITS)][0]);
	if (pair[0].tag == tag || pair[1].tag == tag) {
		u->rule = pair[pair[0].tag != tag].rule;
	} else {
		if (!unwind_choose_rule(u, &u->rule))
			return false;
		if (u->state.interrupted && u->rule.kind & UNWIND_GUESSED)
			return true;
		pair[1] = pair[0];
		pair[0].tag = tag;
		pair[0].rule = u->rule;
	}
	if (!u->state.interrupted)
		cache_if_plain(scratch, &u->rule, tag);
	return true;
}
