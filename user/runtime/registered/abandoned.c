// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/registered/abandoned.h"

#include "decode.h"
#include "frame.h"
#include "runtime/registry.h"
#include "runtime/splice_rules.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

#define STACK_ALIGNMENT 16

/*
 * On arm64, clang's anchor is the frame record. Up to this many bytes of saved registers lie
 * between that record and the CFA.
 */
#define MAX_SAVED_REGISTERS 160

struct search {
	const struct runtime_sample *sample;
	const struct native_stack *stack;
	const struct splice_group *groups;
	/* The eval functions and wrappers that are known to own a live group further out. */
	struct u64map owners;
};

/* A place in the code of a mapped file. */
struct code_site {
	const struct mapping *mapping;
	const struct unwind_table *table;
	u64 in_file;
};

static bool find_site(const struct search *search, u64 address, struct code_site *site)
{
	site->mapping = mapping_at(&search->sample->process->mappings, address);
	if (!site->mapping || !mapping_file_address(site->mapping, address, &site->in_file))
		return false;
	site->table = binary_unwind_table(site->mapping->file->binary);
	return site->table;
}

/* Returns the start of the function that contains @address, or 0. */
static u64 function_at(const struct search *search, u64 address)
{
	const struct eval_range *range = eval_range_at(search->sample->registry, address);
	struct code_site site;
	u64 start, end;

	if (!find_site(search, address, &site))
		return 0;
	if (range)
		start = range->function;
	else if (!unwind_table_function_at(site.table, site.in_file, &start, &end))
		return 0;
	return address - site.in_file + start;
}

/* Returns the target of the direct call that precedes @return_address, or 0. */
static u64 callee_before(const struct search *search, u64 return_address)
{
	u64 call = return_address - ARCH_CALL_SIZE, code;
	struct code_site site;

	if (!find_site(search, call, &site))
		return 0;
	code = binary_code_at(site.mapping->file->binary, mapping_file_offset(site.mapping, call));
	return function_at(search, arch_call_target(code, call));
}

/*
 * A group has only the low half of its return address. The high half is taken from a nearby eval
 * frame, since the address is close to the interpreter's code.
 */
static u64 return_address_of(const struct native_stack *stack, const struct splice_group *group)
{
	size_t eval = next_eval(stack, 0, EVAL), next;

	while (stack->frames[eval].sp < group->anchor &&
	       (next = next_eval(stack, eval + 1, EVAL)) < stack->count)
		eval = next;
	return stack->frames[eval].pc + (s32)(group->return_address - (u32)stack->frames[eval].pc);
}

/*
 * Returns how far the CFA may lie above its usual place, one word above @anchor. The CFA is
 * aligned, so an anchor that does not fit that alignment must be clang's frame record on arm64.
 */
static u64 slack_of(u64 anchor)
{
	return (anchor + sizeof(u64)) % STACK_ALIGNMENT ? MAX_SAVED_REGISTERS : 0;
}

/* Returns the native frame of the call that entered @group, or the number of frames. */
static size_t find_live_entering_frame(const struct native_stack *stack,
				       const struct splice_group *group)
{
	u64 least_cfa = group->anchor + sizeof(u64);

	for (size_t i = 0; i + 1 < stack->count; i++)
		if (stack->frames[i + 1].sp - least_cfa <= slack_of(group->anchor) &&
		    has_return_address_of(stack, i, group))
			return i;
	return stack->count;
}

/*
 * Returns whether @frame has since entered another group from the same call site as @group, but
 * with a different stack pointer.
 */
static bool is_displaced(const struct search *search, const struct splice_group *group,
			 const struct splice_frame *frame)
{
	u64 anchor = frame->sp - sizeof(u64);

	for (const struct splice_group *later = search->groups;
	     later < group && group->anchor != anchor; later++)
		if (later->anchor == anchor && later->return_address == group->return_address)
			return true;
	return false;
}

/*
 * Returns the native frame that is now where the caller of @group's entering function was, or the
 * number of frames. If the unwind table does not give that caller's CFA from its stack pointer, the
 * caller may have moved its stack pointer since, up or down.
 */
