// SPDX-License-Identifier: BSD-2-Clause
#include "record/generated_rule.h"

#include "frame.h"
#include "process/jit/catalog.h"
#include "record/live_code.h"

/* Where the frame record is not at the top of a frame, only the epilogue shows the frame's size. */
static struct unwind_rule as_learned(struct unwind_rule rule)
{
	rule.kind |= UNWIND_LEARNED | UNWIND_GUESSED;
	if (ARCH_NO_TABLE_LOSES_SP && rule.cfa_reg == ARCH_REG_FP &&
	    rule.cfa_offset == ARCH_RULE_NO_TABLE.cfa_offset)
		rule.kind |= UNWIND_LOSES_SP;
	return rule;
}

bool rule_fits_caller(const struct unwind_rule *rule)
{
	return rule->save[UNWIND_RA].where == UNWIND_AT_CFA;
}

bool find_generated_rule(struct process *process, u64 time, const struct native_frame *frame,
			 enum rule_source source, struct unwind_rule *rule)
{
	static const enum inference_mode modes[] = {
		[RULE_INFERRED] = INFER_STRICT,
		[RULE_ASSUMING_TAIL_CALLS] = INFER_TAIL_CALLS,
		[RULE_ASSUMING_SWITCHES] = INFER_SWITCHES,
	};

	if (source == RULE_PUBLISHED) {
		if (!jit_catalog_rule(process, frame->pc, time, rule) ||
		    rule->kind > UNWIND_CFA_CHASED)
			return false;
	} else if (!infer_distant_rule(live_code_at(process, time, modes[source]),
				       resume_address(frame), rule)) {
		return false;
	}
	*rule = as_learned(*rule);
	return frame->is_exact || rule_fits_caller(rule);
}
