// SPDX-License-Identifier: BSD-2-Clause
#include "report/rows.h"

static u32 parent_of(const struct row_finder *finder, u32 node)
{
	return call_tree_node(finder->tree, node)->parent;
}

static u32 label_of(const struct row_finder *finder, u32 node)
{
	return node == ROOT_NODE ? NO_LABEL : call_tree_node(finder->tree, node)->label;
}

static const struct traits *traits_of(const struct row_finder *finder, u32 node)
{
	static const struct traits root = { .kind = NR_FRAME_KINDS };

	return node == ROOT_NODE ? &root : &finder->traits[label_of(finder, node)];
}

static bool is_frame(const struct row_finder *finder, u32 node)
{
	return traits_of(finder, node)->kind != NR_FRAME_KINDS;
}

/* The nearest interpreted frame at or above @node; or else @node. */
static u32 interpreted_caller(const struct row_finder *finder, u32 node)
{
	for (u32 caller = node; is_frame(finder, caller); caller = parent_of(finder, caller))
		if (traits_of(finder, caller)->is_interpreted)
			return caller;
	return node;
}

/* A mark such as [truncated] says nothing of its callee, and neither does __libc_start_main(). */
static bool is_telling_caller(const struct traits *traits)
{
	if (traits->ownership == OWNED_BY_SYSTEM)
		return !traits->is_internal;
	return traits->ownership != OWNED_BY_NOBODY || traits->is_interpreted;
}

struct row node_row(const struct row_finder *finder, u32 node)
{
	struct row row = { NO_LABEL, label_of(finder, node) };
	u32 caller = node;

	while (traits_of(finder, caller)->is_library)
		caller = parent_of(finder, caller);
	if (traits_of(finder, node)->is_runtime || traits_of(finder, caller)->is_runtime)
		caller = interpreted_caller(finder, caller);
	if (caller != node && is_telling_caller(traits_of(finder, caller)))
		row.caller = label_of(finder, caller);
	return row;
}

static struct row running_row(const struct row_finder *finder, u32 leaf)
{
	return node_row(finder, traits_of(finder, leaf)->is_plumbing ?
					interpreted_caller(finder, leaf) :
					leaf);
}

/* Without user frames, a wait counts for the function that called the scheduler. */
static u32 kernel_waiter(const struct row_finder *finder, u32 leaf)
{
	u32 node = leaf;

	while (is_frame(finder, node) && strstr(call_tree_text(finder->tree, node), "schedule"))
		node = parent_of(finder, node);
	return is_frame(finder, node) ? node : leaf;
}

/* The innermost of the frames from @leaf up that are most likely the reader's own. */
static u32 own_frame(const struct row_finder *finder, u32 leaf, bool is_in_call)
{
	enum ownership best = traits_of(finder, leaf)->ownership;
	u32 own = leaf;

	/* What enters the kernel is a system library's, even if nothing says so. */
	if (is_in_call || traits_of(finder, leaf)->lacks_module)
		best = OWNED_BY_SYSTEM;
	for (u32 node = parent_of(finder, leaf); is_frame(finder, node);
	     node = parent_of(finder, node)) {
		if (traits_of(finder, node)->ownership > best) {
			best = traits_of(finder, node)->ownership;
			own = node;
		}
	}
	return own;
}

/*
 * The outermost frame below @own that says what was called; or else @leaf. In folded text, the
 * native frames below an interpreted one may be plumbing.
 */
static u32 call_made_by(const struct row_finder *finder, u32 own, u32 leaf)
{
	u32 call = leaf;

	for (u32 node = leaf; node != own; node = parent_of(finder, node)) {
		const struct traits *traits = traits_of(finder, node);
		bool may_be_plumbing =
			traits->is_plumbing ||
			(traits->lacks_module && traits_of(finder, own)->is_interpreted);

		if (traits->ownership != OWNED_BY_NOBODY && traits->kind != FRAME_INLINED &&
		    !may_be_plumbing && !traits->is_library && !traits->is_internal)
			call = node;
	}
	return call;
}

static struct row waiting_row(const struct row_finder *finder, u32 waiter, enum thread_state state)
{
	bool is_in_call = false;
	u32 leaf = waiter, own;

	for (; traits_of(finder, leaf)->kind == FRAME_KERNEL; leaf = parent_of(finder, leaf))
		is_in_call |= traits_of(finder, leaf)->enters_system_call;
	if (!is_frame(finder, leaf))
		return node_row(finder, kernel_waiter(finder, waiter));
	if (leaf == waiter)
		is_in_call = traits_of(finder, leaf)->ownership == OWNED_BY_SYSTEM;
	if (state == STATE_LOCK)
		return node_row(finder, interpreted_caller(finder, leaf));
	own = own_frame(finder, leaf, is_in_call);
	if (own == leaf || (state == STATE_RUNNABLE && !is_in_call))
		return running_row(finder, leaf);
	return (struct row){ label_of(finder, own),
			     label_of(finder, call_made_by(finder, own, leaf)) };
}

struct row self_row(const struct row_finder *finder, u32 node)
{
	enum thread_state state = traits_of(finder, node)->state;

	if (state == STATE_RUNNING)
		return running_row(finder, node);
	return waiting_row(finder, parent_of(finder, node), state);
}
