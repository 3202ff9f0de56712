// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/go_unwind.h"

#include "base/text.h"
#include "frame.h"

#define HAS_LR (ARCH_REG_LR != UNWIND_NO_REG)
#define MAX_FRAME_SIZE (1 << 26) /* within reach of an unwind_save */

/* Of a small frame: where the instruction that sets FP starts, and the size of the one that pops.
 */
#define SET_FP_OFFSET 5
#define POP_SIZE 4

enum role {
	ORDINARY,
	ROOT,
	MOVES_SP,	/* if it has a frame, FP points there */
	CHANGES_STACK,	/* likewise, and if it has none, FP points at its caller's */
	SIGNAL_HANDLER, /* ordinary, but for its flag */
	SIGNAL_RETURN,
	DEAD_END,
};

/* What the flags do not say, and what they would say if Go 1.16 had them. */
static const struct {
	const char *name;
	enum role role;
} runtime_roles[] = {
	{ "goexit", ROOT },
	{ "mstart", ROOT },
	{ "rt0_go", ROOT },
	/* It starts the scheduler's stack afresh, and its caller may be running elsewhere by now.
	 */
	{ "mcall", ROOT },
	{ "systemstack", CHANGES_STACK },
	{ "asmcgocall", CHANGES_STACK },
	{ "nanotime1", MOVES_SP },
	{ "walltime1", MOVES_SP },
	{ "sigfwd", MOVES_SP },
	{ "callCgoMmap", MOVES_SP },
	{ "callCgoMunmap", MOVES_SP },
	{ "callCgoSigaction", MOVES_SP },
	{ "sigtramp", SIGNAL_HANDLER },
	{ "sigreturn", SIGNAL_RETURN },
	{ "sigreturn__sigaction", SIGNAL_RETURN },
	/* Its return address is faked, and the FP that C holds is stale if the goroutine grew. */
	{ "cgocallback", DEAD_END },
	{ "morestack", DEAD_END },
	{ "gogo", DEAD_END },
	{ "jmpdefer", DEAD_END },
	{ "clone", DEAD_END },
	/* A signal handler fakes the calls of these, so their return addresses follow no call. */
	{ "asyncPreempt", DEAD_END },
	{ "sigpanic", DEAD_END },
	{ "debugCallV2", DEAD_END },
};

static enum role role_of(const struct go_module *module, const struct go_function *function)
{
	const char *name = go_string(module, GO_NAMES, function->name);

	if (name && has_prefix(name, "runtime."))
		for (size_t i = 0; i < ARRAY_SIZE(runtime_roles); i++)
			if (!strcmp(name + strlen("runtime."), runtime_roles[i].name))
				return runtime_roles[i].role;
	if (function->flags & GO_WRITES_SP)
		return function->flags & GO_TOP_FRAME ? DEAD_END : MOVES_SP;
	return function->flags & GO_TOP_FRAME ? ROOT : ORDINARY;
}

/*
 * Without a link register, the return address is above the frame. With one, it is saved at the very
 * bottom, if there is a frame. Either way the caller's FP is just below it. Go saves nothing else.
 */
static struct unwind_rule rule_by_sp(s32 size, bool fp_is_saved)
{
	struct unwind_rule rule = ARCH_RULE_NO_FRAME;
	s32 return_address = HAS_LR ? -size : -8;

	if (size < 0 || size > MAX_FRAME_SIZE)
		return (struct unwind_rule){ .kind = UNWIND_UNSUPPORTED };
	rule.cfa_offset += size;
	if (size)
		rule.save[UNWIND_RA] = (struct unwind_save){ UNWIND_AT_CFA, return_address };
	if (!ARCH_GO_HAS_FRAME_POINTER)
		rule.save[UNWIND_FP].where = UNWIND_LOST;
	else if (fp_is_saved)
		rule.save[UNWIND_FP] = (struct unwind_save){ UNWIND_AT_CFA, return_address - 8 };
	if (ARCH_REG_AUX != UNWIND_NO_REG)
		rule.save[UNWIND_AUX].where = UNWIND_LOST;
	return rule;
}

static struct unwind_rule rule_by_fp(s32 size)
{
	struct unwind_rule rule = rule_by_sp(size, true);

	if (!ARCH_GO_HAS_FRAME_POINTER || rule.kind != UNWIND_CFA || (HAS_LR && !size))
		return (struct unwind_rule){ .kind = UNWIND_UNSUPPORTED };
	rule.cfa_reg = ARCH_REG_FP;
	rule.cfa_offset = -rule.save[UNWIND_FP].offset;
	return rule;
}

/* Gives @rule to what is left of @range below @end. */
static void add_up_to(struct unwind_builder *builder, struct range *range, u64 end,
		      struct unwind_rule rule)
{
	end = min(end, range->end);
	if (end <= range->start)
		return;
	unwind_builder_add(builder, (struct range){ range->start, end }, &rule);
	range->start = end;
}

/*
 * A rule for only the first byte of an instruction applies when that is interrupted, and never to a
 * return address. So it is enough to know where an instruction starts.
 */
static void add_frames(struct unwind_builder *builder, struct go_values sizes, bool moves_sp)
{
	u64 opened = 0;

	while (go_values_next(&sizes)) {
		struct range range = sizes.range;
		s32 size = sizes.value;

		if (size && !opened) {
			opened = range.start;
			add_up_to(builder, &range, opened + 1, rule_by_sp(size, false));
		}
		if (size && moves_sp) {
			struct go_values next = sizes;

			add_up_to(builder, &range, opened + SET_FP_OFFSET + 1,
				  rule_by_sp(size, true));
			if (size > 8 && go_values_next(&next) && next.value < size) {
				add_up_to(builder, &range, range.end - POP_SIZE, rule_by_fp(size));
				add_up_to(builder, &range, range.end - POP_SIZE + 1,
					  rule_by_sp(size, true));
			}
			add_up_to(builder, &range, range.end, rule_by_fp(size));
		}
		add_up_to(builder, &range, range.end, rule_by_sp(size, size));
	}
}

static bool has_frame(struct go_values sizes)
{
	while (go_values_next(&sizes))
		if (sizes.value)
			return true;
	return false;
}

void go_unwind_function(const struct go_module *module, const struct go_function *function,
			struct unwind_builder *builder)
{
	struct go_values sizes = go_values_of(module, function, function->frame_sizes);
	struct unwind_rule rule = { .kind = UNWIND_UNSUPPORTED };
	enum role role = role_of(module, function);
	bool moves_sp = role == MOVES_SP || role == CHANGES_STACK;

	/* On ppc64le the handler builds a frame of C's kind by hand. */
	if (role == ORDINARY || (role == SIGNAL_HANDLER && ARCH_GO_HAS_FRAME_POINTER) ||
	    (moves_sp && has_frame(sizes))) {
		add_frames(builder, sizes, moves_sp);
		return;
	}
	if (role == ROOT)
		rule.kind = UNWIND_OUTERMOST;
	else if (role == SIGNAL_RETURN && !HAS_LR)
		rule.kind = UNWIND_SIGNAL;
	else if (role == CHANGES_STACK)
		rule = rule_by_fp(0);
	unwind_builder_add(builder, function->range, &rule);
}

struct range go_unwind_range(const struct go_module *module, const struct go_function *function,
			     u64 *work)
{
	struct go_values sizes = go_values_of(module, function, function->frame_sizes);
	struct range range = { function->range.start, function->range.start };

	for (; go_values_next(&sizes); ++*work)
		range.end = sizes.range.end;
	return range;
}
