/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Steps over generated code whose frames only the runtime's walker can tell apart. Each unbroken
 * run of such frames is a bridge, and counts as one native frame.
 *
 * The native walk pauses at the first generated frame. The walkers then start from that frame, and
 * list the bridges of the whole stack. With those, the native walk goes on. A cold walk takes them
 * from the sample's items. Like step.h, this code is compiled into both BPF and user space.
 */
#pragma once

#include "bpf/unwind/choose.h"
#include "bpf/unwind/jit_frame.h"

UNWIND_INLINE bool has_reached_bridge(const struct bridges *bridges, __u64 sp)
{
	if (bridges->next >= bridges->count)
		return bridges->next >= MAX_BRIDGES;
	return sp >= (bridges->items[bridges->next % MAX_BRIDGES].start & ~BRIDGE_EXACT);
}

/* Returns how the next bridge ends. The walk is lost if the frame at @sp does not fit that one. */
UNWIND_INLINE __u64 take_bridge(struct bridges *bridges, __u64 sp)
{
	const struct bridge *bridge = &bridges->items[bridges->next % MAX_BRIDGES];

	if (bridges->next++ >= MAX_BRIDGES ||
	    (bridge->start & BRIDGE_EXACT && bridge->start != (sp | BRIDGE_EXACT)))
		return BRIDGE_LOST;
	return bridge->record == BRIDGE_FRAMELESS || sp <= bridge->record ? bridge->record :
									    BRIDGE_LOST;
}

/*
 * Completes a rule of the kind UNWIND_BRIDGE. Code on no bridge is some other compiler's, or the
 * walker did not run. It gets the same guess as in a process without a runtime.
 */
UNWIND_INLINE void unwind_bridge_rule(struct unwinder *u, struct bridges *bridges,
				      struct unwind_rule *rule)
{
	__u64 sp = u->state.regs.r[ARCH_REG_SP], record;

	if (has_reached_bridge(bridges, sp)) {
		record = take_bridge(bridges, sp);
		if (record == BRIDGE_FRAMELESS)
			*rule = ARCH_RULE_NO_FRAME;
		else
			set_frame_rule(rule, (record & ~BRIDGE_LOSES_SP) + FRAME_RECORD_SIZE - sp,
				       (struct unwind_save){ UNWIND_AT_CFA, -FRAME_RECORD_SIZE },
				       -8);
		rule->kind = UNWIND_BRIDGE;
		if (ARCH_NO_TABLE_LOSES_SP && record & BRIDGE_LOSES_SP)
			rule->kind |= UNWIND_LOSES_SP;
		if (record == BRIDGE_LOST)
			rule->cfa_reg = UNWIND_NO_REG;
		u->state.sp_is_lost = false;
	} else if (!guess_rule(u, rule)) {
		rule->kind = UNWIND_UNSUPPORTED;
	}
	rule->kind |= UNWIND_GUESSED;
}