static size_t find_caller(const struct search *search, const struct splice_group *group,
			  u64 return_address)
{
	const struct native_stack *stack = search->stack;
	u64 sp = group->anchor + sizeof(u64), slack = slack_of(group->anchor);
	const struct unwind_rule *rule = NULL;
	struct code_site site;

	if (!slack && find_site(search, return_address - 1, &site))
		rule = unwind_table_rule_at(site.table, site.in_file);
	for (size_t i = 0; i + 1 < stack->count; i++) {
		u64 cfa = stack->frames[i + 1].sp, size = cfa - stack->frames[i].sp;

		if (rule && rule->kind == UNWIND_CFA && rule->cfa_reg == ARCH_REG_SP) {
			if (cfa == sp + (u64)rule->cfa_offset)
				return i;
		} else if (sp < cfa && cfa - sp < 2 * size + slack &&
			   function_at(search, stack->frames[i].pc) ==
				   function_at(search, return_address - 1) &&
			   !is_displaced(search, group, &stack->frames[i])) {
			return i;
		}
	}
	return stack->count;
}

static void note_owner(struct search *search, size_t i)
{
	const struct splice_frame *frames = search->stack->frames;

	if (frames[i].eval || (i && frames[i - 1].eval))
		u64map_insert(&search->owners, function_at(search, frames[i].pc))->value = true;
}

static bool is_known_owner(const struct search *search, u64 function)
{
	return function && u64map_get(&search->owners, function);
}

static bool is_owner(const struct search *search, u64 function)
{
	return is_known_owner(search, function) ||
	       eval_range_at(search->sample->registry, function);
}

enum liveness {
	LIVE,
	ABANDONED,
	UNDECIDED, /* the entering function and its caller are gone, but both may be helpers */
};

static enum liveness classify(struct search *search, const struct splice_group *group)
{
	const struct native_stack *stack = search->stack;
	size_t at = find_live_entering_frame(stack, group);
	u64 return_address, caller;

	if (at < stack->count) {
		note_owner(search, at);
		return LIVE;
	}
	if (group->is_local)
		return ABANDONED;
	return_address = return_address_of(stack, group);
	if (is_owner(search, callee_before(search, return_address)))
		return ABANDONED;

	caller = function_at(search, return_address - 1);
	at = find_caller(search, group, return_address);
	if (at < stack->count && function_at(search, stack->frames[at].pc) == caller) {
		note_owner(search, at);
		return LIVE;
	}
	/* The opcode handlers of a threaded interpreter replace each other by tail calls. */
	if (at < stack->count && stack->frames[at].eval && !is_known_owner(search, caller))
		return UNDECIDED;
	return is_owner(search, caller) ? ABANDONED : UNDECIDED;
}

/*
 * Returns whether no eval frame lies between the two anchors, so that @inner was entered under
 * @outer.
 */
static bool goes_with(const struct native_stack *stack, const struct splice_group *inner,
		      const struct splice_group *outer)
{
	for (size_t i = 0; i < stack->count; i++)
		if (stack->frames[i].eval &&
		    stack->frames[i].sp - inner->anchor <= outer->anchor - inner->anchor)
			return false;
	return inner->anchor <= outer->anchor;
}

/*
 * Returns the stack address below which a group's anchor must lie for the group to be classified.
 * The absence of a native frame proves nothing if the stack has a gap, or near a truncated end.
 */
static u64 decidable_limit(const struct native_stack *stack)
{
	u64 limit = 0;

	for (size_t i = 0; i + 1 < stack->count; i++) {
		if (stack->frames[i].is_gap)
			return 0;
		if (stack->frames[i].eval == EVAL)
			limit = stack->complete ? ~0ULL : stack->frames[i].sp;
	}
	return limit;
}

void registered_find_abandoned(const struct splice *splice)
{
	const struct native_stack *stack = &splice->stack;
	struct splice_group *groups = splice->groups;
	size_t count = splice->nr_groups;
	struct search search = { .sample = splice->sample, .stack = stack, .groups = groups };
	u64 limit = decidable_limit(stack);
	size_t nr_local = 0;

	/* The splice itself recognises abandoned local groups. */
	while (nr_local < count && groups[nr_local].is_local)
		nr_local++;
	for (size_t i = count; nr_local < count && i--;) {
		enum liveness liveness =
			groups[i].anchor < limit ? classify(&search, &groups[i]) : LIVE;

		if (liveness == ABANDONED ||
		    (liveness == UNDECIDED && i + 1 < count && groups[i + 1].at == SPLICE_NOWHERE &&
		     goes_with(stack, &groups[i], &groups[i + 1])))
			groups[i].at = SPLICE_NOWHERE;
	}
	u64map_deinit(&search.owners);
}
