// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/registered/abandoned.h"

#include "decode.h"
#include "frame.h"
#include "runtime/registered/splice.h"
#include "runtime/registry.h"
#include "runtime/splice_rules.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

#define STACK_ALIGNMENT 16

/* On arm64, clang's anchor is the frame record, which has up to so many bytes of registers above.
 */
#define MAX_SAVED_REGISTERS 160

struct search {
	const struct runtime_sample *sample;
	const struct native_stack *stack;
	const struct splice_group *groups;
	/* The eval functions and wrappers that have been seen to hold a group, further out. */
	struct u64map holders;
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

/* The address of the function that has @address, or 0. */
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

/* The function that a direct call before @return_address leads to, or 0. */
static u64 callee_before(const struct search *search, u64 return_address)
{
	u64 call = return_address - ARCH_CALL_SIZE, code;
	struct code_site site;

	if (!find_site(search, call, &site))
		return 0;
	code = binary_code_at(site.mapping->file->binary, mapping_file_offset(site.mapping, call));
	return function_at(search, arch_call_target(code, call));
}

/* A group has only the low half of its return address, which is near the interpreter's code. */
static u64 return_address_of(const struct native_stack *stack, const struct splice_group *group)
{
	size_t eval = next_eval(stack, 0, EVAL), next;

	while (stack->frames[eval].sp < group->anchor &&
	       (next = next_eval(stack, eval + 1, EVAL)) < stack->count)
		eval = next;
	return stack->frames[eval].pc + (s32)(group->return_address - (u32)stack->frames[eval].pc);
}

/* An anchor is the word below the CFA, which is aligned. Any other lies up to so much lower. */
static u64 slack_of(u64 anchor)
{
	return (anchor + sizeof(u64)) % STACK_ALIGNMENT ? MAX_SAVED_REGISTERS : 0;
}

/* The frame of the call that entered @group, or the number of frames. */
static size_t find_live_enterer(const struct native_stack *stack, const struct splice_group *group)
{
	u64 least_cfa = group->anchor + sizeof(u64);

	for (size_t i = 0; i + 1 < stack->count; i++)
		if (stack->frames[i + 1].sp - least_cfa <= slack_of(group->anchor) &&
		    returns_like_enterer(stack, i, group))
			return i;
	return stack->count;
}

/* Whether @frame has since made the call that entered @group, with its stack pointer elsewhere. */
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
 * The frame that is now where the caller of a group's enterer was, or the number of frames. Where
 * its table does not give that caller's CFA, it may have moved its stack pointer since, either way.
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

static void note_holder(struct search *search, size_t i)
{
	const struct splice_frame *frames = search->stack->frames;

	if (frames[i].eval || (i && frames[i - 1].eval))
		u64map_insert(&search->holders, function_at(search, frames[i].pc))->value = true;
}

static bool is_known_holder(const struct search *search, u64 function)
{
	return function && u64map_get(&search->holders, function);
}

static bool is_holder(const struct search *search, u64 function)
{
	return is_known_holder(search, function) ||
	       eval_range_at(search->sample->registry, function);
}

enum fate {
	LIVE,
	ABANDONED,
	UNDECIDED, /* its enterer and that one's caller have gone, but both may be helpers */
};

static enum fate judge(struct search *search, const struct splice_group *group)
{
	const struct native_stack *stack = search->stack;
	size_t at = find_live_enterer(stack, group);
	u64 return_address, caller;

	if (at < stack->count) {
		note_holder(search, at);
		return LIVE;
	}
	if (group->is_local)
		return ABANDONED;
	return_address = return_address_of(stack, group);
	if (is_holder(search, callee_before(search, return_address)))
		return ABANDONED;

	caller = function_at(search, return_address - 1);
	at = find_caller(search, group, return_address);
	if (at < stack->count && function_at(search, stack->frames[at].pc) == caller) {
		note_holder(search, at);
		return LIVE;
	}
	/* The handlers of a threaded interpreter go on to each other by tail calls. */
	if (at < stack->count && stack->frames[at].eval && !is_known_holder(search, caller))
		return UNDECIDED;
	return is_holder(search, caller) ? ABANDONED : UNDECIDED;
}

/* Whether no eval frame lies between the two anchors, so that @inner was entered under @outer. */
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
 * That a frame is not on the stack proves nothing if there is a gap, or near a truncated end. So
 * only the groups with an anchor below this can be judged.
 */
static u64 limit_of_proof(const struct native_stack *stack)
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
	u64 limit = limit_of_proof(stack);
	size_t nr_local = 0;

	/* The splice needs no help with those. */
	while (nr_local < count && groups[nr_local].is_local)
		nr_local++;
	for (size_t i = count; nr_local < count && i--;) {
		enum fate fate = groups[i].anchor < limit ? judge(&search, &groups[i]) : LIVE;

		if (fate == ABANDONED ||
		    (fate == UNDECIDED && i + 1 < count && groups[i + 1].at == SPLICE_NOWHERE &&
		     goes_with(stack, &groups[i], &groups[i + 1])))
			groups[i].at = SPLICE_NOWHERE;
	}
	u64map_deinit(&search.holders);
}
